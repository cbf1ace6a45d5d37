package skeletons

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/internal/batching"
	"github.com/goeden/goeden/skeletons/internal/exchange"
	"github.com/goeden/goeden/skeletons/internal/progress"
	"github.com/goeden/goeden/skeletons/internal/ranking"
	"github.com/goeden/goeden/streams"
)

// onDemand cuts tasks into batches for n workers, as they request them. It reads only as
// much of the input as it needs, and ends once every task is done or every worker has left.
func onDemand[A any](name string, tasks streams.Stream[A], requests streams.Stream[request[A]], n int, s settings) streams.Stream[batch[A]] {
	b := &batcher[A]{settings: s, workers: make([]workerState[A], n), size: 1, last: math.MaxInt, total: streams.SizeHint(tasks)}
	if !s.workersArrive {
		for worker := range n {
			b.offer(worker)
		}
	}
	ready, readMore := exchange.OnRequest(streams.Batch(tasks), func(tasks []A) []A { return tasks })
	input := streams.Concat(streams.HandOver(ready), streams.Of[[]A](nil))
	batches := streams.New(func(ctx context.Context, yield func(batch[A]) bool) error {
		shown := progress.Tracker{Counter: eden.Counter(name + " tasks")}
		defer shown.End(ctx)
		memory := eden.Reserve(ctx) // the streams count the results
		defer memory.Close()
		answer := func() (done bool, _ error) {
			b.room = batching.Room(memory.Hold(0), n)
			wanted := b.deal(yield)
			if !s.grows {
				shown.Expect(ctx, b.total)
			}
			shown.Reach(ctx, b.done)
			if !b.reading && b.pending.Len() <= n {
				b.reading = true
				readMore()
			}
			return !wanted || b.finished(), nil
		}
		_, _ = answer()
		return eden.Select(ctx,
			eden.When(input, func(tasks []A) (bool, error) {
				b.onInput(tasks)
				return answer()
			}),
			eden.When(requests, func(r request[A]) (bool, error) {
				if err := b.onRequest(r); err != nil {
					return false, err
				}
				return answer()
			}))
	})
	return streams.HandOver(streams.Finally(batches, input.Close))
}

const (
	slowTask = 100 * time.Millisecond
	maxBatch = 4096
)

// A batcher decides the batches. It has no I/O and no clock.
type batcher[A any] struct {
	settings
	workers    []workerState[A]
	takers     ranking.Queue[int, int] // workers that have room, by how much they hold
	held, left int                     // batches that all workers hold, and workers that have left
	size       int                     // of the next batch
	room       int                     // for its results
	sizer      batching.Sizer
	pending    ranking.Queue[*batch[A], int] // by where they end in the input, which cutting does not change
	last       int                           // as in the newest request

	reading, ended bool
	read, done     int // tasks so far
	total          int // if it is known
}

type workerState[A any] struct {
	held  int        // batches not yet reported on
	kept  []batch[A] // those batches, if the worker may stop
	quick bool       // its last tasks were short
}

// onInput takes more tasks, or none at the end.
func (b *batcher[A]) onInput(tasks []A) {
	if len(tasks) == 0 {
		b.ended, b.total = true, b.read
		return
	}
	b.pending.Put(&batch[A]{first: b.read, tasks: tasks}, b.read+len(tasks), 0)
	b.read += len(tasks)
	b.reading = false
}

func (b *batcher[A]) onRequest(r request[A]) error {
	b.last = r.last
	w := &b.workers[r.worker]
	if r.left {
		b.held -= w.held
		b.left++
		b.takers.Remove(r.worker)
		return nil
	}
	if r.done+len(r.rest) > 0 {
		if b.workersArrive {
			w.kept = slices.Delete(w.kept, 0, 1)
		}
		w.held--
		b.held--
		w.quick = r.took <= slowTask*time.Duration(r.done)
		b.done += r.done
		if !r.stopped {
			b.learn(r)
		}
	}
	if len(r.rest) > 0 {
		rank := r.first + r.done + len(r.rest)
		if b.asFinished {
			rank = -b.done // newest first keeps a search shallow
		}
		b.pending.Put(&batch[A]{first: r.first + r.done, tasks: r.rest}, rank, 0)
	}
	if r.stopped {
		return b.takeBack(r.worker)
	}
	b.offer(r.worker)
	return nil
}

// takeBack deals again the batches that a worker has not begun.
func (b *batcher[A]) takeBack(worker int) error {
	w := &b.workers[worker]
	if b.sentOnce && w.held > 0 {
		return errors.New("skeletons.Deal: a hand was cancelled or closed while tasks were on their way to it, " +
			"and they hold streams or futures, which are sent only once: stop reading it with break or streams.Take")
	}
	for _, kept := range w.kept {
		b.pending.Put(&kept, -b.done, 0)
	}
	b.held -= w.held
	w.held, w.kept = 0, nil
	b.takers.Remove(worker)
	return nil
}

// offer lists a worker if it can take a batch. By default only a quick
// worker gets a second, since it would wait behind the first.
func (b *batcher[A]) offer(worker int) {
	w := b.workers[worker]
	if w.held < cmp.Or(b.prefetch, 1) || b.prefetch == 0 && w.quick && w.held < 2 {
		b.takers.Put(worker, w.held, worker)
	} else {
		b.takers.Remove(worker)
	}
}

// learn sizes the next batches from the cost of this one.
func (b *batcher[A]) learn(r request[A]) {
	b.sizer.Learn(r.done, r.took)
	b.size = min(b.sizer.Fit(batchTime), maxBatch)
	if r.bytes > 0 {
		b.size = min(b.size, batching.Fill(b.room, r.done, r.bytes))
	}
}

// deal gives batches to the workers that hold the fewest.
func (b *batcher[A]) deal(yield func(batch[A]) bool) (wanted bool) {
	for b.takers.Len() > 0 && b.pending.Len() > 0 && b.pending.First().first <= b.last {
		worker := b.takers.First()
		w, next := &b.workers[worker], b.cut(worker)
		if b.workersArrive {
			w.kept = append(w.kept, next)
		}
		w.held++
		b.held++
		b.offer(worker)
		if !yield(next) {
			return false
		}
	}
	return true
}

func (b *batcher[A]) cut(worker int) batch[A] {
	head := b.pending.First()
	n := min(b.size, len(head.tasks))
	if b.ended && b.pending.Len() == 1 { // the last tasks are for everyone
		n = min(n, 1+len(head.tasks)/len(b.workers))
	}
	next := batch[A]{worker, head.first, slices.Clip(head.tasks[:n]), b.room}
	head.first += n
	head.tasks = head.tasks[n:]
	if len(head.tasks) == 0 {
		b.pending.Remove(head)
	}
	return next
}

func (b *batcher[A]) finished() bool {
	return b.left == len(b.workers) || b.held == 0 && b.ended && b.pending.Len() == 0
}
