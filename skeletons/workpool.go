package skeletons

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// Workpool is a parallel [streams.Map] that gives tasks to whichever worker is
// free. Tasks travel in batches that adapt to their cost, so tiny ones are cheap
// and long ones stay balanced.
//
// Results come in input order, unless the option [AsFinished] is given. Those
// that wait for an earlier one may take about 32 MiB; then the workers wait too.
// No task may depend on another having run.
func Workpool[A, B any](name string, f func(context.Context, A) (B, error), options ...Option) eden.Process[streams.Stream[A], streams.Stream[B]] {
	return workpool(name, childless(f), configure(options))
}

// GrowingWorkpool is a [Workpool] whose tasks may add tasks, as in a search. It
// yields each task's result as it finishes, and ends when no task is left.
//
// A worker runs the tasks that it adds itself, newest first, and shares what is
// left of them every few milliseconds. Add is for f's own goroutine, until f
// returns, and f must not change a task that it has added.
func GrowingWorkpool[A, B any](name string, f func(ctx context.Context, task A, add func(A)) (B, error), options ...Option) eden.Process[streams.Stream[A], streams.Stream[B]] {
	s := configure(options)
	s.asFinished, s.grows = true, true
	return workpool(name, f, s)
}

func workpool[A, B any](name string, f task[A, B], s settings) eden.Process[streams.Stream[A], streams.Stream[B]] {
	worker := poolWorker(name, func(ctx context.Context, b batch[A]) (report[A, B], error) { return work(ctx, b, f) })
	return eden.NewProcess(name, func(ctx context.Context, tasks streams.Stream[A]) (streams.Stream[B], error) {
		return runPool(ctx, name, worker, tasks, s)
	})
}

func runPool[A, B any](ctx context.Context, name string, w worker[A, B], tasks streams.Stream[A], s settings) (streams.Stream[B], error) {
	batches, desks := pipes[batch[A]](s.count(ctx))
	reports, err := streams.Collect(ctx, eden.Results(eden.Spawn(ctx, w, batches)))
	return dispatch(name, tasks, desks, reports, s, false), err
}

type (
	task[A, B any]   = func(ctx context.Context, in A, add func(A)) (B, error)
	worker[A, B any] = eden.Process[streams.Stream[batch[A]], streams.Stream[report[A, B]]]
)

func childless[A, B any](f func(context.Context, A) (B, error)) task[A, B] {
	return func(ctx context.Context, in A, _ func(A)) (B, error) { return f(ctx, in) }
}

func poolWorker[A, B any](name string, answer func(context.Context, batch[A]) (report[A, B], error)) worker[A, B] {
	return eden.NewProcess(name+"/worker", func(_ context.Context, batches streams.Stream[batch[A]]) (streams.Stream[report[A, B]], error) {
		return streams.Map(batches, answer), nil
	})
}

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
	batchTime   = 4 * time.Millisecond
	overtime    = 4 * batchTime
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

func pipes[T any](n int) ([]streams.Stream[T], []streams.Writer[T]) {
	readers, writers := make([]streams.Stream[T], n), make([]streams.Writer[T], n)
	for i := range n {
		readers[i], writers[i] = streams.Pipe[T]()
	}
	return readers, writers
}

func closeAll[T any](writers []streams.Writer[T], err error) {
	for _, w := range writers {
		w.Close(err)
	}
}
