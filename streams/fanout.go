package streams

import (
	"context"
	"errors"
	"fmt"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/shape"
)

func fanOut[T any](name string, n int, release func(), deal flow.Dealer[T]) []Stream[T] {
	if n < 1 {
		release()
		panic(fmt.Sprintf("%s: %d outputs; it needs at least one", name, n))
	}
	outputs := make([]Stream[T], n)
	for i, source := range flow.FanOut(name, n, deal, release) {
		outputs[i] = stream(source)
	}
	return outputs
}

// Unshuffle deals the elements round-robin into n streams. [Shuffle] undoes it.
// Like the other fan-outs, it drops what is meant for a closed output, and
// panics if n is less than one.
func Unshuffle[T any](in Stream[T], n int) []Stream[T] {
	source := take(in)
	outputs := fanOut("streams.Unshuffle", n, source.Close, func(ctx context.Context, send func(int, []T) bool) error {
		next := 0
		return flow.Run(ctx, source, func(chunk []T) bool {

			for i := range chunk {
				if !send(next, chunk[i:i+1]) {
					shape.Discard(chunk[i+1:])
					return false
				}
				if next++; next == n {
					next = 0
				}
			}
			return true
		})

	})
	for i, output := range outputs {
		if i < source.Len {
			sized(1+(source.Len-1-i)/n, output)
		}
	}
	return outputs
}

// Route sends each element to the one of n streams that pick names.
func Route[T any](in Stream[T], n int, pick func(T) int) []Stream[T] {
	source := take(in)
	return fanOut("streams.Route", n, source.Close, func(ctx context.Context, send func(int, []T) bool) error {
		return route(ctx, "streams.Route", source, n, send, func(item T) (int, error) { return pick(item), nil })
	})
}

// Distribute sends each element to the one of n streams that the next request
// names. With requests that workers make as they finish, it balances their load.
func Distribute[T any](in Stream[T], n int, requests Stream[int]) []Stream[T] {
	source, wishes := take(in), take(requests)
	release := func() {
		source.Close()
		wishes.Close()
	}
	return fanOut("streams.Distribute", n, release, func(ctx context.Context, send func(int, []T) bool) error {
		cursor := flow.NewCursor(ctx, wishes)
		defer cursor.Close()
		return route(ctx, "streams.Distribute", source, n, send, func(T) (int, error) {
			output, ok, err := cursor.Next()
			if !ok && err == nil {
				err = errors.New("streams.Distribute: the requests ended before the elements did")
			}
			return output, err
		})
	})
}

func route[T any](ctx context.Context, name string, source flow.Source[T], n int, send func(int, []T) bool, pick func(T) (int, error)) error {
	one := make([]T, 1)
	return flow.Each(ctx, source, func(item T) (bool, error) {
		one[0] = item
		output, err := pick(item)
		if err == nil && (output < 0 || output >= n) {
			err = fmt.Errorf("%s: there is no output %d, only 0 to %d", name, output, n-1)
		}
		if err != nil {
			shape.Discard(one)
			return false, err
		}
		return send(output, one), nil
	})

}

// Tee returns n streams that each yield all the elements. The readers share
// those elements and must not change them. Elements that hold streams, futures
// or reply names cannot be shared, and make the outputs fail.
func Tee[T any](in Stream[T], n int) []Stream[T] {
	source := take(in)
	outputs := fanOut("streams.Tee", n, source.Close, func(ctx context.Context, send func(int, []T) bool) error {
		if shape.Holds[T]() {
			source.Close()
			return fmt.Errorf("streams.Tee: an element of type %T holds a stream, future or reply name, which has only one reader", *new(T))
		}
		return flow.Run(ctx, source, func(chunk []T) bool {

			for i := range chunk {
				for output := range n {
					if !send(output, chunk[i:i+1]) {
						return false
					}
				}
			}
			return true
		})

	})
	for _, output := range outputs {
		sized(source.Len, output)
	}
	return outputs
}
