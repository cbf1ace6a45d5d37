package eden

import (
	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/streams"
)

// Merge returns the elements of all the streams, in the order in which they
// arrive. Each input keeps its own order, and a busy one cannot starve the
// others. The first input to fail ends the merge, and closes the rest.
//
// It is the one nondeterministic primitive: a result that depends on the order
// of the merged elements can differ from run to run.
func Merge[T any](ins ...streams.Stream[T]) streams.Stream[T] {
	sources := make([]flow.Source[T], len(ins))
	for i, in := range ins {
		sources[i] = take(in)
	}
	return streams.Stream[T](flow.New(flow.Merge(sources)))
}

// MergeAll is [Merge] for inputs that themselves arrive on a stream.
func MergeAll[T any](ins streams.Stream[streams.Stream[T]]) streams.Stream[T] {
	return streams.Stream[T](flow.New(flow.MergeAll(take(ins), take)))
}

func take[T any](s streams.Stream[T]) flow.Source[T] { return flow.Take(flow.Stream[T](s)) }
