//go:build unix

package main

import (
	"fmt"
	"os"
	"syscall"
)

var forwarded = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}

// detached keeps a process clear of the signals for this one's group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// become replaces this process with a program.
func become(path string, argv []string) (status int, err error) {
	return 0, fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, argv, os.Environ()))
}
