package probe

import (
	"context"
	"runtime/pprof"
	"strconv"
	"sync/atomic"

	"github.com/goeden/goeden/internal/inspect"
)

// marks are unique in the OS process, which PEs may share.
var marks atomic.Int64

// Adopt marks the calling goroutine as the process's, and with it all that it
// starts, even with a go statement. It returns the base of the process's context,
// so that the mark outlasts a pprof.Do.
func (p *Process) Adopt() context.Context {
	mark := strconv.FormatInt(marks.Add(1), 10)
	p.change(func() { p.mark = mark })
	ctx := pprof.WithLabels(context.Background(), pprof.Labels(inspect.Label, mark))
	pprof.SetGoroutineLabels(ctx)
	return ctx
}
