package elastic

import (
	"context"
	"iter"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
)

const tick = 50 * time.Millisecond

type network[A, R any] struct {
	kernel[A, R]
	settings
	worker eden.Process[streams.Stream[order[A]], streams.Stream[reply[R]]]
}

type event[A, R any] = func(*master[A, R])

// run merges everything that can happen into one stream of events for the master.
// Workers come and go, so the merge is over a stream of streams. The master never
// waits for the reader: it hears what has been taken, and holds back work instead.
func (n network[A, R]) run(ctx context.Context, bags streams.Stream[[]A], commands streams.Stream[Command], post func(context.Context, Report)) streams.Stream[R] {
	sources, attach := streams.Pipe[streams.Stream[event[A, R]]]()
	wishes, wish := streams.Pipe[struct{}]()
	attach.Send(events(streams.Zip(wishes, bags, func(_ struct{}, bag []A) []A { return bag }), (*master[A, R]).onBag, (*master[A, R]).onInputEnd))
	attach.Send(events(commands, (*master[A, R]).onCommand, (*master[A, R]).onFailure))
	receipts, taken := streams.Pipe[event[A, R]]()
	attach.Send(receipts)

	deliveries := streams.Transform(eden.MergeAll(sources), func(ctx context.Context, all iter.Seq[event[A, R]], yield func(delivery[R]) bool) error {
		ctx, cancel := context.WithCancel(ctx)
		d := driver[A, R]{network: n, ctx: ctx, attach: attach, wish: wish, desks: map[int]desk[A]{}, began: time.Now()}
		d.m = newMaster(n.kernel, n.settings, eden.SelfPE(ctx), eden.PEs(ctx))
		defer d.close(cancel)
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		attach.Send(streams.Of(func(*master[A, R]) {}))
		attach.Send(events(eden.Membership(), func(m *master[A, R], c eden.Change) { m.onChange(c.PE, c.Lost) }, (*master[A, R]).onFailure))
		attach.Send(events(eden.ScaleRequests(), func(m *master[A, R], workers int) { m.onCommand(Resize(workers)) }, (*master[A, R]).onFailure))
		attach.Send(events(streams.FromChan(ticker.C), func(m *master[A, R], at time.Time) {
			if time.Since(at) > tick { // replies are waiting too, so nothing is as overdue as it seems
				return
			}
			if m.onTick(); m.reportDue() {
				post(ctx, m.report())
			}
		}, func(*master[A, R], error) {}))

		for e := range all {
			if over, err := d.step(e, yield); over {
				post(ctx, d.m.report())
				return err
			}
		}
		return nil
	})
	return streams.FlatMap(streams.Buffer(ctx, deliveries), func(d delivery[R]) streams.Stream[R] {
		bytes := d.bytes
		taken.Send(func(m *master[A, R]) { m.onTaken(bytes) })
		return streams.Of(d.results...)
	})
}

// events turns a stream's elements and its end into events. So a source that fails
// does not fail the merge, and the master decides what the failure means.
func events[T, A, R any](in streams.Stream[T], each func(*master[A, R], T), end func(*master[A, R], error)) streams.Stream[event[A, R]] {
	return streams.Finally(streams.New(func(ctx context.Context, yield func(event[A, R]) bool) error {
		items, failure := streams.ToSeq(ctx, in)
		for item := range items {
			// The merge cannot weigh a function, and may keep many that are done with.
			if !yield(func(m *master[A, R]) { each(m, item); item = *new(T) }) {
				return nil
			}
		}
		yield(func(m *master[A, R]) { end(m, failure()) })
		return nil
	}), in.Close)
}
