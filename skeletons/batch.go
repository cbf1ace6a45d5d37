package skeletons

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/goeden/goeden/trans"
)

// A batch is consecutive tasks, and the position of the first in the input.
type batch[A any] struct {
	first int
	tasks []A
}

// A report answers a batch, and so asks for another.
type report[A, B any] struct {
	first, done int
	results     []B
	bytes       int // of the results
	rest        []A // not begun
	took        time.Duration

	source int  // the worker; the master fills these in
	ended  bool // there are no more reports from it
}

const (
	// A batch should take batchTime. One that takes overtime, or whose results
	// reach reportBytes, is cut short, so a wrong guess at the cost is soon undone.
	batchTime   = 10 * time.Millisecond
	overtime    = 2 * batchTime
	reportBytes = 4 << 20
)

func work[A, B any](ctx context.Context, b batch[A], f task[A, B]) (report[A, B], error) {
	var late atomic.Bool // cheaper than the clock, for tiny tasks
	defer time.AfterFunc(overtime, func() { late.Store(true) }).Stop()
	size, _ := trans.Sizer[B]()
	began := time.Now()
	r := report[A, B]{first: b.first, results: make([]B, 0, len(b.tasks))}
	var added []A
	running := true
	defer func() { running = false }()
	add := func(task A) {
		if !running {
			panic("skeletons.GrowingWorkpool: add was called after its task had returned")
		}
		added = append(added, task)
	}
	for more := true; more && len(added)+len(b.tasks) > 0; more = !late.Load() && r.bytes < reportBytes {
		var next A
		if n := len(added); n > 0 {
			next, added = added[n-1], added[:n-1]
		} else {
			next, b.tasks = b.tasks[0], b.tasks[1:]
		}
		result, err := f(ctx, next, add)
		if err != nil {
			return r, err
		}
		r.results = append(r.results, result)
		r.bytes += size(&r.results[r.done])
		r.done++
	}
	r.rest, r.took = slices.Concat(b.tasks, added), time.Since(began)
	return r, nil
}
