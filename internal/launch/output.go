package launch

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

const (
	// maxLineBytes is where a child's line is broken rather than held any longer.
	maxLineBytes = 64 << 20
	tailBytes    = 4 << 10
	tailLines    = 20
)

// A lineWriter forwards a child's output in whole lines, so that the lines of
// different PEs never mix. It is written by one goroutine.
type lineWriter struct {
	to      io.Writer
	lock    *sync.Mutex // shared by all who write to the same place
	partial []byte
	tail    []byte // the end of what was forwarded
}

func (w *lineWriter) Write(p []byte) (int, error) {
	whole := bytes.LastIndexByte(p, '\n') + 1
	if whole > 0 {
		w.forward(append(w.partial, p[:whole]...))
	}
	if w.partial = append(w.partial, p[whole:]...); len(w.partial) >= maxLineBytes {
		w.finish()
	}
	return len(p), nil
}

// finish forwards a last line that has no newline.
func (w *lineWriter) finish() {
	if len(w.partial) > 0 {
		w.forward(append(w.partial, '\n'))
	}
}

func (w *lineWriter) forward(lines []byte) {
	w.lock.Lock()
	defer w.lock.Unlock()
	_, _ = w.to.Write(lines) // as for fmt.Print, an output that fails does not stop the job
	w.tail = append(w.tail, lines[max(0, len(lines)-tailBytes):]...)
	w.tail = w.tail[max(0, len(w.tail)-tailBytes):]
	w.partial = nil
}

// lastLines returns the end of the output, as the continuation of a message.
func (w *lineWriter) lastLines() string {
	w.lock.Lock()
	defer w.lock.Unlock()
	if len(w.tail) == 0 {
		return ""
	}
	lines := strings.Split(strings.TrimSuffix(string(w.tail), "\n"), "\n")
	return "; its last lines on stderr:\n\t" + strings.Join(lines[max(0, len(lines)-tailLines):], "\n\t")
}
