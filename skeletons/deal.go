package skeletons

import (
	"context"
	"errors"
	"fmt"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/internal/exchange"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// A Hand is one worker's claim on the tasks of [Deal]. The zero Hand is empty.
type Hand[A any] struct {
	_       [0]func()
	dealt   bool
	batches streams.Stream[batch[A]]
	reports eden.Chan[streams.Stream[report[A, struct{}]]]
}

// Deal is a [Workpool]'s master, for a skeleton with workers of its own. It is
// like [streams.Unshuffle], except that each task goes to whichever hand is
// ready for it. Send each hand to a process, which reads [Hand.Tasks].
// A hand gets no task before it is read, so hands may be read one after another.
// Deal panics if n is less than one.
func Deal[A any](ctx context.Context, tasks streams.Stream[A], n int) []Hand[A] {
	if n < 1 {
		tasks.Close()
		panic(fmt.Sprintf("skeletons.Deal: %d hands; it needs at least one", n))
	}
	hands := make([]Hand[A], n)
	s := settings{asFinished: true, workersArrive: true}
	s.sentOnce = trans.CheckReplayable[A]() != nil
	if s.sentOnce {
		s.prefetch = 1 // a hand that stops can give back only the batch that it is reading
	}
	done, _ := pool("dealt", tasks, n, s, func(batches []streams.Stream[batch[A]]) (reports []streams.Stream[report[A, struct{}]], _ error) {
		for i := range hands {
			name, reply := eden.NewChan[streams.Stream[report[A, struct{}]]](ctx)
			hands[i] = Hand[A]{dealt: true, batches: batches[i], reports: name}
			reports = append(reports, untilStopped(reply))
		}
		return reports, nil
	})
	eden.Async(ctx, func(ctx context.Context) (struct{}, error) {
		_, _ = streams.Collect(ctx, done) // the hands get the error
		return struct{}{}, nil
	})
	return hands
}

// untilStopped returns a hand's reports, up to the one that says it has stopped.
func untilStopped[A any](reply eden.Future[streams.Stream[report[A, struct{}]]]) streams.Stream[report[A, struct{}]] {
	return streams.HandOver(streams.Finally(streams.New(func(ctx context.Context, yield func(report[A, struct{}]) bool) error {
		reports, err := reply.Await(ctx)
		if err != nil {
			return nil //nolint:nilerr // the hand was never read, so it has held no task
		}
		all, failure := streams.ToSeq(ctx, reports)
		for r := range all {
			if !yield(r) || r.stopped {
				return nil
			}
		}
		return failure()
	}), reply.Close))
}

// Tasks returns the hand's tasks. It asks for more at the pace at which they are
// read, so read them where the work is done. If the reader stops early, the
// tasks that it has not read go to the other hands. A task that an operator has
// read ahead, as [streams.Buffer] does, counts as read.
func (h Hand[A]) Tasks() streams.Stream[A] {
	if !h.dealt {
		return streams.Of[A]()
	}
	tasks := streams.New(func(ctx context.Context, yield func(A) bool) error {
		reports, w := exchange.Pipe[report[A, struct{}]]()
		w.Send(report[A, struct{}]{}) // the hand is there
		// The last report must arrive even if the reader is cancelled.
		if err := eden.Fill(context.WithoutCancel(ctx), h.reports, reports); err != nil {
			return err
		}
		err := h.read(ctx, w, yield)
		w.Close(nil) // not deferred, since a panic is the reader's own matter
		return err
	})
	return streams.HandOver(streams.Finally(tasks, func() {
		h.batches.Close()
		h.reports.Close()
	}))
}

var errStopped = errors.New("the reader has stopped")

// read reports on each batch, and in the end gives back what is left of the present one.
func (h Hand[A]) read(ctx context.Context, w streams.Writer[report[A, struct{}]], yield func(A) bool) error {
	var present request[A]
	defer func() {
		present.stopped = true
		w.Send(report[A, struct{}]{request: present})
	}()
	pass := func(ctx context.Context, task A, _ func(A)) (none struct{}, _ error) {
		if ctx.Err() != nil {
			return none, context.Cause(ctx)
		}
		present.done++
		present.rest = present.rest[1:]
		if !yield(task) {
			return none, errStopped
		}
		return none, nil
	}
	err := streams.ForEach(ctx, h.batches, func(b batch[A]) error {
		present = request[A]{first: b.first, rest: b.tasks}
		r, err := work(ctx, b, pass, true)
		if err != nil {
			return err
		}
		present = request[A]{}
		w.Send(report[A, struct{}]{request: r.request})
		return nil
	})
	if errors.Is(err, errStopped) {
		return nil
	}
	return err
}
