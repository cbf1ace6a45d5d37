package main

import "syscall"

// bound makes a command die with this process, even before the janitor has heard of it.
func bound() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
