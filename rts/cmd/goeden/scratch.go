package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

// A scratch is a private temporary folder, and the commands that use it. Neither
// outlives this process: if it is killed, a janitor process clears them away.
type scratch struct {
	dir     string
	janitor *exec.Cmd
	notes   io.WriteCloser // to the janitor: the id of the running command, or 0
	signals chan os.Signal
	caught  signalled // the latest that was passed on
}

// janitorCommand, with a folder, makes this program the janitor.
const janitorCommand = "internal-janitor"

func newScratch() (*scratch, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Join(os.TempDir(), "goeden-"+rand.Text()))
	if err != nil {
		return nil, err
	}
	s := &scratch{dir: dir, janitor: exec.Command(self, janitorCommand, dir), signals: make(chan os.Signal, 8)}
	for _, sig := range forwarded {
		if !signal.Ignored(sig) { // as under nohup, which the program should inherit
			signal.Notify(s.signals, sig)
		}
	}
	s.janitor.SysProcAttr = detached()
	if s.notes, err = s.janitor.StdinPipe(); err != nil {
		return nil, err
	}
	if err := s.janitor.Start(); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		s.close()
		return nil, fmt.Errorf("cannot make a folder to build in (TMPDIR chooses where): %w", err)
	}
	return s, nil
}

func (s *scratch) close() {
	s.notes.Close()
	if s.janitor.Wait() != nil {
		remove(s.dir)
	}
}

// run passes signals on to cmd, and returns its exit status as a shell would.
func (s *scratch) run(cmd *exec.Cmd) (status int, err error) {
	cmd.SysProcAttr = bound()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	fmt.Fprintln(s.notes, cmd.Process.Pid)
	defer fmt.Fprintln(s.notes, 0)
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case sig := <-s.signals:
			s.caught = signalled(sig.(syscall.Signal))
			_ = cmd.Process.Signal(sig) // it may have exited
		case err := <-exited:
			if cmd.ProcessState == nil {
				return 0, err
			}
			if ending := cmd.ProcessState.Sys().(syscall.WaitStatus); ending.Signaled() {
				return 0, signalled(ending.Signal())
			}
			return cmd.ProcessState.ExitCode(), nil
		}
	}
}

// signalled is the error of a command that a signal ended.
type signalled syscall.Signal

func (s signalled) Error() string { return "signal: " + syscall.Signal(s).String() }
func (s signalled) status() int   { return 128 + int(s) }

// sweep is the janitor. The notes end when its parent is done, or dead.
func sweep(dir string, notes io.Reader) {
	running := 0
	for {
		if _, err := fmt.Fscanln(notes, &running); err != nil {
			break
		}
	}
	if running != 0 {
		if orphan, err := os.FindProcess(running); err == nil {
			_ = orphan.Kill() // it may have been killed with its parent
		}
	}
	remove(dir)
}

// remove outlasts the compilers of a build that was cut short, which may still add files.
func remove(dir string) {
	for tries := 0; os.RemoveAll(dir) != nil && tries < 50; tries++ {
		time.Sleep(100 * time.Millisecond)
	}
}
