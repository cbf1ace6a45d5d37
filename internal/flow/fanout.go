package flow

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goeden/goeden/internal/fault"
	"github.com/goeden/goeden/internal/shape"
)

// Grace is how long a fan-out waits on an output that nobody has begun to read
// before it gives up, if another output is starving.
const Grace = 10 * time.Second

// A Dealer sends chunks to the outputs of a fan-out. Send returns false when
// the dealer should stop.
type Dealer[T any] func(ctx context.Context, send func(output int, chunk []T) bool) error

// dealerKey finds the innermost fan-out that a context deals for.
type dealerKey struct{}

type fanOut[T any] struct {
	name    string
	deal    Dealer[T]
	release func()
	queues  []*queue[T]
	read    []atomic.Bool

	mu       sync.Mutex
	open     int                     // outputs that are not closed
	readers  int                     // outside readers whose contexts last
	cancel   context.CancelCauseFunc // nil until the dealer starts
	outer    context.Context
	unfollow []func()
	done     bool
}

// FanOut returns n sources that deal feeds. It starts when the first is read,
// and stops when all are closed or all their readers' contexts have ended. If
// it never starts, release is called instead.
func FanOut[T any](name string, n int, deal Dealer[T], release func()) []Source[T] {
	f := &fanOut[T]{name: name, deal: deal, release: release, open: n, read: make([]atomic.Bool, n)}
	outputs := make([]Source[T], n)
	for i := range outputs {
		q := newQueue[T]()
		q.full = func(ctx context.Context) error { return f.waitForRoom(ctx, i) }
		f.queues = append(f.queues, q)
		drop := sync.OnceFunc(f.dropOutput)
		outputs[i] = Source[T]{
			Pull: func(ctx context.Context) ([]T, error) {
				switch {
				case f.read[i].Swap(true):
				case ctx.Value(dealerKey{}) == f:
					drop() // only the dealer itself reads it, and a loop must not keep itself alive
				default:
					f.addReader(ctx)
				}
				return q.pull(ctx)
			},
			Release: func() {
				q.close()
				drop()
			},
		}
	}
	return outputs
}

func (f *fanOut[T]) addReader(ctx context.Context) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.done || ctx.Value(f) != nil {
		return // a loop through other fan-outs
	}
	if f.cancel == nil {
		f.start(ctx)
	}
	f.readers++
	f.unfollow = append(f.unfollow, follow(ctx, true, func(cause error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.readers--; f.readers == 0 {
			f.cancel(cause)
		}
	}))
}

func (f *fanOut[T]) start(outer context.Context) {
	ctx := context.WithValue(context.WithValue(context.WithoutCancel(outer), f, f), dealerKey{}, f)
	ctx, cancel := context.WithCancelCause(ctx)
	f.outer, f.cancel = outer, cancel
	for _, q := range f.queues {
		q.grant(Window(ctx, LocalWindow))
	}
	go fault.Guard(func() error {
		var failure error
		err := f.deal(ctx, func(output int, chunk []T) bool {
			more, err := f.queues[output].push(ctx, chunk)
			if !more && err == nil {
				err = context.Cause(ctx) // the other outputs go on without this one
			}
			failure = err
			return err == nil
		})
		if failure != nil {
			return failure
		}
		return err
	}, f.finish)
}

func (f *fanOut[T]) finish(err error) {
	f.mu.Lock()
	f.done = true
	for _, unfollow := range f.unfollow {
		unfollow()
	}
	f.cancel(&stopped{outer: f.outer, spare: err == nil || shape.Holds[T](), shared: true, failure: err})
	f.mu.Unlock()
	for _, q := range f.queues {
		q.end(err)
	}
}

func (f *fanOut[T]) dropOutput() {
	f.mu.Lock()
	f.open--
	last, cancel := f.open == 0, f.cancel
	f.mu.Unlock()
	switch {
	case last && cancel == nil:
		f.release()
	case last:
		cancel(&stopped{outer: f.outer, spare: shape.Holds[T](), shared: true})
	}
}

func (f *fanOut[T]) waitForRoom(ctx context.Context, full int) error {
	for !f.read[full].Load() {
		patient, cancel := context.WithTimeout(ctx, Grace)
		err := Wait(patient, ForRoom, f.queues[full].room)
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		for i, q := range f.queues {
			if i != full && q.armed.Load() && !q.closed.Load() && !f.read[full].Load() {
				return fmt.Errorf("%s is stuck: output %d is full and nobody has begun to read it for %v, while output %d starves: "+
					"read the outputs concurrently, close the unused ones, or wrap them in streams.Buffer", f.name, full, Grace, i)
			}
		}
	}
	return Wait(ctx, ForRoom, f.queues[full].room)
}
