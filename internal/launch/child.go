package launch

import (
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// A child is the OS process of a PE, or the ssh client that stands for one.
type child struct {
	cmd   *exec.Cmd
	where string // " on HOST", unless it runs here
	// lifeline is the child's end of a pipe that this process holds open, and that
	// the system closes when this process ends.
	lifeline, held *os.File
	started, ended func() // optional

	stdout, stderr *lineWriter
	exited         chan struct{} // closed once its output is forwarded too
	dismissed      atomic.Bool   // the job has gone on without it
}

func (c *child) start(onExit func()) error {
	c.cmd.Stdout, c.cmd.Stderr = c.stdout, c.stderr
	c.cmd.WaitDelay = exitGrace // for output pipes that a grandchild keeps open
	c.exited = make(chan struct{})
	finish := func() {
		if c.held.Close(); c.ended != nil {
			c.ended()
		}
	}
	err := c.cmd.Start()
	if c.lifeline.Close(); err != nil {
		finish()
		return err
	}
	if c.started != nil {
		go c.started()
	}
	go func() {
		defer close(c.exited)
		_ = c.cmd.Wait() // the outcome is in ProcessState
		c.stdout.finish()
		c.stderr.finish()
		finish()
		onExit()
	}()
	return nil
}

// await reports whether the child exits by itself in time. If not, it is killed.
func (c *child) await(deadline time.Time) bool {
	timer := time.AfterFunc(time.Until(deadline), c.kill)
	<-c.exited
	return timer.Stop() || c.cmd.ProcessState.Exited()
}

func (c *child) kill() { _ = c.cmd.Process.Kill() } // it fails only if the child is gone

func (c *child) failed() bool { return c.cmd.ProcessState.ExitCode() > 0 }

func (c *child) obituary() string { return c.cmd.ProcessState.String() + c.stderr.lastLines() }
