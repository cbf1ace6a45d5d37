package streams

import (
	"context"
	"iter"

	"github.com/goeden/goeden/internal/flow"
)

// A Stream is a lazy sequence of T that is used once. The zero Stream is empty.
type Stream[T any] flow.Stream[T]

func stream[T any](s flow.Source[T]) Stream[T] { return Stream[T](flow.New(s)) }

func (s Stream[T]) take() flow.Source[T] { return flow.Take(flow.Stream[T](s)) }

// derive returns an operator's output. Its push function runs in, which closes
// it. If the output is never read, closing it closes in.
func derive[A, B any](in flow.Source[A], push func(context.Context, func([]B) bool) error) Stream[B] {
	return owning(in.Close, in.OnFail, push)
}

func owning[T any](release func(), onFail func(func(error)), push func(context.Context, func([]T) bool) error) Stream[T] {
	started := false
	return stream(flow.Source[T]{
		OnFail: onFail,
		Push: func(ctx context.Context, yield func([]T) bool) error {
			started = true
			return push(ctx, yield)
		},
		Release: func() {
			if !started {
				release()
			}
		},
	})
}

// Close gives up a stream that will not be read, and ends its producer. It does
// nothing to a stream that is already used.
func (s Stream[T]) Close() { s.take().Close() }

// All reads the stream in a range loop. If the stream fails, the last pair
// holds the error. Leaving the loop closes the stream.
//
//go:noinline
func (s Stream[T]) All(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		more := true
		err := s.take().Each(ctx, func(item T) (bool, error) {
			more = yield(item, nil)
			return more, nil
		})
		if err != nil && more {
			var none T
			yield(none, err)
		}
	}
}
