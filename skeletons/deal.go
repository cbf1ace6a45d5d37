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
	if trans.CheckReplayable[A]() != nil {
		s.prefetch = 1 // a hand that stops can give back only the batch that it is reading
	}
	done, _ := pool("dealt", tasks, n, s, func(batches []streams.Stream[batch[A]]) (reports []streams.Stream[report[A, struct{}]], _ error) {
		for i := range hands {
			name, reply := eden.NewChan[streams.Stream[report[A, struct{}]]](ctx)
			hands[i] = Hand[A]{dealt: true, batches: batches[i], reports: name}
			reports = append(reports, eden.Flatten(reply))
		}
		return reports, nil
	})
	eden.Async(ctx, func(ctx context.Context) (struct{}, error) {
		_, _ = streams.Collect(ctx, done) // the hands get the error
		return struct{}{}, nil
	})
	return hands
}

// Tasks returns the hand's tasks. It asks for more at the pace at which they are
// read, so read them where the work is done. If the reader stops early, the
// tasks that it has not read go to the other hands.
func (h Hand[A]) Tasks() streams.Stream[A] {
	if !h.dealt {
		return streams.Of[A]()
	}
	stopped := errors.New("the reader has stopped")
	return streams.HandOver(streams.New(func(ctx context.Context, yield func(A) bool) error {
		reports, w := exchange.Pipe[report[A, struct{}]]()
		defer w.Close(nil)
		w.Send(report[A, struct{}]{}) // the hand is there
		if err := eden.Fill(ctx, h.reports, reports); err != nil {
			return err
		}
		var last report[A, struct{}]
		err := streams.ForEach(ctx, h.batches, func(b batch[A]) error {
			r, err := work(ctx, b, func(_ context.Context, task A, _ func(A)) (_ struct{}, err error) {
				if !yield(task) {
					err = stopped
				}
				return struct{}{}, err
			}, true)
			if err != nil {
				last.first, last.done = b.first, r.done+1 // with the task at which it stopped
				last.rest = b.tasks[last.done:]
				return err
			}
			r.results = nil
			w.Send(r)
			return nil
		})
		last.stopped = true
		w.Send(last)
		if errors.Is(err, stopped) {
			return nil
		}
		return err
	}))
}
