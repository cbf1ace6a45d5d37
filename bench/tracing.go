package main

import (
	"os"
	"path/filepath"
	"slices"
)

// with adds to a contender's environment.
func (c contender) with(name string, env ...string) contender {
	c.name, c.env = name, slices.Concat(c.env, env)
	return c
}

// tracing compares word count as it runs by default with the same under a trace,
// and with the same when nothing at all is watched.
func tracing(b *bench) {
	page := filepath.Join(b.temp, "trace.html")
	plain := b.wordCount("by default", b.corpus(), "--top", "10")
	runs := b.alternate(plain, plain.with("traced", "EDEN_TRACE="+page), plain.with("unwatched", "EDEN_STALL=off", "EDEN_PROGRESS=off"))
	if b.err == nil {
		_, b.err = os.Stat(page)
	}
	b.compare(wallTime, runs[1], runs[0], atMost(1.05))
	b.compare(cpuTime, runs[1], runs[0], atMost(1.05))
	b.compare(wallTime, runs[0], runs[2], goal{})
}
