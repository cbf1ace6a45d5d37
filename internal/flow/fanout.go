package flow

import (
	"cmp"
	"context"
	"reflect"
	"sync"
	"sync/atomic"
)

// A Dealer sends chunks to the outputs of a fan-out. Send returns false when
// the dealer should stop.
type Dealer[T any] func(ctx context.Context, send func(output int, chunk []T) bool) error

// dealerKey finds the innermost fan-out that a context deals for.
type dealerKey struct{}

type fanOut struct {
	name    string
	deal    func(context.Context) error
	failure error // that stopped the dealer
	release func()
	queues  []*queue
	read    []atomic.Pointer[context.Context] // of each output's first reader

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
	f := newFanOut(name, n, reflect.TypeFor[[]T](), release)
	f.deal = func(ctx context.Context) error {
		return deal(ctx, func(output int, chunk []T) bool {
			return push(ctx, f.queues[output], chunk) || f.goesOnWithout(ctx, output)
		})
	}
	outputs := make([]Source[T], n)
	for i := range outputs {
		outputs[i] = pulling[T](f.output(i))
	}
	return outputs
}

func newFanOut(name string, n int, list reflect.Type, release func()) *fanOut {
	f := &fanOut{name: name, release: release, open: n, read: make([]atomic.Pointer[context.Context], n)}
	for i := range n {
		q := newQueue(list)
		q.full = func(ctx context.Context) error { return f.waitForRoom(ctx, i) }
		f.queues = append(f.queues, q)
	}
	return f
}

func (f *fanOut) output(i int) (pull func(context.Context) (span, error), release func()) {
	drop := sync.OnceFunc(f.dropOutput)
	pull = func(ctx context.Context) (span, error) {
		if f.read[i].Load() == nil {
			f.read[i].Store(new(ctx))
			if ctx.Value(dealerKey{}) == f {
				drop() // only the dealer itself reads it, and a loop must not keep itself alive
			} else {
				f.addReader(ctx)
			}
		}
		return f.queues[i].pull(ctx)
	}
	return pull, func() {
		f.queues[i].close()
		drop()
	}
}

// goesOnWithout reports whether an output that refused a chunk was merely closed.
func (f *fanOut) goesOnWithout(ctx context.Context, output int) bool {
	f.failure = cmp.Or(f.queues[output].failure, context.Cause(ctx))
	return f.failure == nil
}

func (f *fanOut) addReader(ctx context.Context) {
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

func (f *fanOut) start(outer context.Context) {
	ctx := context.WithValue(context.WithValue(context.WithoutCancel(outer), f, f), dealerKey{}, f)
	ctx = context.WithValue(ctx, targetKey{}, nil) // it deals for all its readers, so no one trail leads on
	ctx, cancel := context.WithCancelCause(ctx)
	f.outer, f.cancel = outer, cancel
	for _, q := range f.queues {
		q.grant(Window(ctx, LocalWindow))
	}
	Go(ctx, func() error {
		err := f.deal(ctx)
		return cmp.Or(f.failure, err)
	}, f.finish)
}

func (f *fanOut) finish(err error) {
	f.mu.Lock()
	f.done = true
	for _, unfollow := range f.unfollow {
		unfollow()
	}
	f.cancel(&stopped{outer: f.outer, spare: err == nil || f.queues[0].holds, shared: true, failure: err})
	f.mu.Unlock()
	for _, q := range f.queues {
		q.end(err)
	}
}

func (f *fanOut) dropOutput() {
	f.mu.Lock()
	f.open--
	last, cancel := f.open == 0, f.cancel
	f.mu.Unlock()
	switch {
	case last && cancel == nil:
		f.release()
	case last:
		cancel(&stopped{outer: f.outer, spare: f.queues[0].holds, shared: true})
	}
}
