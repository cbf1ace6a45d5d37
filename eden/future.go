package eden

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"

	"github.com/goeden/goeden/internal/fault"
	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/shape"
	"github.com/goeden/goeden/streams"
)

// A Future is a value that may not be there yet. It can be awaited any number
// of times, until it is sent to another process, which moves it.
type Future[T any] struct{ cell *future[T] }

var (
	errZeroFuture = errors.New("the Future is zero: get one from Spawn, NewChan or Async")
	errFutureGone = errors.New("the future was already sent or closed")
)

// Await waits for the value. If ctx ends first, the future can be awaited again.
func (f Future[T]) Await(ctx context.Context) (value T, err error) {
	if f.cell == nil {
		return value, errZeroFuture
	}
	return f.cell.await(ctx, false)
}

// Close gives up a future that has not been awaited, which ends its producer.
// It does nothing to one that has been awaited or sent.
func (f Future[T]) Close() { f.close(nil) }

func (f Future[T]) close(why error) {
	if f.cell != nil {
		f.cell.close(why)
	}
}

// once awaits a future that nobody else holds, and closes it if that fails.
func (f Future[T]) once(ctx context.Context) (T, error) {
	value, err := f.Await(ctx)
	f.close(err)
	return value, err
}

// Async computes a future in the background of the calling process. As part of
// a result, it lets the other parts leave first.
func Async[T any](ctx context.Context, compute func(context.Context) (T, error)) Future[T] {
	ctx, stop := flow.Evaluation(ctx)
	f := newFuture[T](func(why error) { stop(false, why) })
	var value T
	go fault.Guard(func() (err error) {
		value, err = compute(ctx)
		return err
	}, func(err error) {
		err = explain(ctx, err)
		if stop(err == nil, err); err != nil {
			shape.Discard([]T{value})
			f.fail(err)
		} else {
			f.settle(func() (T, error) { return value, nil }, func() { shape.Discard([]T{value}) })
		}
	})
	return Future[T]{f}
}

// Results returns the futures' values, in order. It fails as soon as any of
// them does, and closes those that are not read.
func Results[T any](futures []Future[T]) streams.Stream[T] {
	futures = append([]Future[T](nil), futures...)
	return streams.Stream[T](flow.New(flow.Source[T]{
		Push: func(ctx context.Context, yield func([]T) bool) error {
			ctx, fail, finish := flow.Interruptible(ctx)
			defer finish()
			for _, f := range futures {
				if f.cell != nil {
					f.cell.watch(fail)
				}
			}
			for _, f := range futures {
				value, err := f.Await(ctx)
				if err != nil {
					err = cmp.Or(context.Cause(ctx), err) // the first to fail is the likely cause
					for _, other := range futures {
						other.close(err)
					}
					return err
				}
				if !yield([]T{value}) {
					break
				}
			}
			return nil
		},
		Release: func() { shape.Discard(futures) },
	}))
}

type future[T any] struct {
	settled chan struct{}
	abandon func(why error) // tells the producer; harmless once settled

	mu      sync.Mutex
	value   func() (T, error) // nil until settled
	drop    func()            // frees a value that nobody has asked for
	err     error
	onFail  func(error)
	awaited bool
	gone    bool // sent or closed
}

func newFuture[T any](abandon func(why error)) *future[T] {
	return &future[T]{settled: make(chan struct{}), abandon: abandon}
}

func failedFuture[T any](err error) Future[T] {
	f := newFuture[T](func(error) {})
	f.fail(err)
	return Future[T]{f}
}

// settle gives the future its value, unless it is settled already.
func (f *future[T]) settle(value func() (T, error), drop func()) {
	f.mu.Lock()
	late := f.value != nil || f.err != nil
	if !late {
		f.value, f.drop = sync.OnceValues(value), drop
		close(f.settled)
	}
	f.mu.Unlock()
	if late {
		drop()
	}
}

func (f *future[T]) fail(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.value == nil && f.err == nil {
		f.err = err
		close(f.settled)
		if f.onFail != nil {
			f.onFail(err)
		}
	}
}

func (f *future[T]) watch(fail func(error)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.onFail = fail; f.err != nil {
		fail(f.err)
	}
}

// await refuses a future that is gone, except to the sender that it went to.
func (f *future[T]) await(ctx context.Context, sender bool) (none T, err error) {
	f.mu.Lock()
	gone := f.gone && !sender
	f.mu.Unlock()
	if gone {
		return none, errFutureGone
	}
	if err := flow.Wait(ctx, flow.ForInput, f.settled); err != nil {
		return none, err
	}
	f.mu.Lock()
	value, err := f.value, f.err
	if f.gone && !sender {
		err = errFutureGone
	}
	f.awaited = f.awaited || err == nil
	f.mu.Unlock()
	if err != nil {
		return none, err
	}
	return value()
}

func (*future[T]) Moves() bool           { return true }
func (*future[T]) Carries() reflect.Type { return reflect.TypeFor[T]() }

func (f *future[T]) Discard() { f.close(nil) }

func (f *future[T]) close(why error) {
	f.mu.Lock()
	unused := !f.gone && !f.awaited && f.err == nil
	f.gone = f.gone || unused
	f.mu.Unlock()
	if unused {
		f.release(why)
	}
}

// release frees a future that is gone, unless its value was taken.
func (f *future[T]) release(why error) {
	f.fail(errFutureGone)
	f.mu.Lock()
	drop, awaited := f.drop, f.awaited
	f.mu.Unlock()
	if f.abandon(why); drop != nil && !awaited {
		drop()
	}
}
