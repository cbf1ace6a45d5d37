package launch

import (
	"os"
	"sync/atomic"
	"time"
)

// A child is the OS process of a PE that PE 0 has started, here or on another host.
type child struct {
	stdout, stderr *lineWriter
	exited         chan struct{} // closed once its output is forwarded too
	ending         ending        // set by then
	dismissed      atomic.Bool   // the job has gone on without it

	// Set by whoever starts it.
	kill    func()
	process *os.Process // if it runs here
	slot    *slot       // if it runs on another host
}

// An ending is how a child ended.
type ending struct {
	Text   string
	Status int // -1 if it did not exit by itself
}

func (c *child) end(e ending) {
	c.stdout.finish()
	c.stderr.finish()
	c.ending = e
	close(c.exited)
}

// exits reports whether the child ends within a time.
func (c *child) exits(within time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(within):
		return false
	}
}

func (c *child) where() string {
	if c.slot == nil {
		return ""
	}
	return " on " + c.slot.host.Name
}

func (c *child) obituary() string { return c.ending.Text + c.stderr.lastLines() }
