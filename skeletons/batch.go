package skeletons

import (
	"context"
	"slices"
	"time"

	"github.com/goeden/goeden/skeletons/internal/batching"
)

// A batch is consecutive tasks for a worker, and the position of the first in the input.
type batch[A any] struct {
	worker, first int
	tasks         []A
	room          int // for its results, in bytes
}

// A report answers a batch.
type report[A, B any] struct {
	request[A]
	results []B
}

// A request says how a batch went, and so asks for another. With no tasks, it says that the worker has arrived.
type request[A any] struct {
	first, done int
	bytes       int // of the results
	rest        []A // not begun
	took        time.Duration
	stopped     bool // a Hand's reader will take no more

	// The caller fills these in.
	worker int
	left   bool // there are no more requests from it
	last   int  // the last task at which a batch may begin, while too many results wait for it
}

const (
	batchTime = 10 * time.Millisecond // that a batch should take
	overtime  = 2 * batchTime         // at which it is cut short
)

func work[A, B any](ctx context.Context, b batch[A], f task[A, B], handedOver bool) (report[A, B], error) {
	cutoff := batching.NewCutoff(overtime, b.room)
	defer cutoff.Stop()
	size := batching.Gauge[B](handedOver)
	began := time.Now()
	r := report[A, B]{request: request[A]{first: b.first}, results: make([]B, 0, len(b.tasks))}
	var added []A
	running := true
	defer func() { running = false }()
	add := func(task A) {
		if !running {
			panic("skeletons.GrowingWorkpool: add was called after its task had returned")
		}
		added = append(added, task)
	}
	for len(added)+len(b.tasks) > 0 {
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
		if cutoff.Reached(r.bytes) {
			break
		}
	}
	r.rest = slices.Concat(b.tasks, added)
	r.took = time.Since(began)
	return r, nil
}
