package main

import (
	"os"
	"os/signal"
	"syscall"
)

var forwarded = []os.Signal{os.Interrupt}

// detached keeps a process clear of the console's Ctrl-C.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// become runs a program to its end, since Windows cannot replace a process.
func become(path string, argv []string) (status int, err error) {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console tells the program too
	cmd := attached(path, argv[1:]...)
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}
