package eden

import (
	"cmp"
	"context"
	"reflect"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/handle"
	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/internal/shape"
	"github.com/goeden/goeden/streams"
)

// A Future is a value that may not be there yet. It can be awaited any number
// of times, until it is sent to another process, which moves it.
type Future[T any] struct{ cell *futureOf[T] }

// Await waits for the value. If ctx ends first, the future can be awaited again.
//
// A node of a cycle must often return before its input stream has come. This gives
// it the elements of a future f of a stream, with no wait until they are read:
//
//	in := eden.MergeAll(eden.Results([]eden.Future[streams.Stream[T]]{f}))
func (f Future[T]) Await(ctx context.Context) (T, error) {
	return only[T]((*future)(f.cell).await(ctx, false))
}

// Close gives up a future that has not been awaited, which ends its producer.
// It does nothing to one that has been awaited or sent.
func (f Future[T]) Close() { (*future)(f.cell).close(nil) }

// Async computes a future in the background of the calling process. As part of
// a result, it lets the other parts leave first.
func Async[T any](ctx context.Context, compute func(context.Context) (T, error)) Future[T] {
	return typed[T](async(ctx, reflect.TypeFor[T](), func(ctx context.Context) (any, error) {
		value, err := compute(ctx)
		return []T{value}, err
	}))
}

func async(ctx context.Context, carries reflect.Type, compute func(context.Context) (batch any, err error)) *future {
	ctx, stop := flow.Evaluation(ctx)
	f := newFuture(carries, func(why error) { stop(false, why) })
	var batch any
	flow.Go(ctx, func() (err error) {
		if batch, err = compute(ctx); err != nil {
			shape.Discard(batch)
		}
		return err
	}, func(err error) {
		err = explain(ctx, err)
		if stop(err == nil, err); err != nil {
			f.fail(err)
		} else {
			f.settle(func() (any, error) { return batch, nil }, func() { shape.Discard(batch) })
		}
	})
	return f
}

// Results returns the futures' values, in order. It fails as soon as any of
// them does, and closes those that are not read.
func Results[T any](futures []Future[T]) streams.Stream[T] {
	all := make(results, len(futures))
	for i, f := range futures {
		all[i] = (*future)(f.cell)
	}
	return streams.Stream[T](flow.New(flow.Source[T]{
		Push: func(ctx context.Context, yield func([]T) bool) error {
			return all.await(ctx, func(batch any) bool { return yield(batch.([]T)) })
		},
		Release: func() { all.close(nil) },
	}))
}

type results []*future

func (all results) await(ctx context.Context, yield func(batch any) bool) error {
	ctx, fail, finish := flow.Interruptible(ctx)
	defer finish()
	for _, f := range all {
		if f != nil {
			f.watch(fail)
		}
	}
	for _, f := range all {
		batch, err := f.await(ctx, false)
		if err != nil {
			err = all.cause(cmp.Or(context.Cause(ctx), err)) // the first to fail is the likely cause
			all.close(err)
			return err
		}
		if !yield(batch) {
			break
		}
	}
	return nil
}

// cause returns the first fault among the futures, if err is an end with no fault.
// A reader that comes late finds both a failure and what that left undone.
func (all results) cause(err error) error {
	if is(err, flow.ErrUnwanted) {
		for _, f := range all {
			if failure := f.failure(); failure != nil && !is(failure, flow.ErrUnwanted) {
				return failure
			}
		}
	}
	return err
}

func (all results) close(why error) {
	for _, f := range all {
		f.close(why)
	}
}

// futureOf gives a future its type, and nothing more: Go compiles every method
// of a generic type again for each type argument, in each package that mentions it.
type futureOf[T any] future

func typed[T any](f *future) Future[T] { return Future[T]{(*futureOf[T])(f)} }

func (*futureOf[T]) Moves() bool                   { return true }
func (*futureOf[T]) Carries() reflect.Type         { return reflect.TypeFor[T]() }
func (f *futureOf[T]) Discard()                    { (*future)(f).close(nil) }
func (f *futureOf[T]) depart() (*departure, error) { return (*future)(f).depart() }

func (*futureOf[T]) arrive(sc *scope, port *node.Port, _ entry) handle.Handle {
	return (*futureOf[T])(receive(sc, port, reflect.TypeFor[T]()))
}
