package elastic

import (
	"context"
	"fmt"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// A Skeleton is a process from a stream to a stream, which can also be steered.
type Skeleton[In, Out any] struct {
	eden.Process[streams.Stream[In], streams.Stream[Out]]
	steered  eden.Process[inputs[In], outputs[Out]]
	simulate func(context.Context, In) (Out, error)
}

// Steer is Run with a stream of commands beside the input, and one of reports
// beside the results. The commands may end at any time. The reports end with the
// job; read them or close them, but the job never waits for their reader.
func (s Skeleton[In, Out]) Steer(ctx context.Context, in streams.Stream[In], commands streams.Stream[Command]) (streams.Stream[Out], streams.Stream[Report], error) {
	out, err := s.steered.Run(ctx, inputs[In]{in, commands})
	return out.results, out.reports, err
}

// Sequential computes the same results sequentially, with no runtime.
func (s Skeleton[In, Out]) Sequential(in streams.Stream[In]) streams.Stream[Out] {
	return streams.Map(in, s.simulate)
}

// Map applies f to each item of each bag.
func Map[A, B any](name string, f func(context.Context, A) (B, error), options ...Option) Skeleton[[]A, []B] {
	return overBags(name, mapping(f), options)
}

// Reduce combines the items of each bag with op, which must be associative, with
// zero as its identity. It may update its first argument, which is never zero itself.
func Reduce[A any](name string, op func(A, A) A, zero A, options ...Option) Skeleton[[]A, A] {
	return MapReduce(name, func(_ context.Context, item A) (A, error) { return item, nil }, op, zero, options...)
}

// MapReduce is [Map] and then [Reduce], fused: what f returns never travels.
func MapReduce[A, B any](name string, f func(context.Context, A) (B, error), op func(B, B) B, zero B, options ...Option) Skeleton[[]A, B] {
	return overBags(name, kernel[A, B]{
		zero: func() (B, error) { return trans.Clone(zero) },
		step: func(ctx context.Context, sum B, item A) (B, error) {
			mapped, err := f(ctx, item)
			if err != nil {
				return sum, err
			}
			return op(sum, mapped), nil
		},
		join: op,
	}, options)
}

// Workpool applies f to a stream of independent tasks. Results come in input
// order, unless the option [AsFinished] is given.
func Workpool[A, B any](name string, f func(context.Context, A) (B, error), options ...Option) Skeleton[A, B] {
	k := mapping(f)
	k.loose = true
	flatten := func(results streams.Stream[[]B]) streams.Stream[B] {
		return streams.FlatMap(results, func(some []B) streams.Stream[B] { return streams.Of(some...) })
	}
	return define(name, k, options, streams.Batch, flatten, f)
}

// A kernel is a list homomorphism: workers step through a sub-bag from zero, and
// the output part joins what they reach.
type kernel[A, R any] struct {
	zero  func() (R, error)
	step  func(context.Context, R, A) (R, error)
	join  func(R, R) R
	gauge func() func(R) int // measures what the last step added; nil for a reduction
	loose bool               // each item has a result of its own, and bags are only batches
}

func mapping[A, B any](f func(context.Context, A) (B, error)) kernel[A, []B] {
	return kernel[A, []B]{
		zero: func() ([]B, error) { return []B{}, nil },
		step: func(ctx context.Context, results []B, item A) ([]B, error) {
			result, err := f(ctx, item)
			if err != nil {
				return results, err
			}
			return append(results, result), nil
		},
		join: func(a, b []B) []B { return append(a, b...) },
		gauge: func() func([]B) int {
			size, _ := trans.Sizer[B]()
			return func(results []B) int { return size(&results[len(results)-1]) }
		},
	}
}

func overBags[A, R any](name string, k kernel[A, R], options []Option) Skeleton[[]A, R] {
	return define(name, k, options, same, same, func(ctx context.Context, bag []A) (R, error) {
		result, err := k.zero()
		for i := 0; i < len(bag) && err == nil; i++ {
			result, err = k.step(ctx, result, bag[i])
		}
		return result, err
	})
}

func same[T any](value T) T { return value }

type inputs[In any] struct {
	items    streams.Stream[In]
	commands streams.Stream[Command]
}

type outputs[Out any] struct {
	results streams.Stream[Out]
	reports streams.Stream[Report]
}

func define[In, A, R, Out any](name string, k kernel[A, R], options []Option,
	pack func(streams.Stream[In]) streams.Stream[[]A], unpack func(streams.Stream[R]) streams.Stream[Out], simulate func(context.Context, In) (Out, error),
) Skeleton[In, Out] {
	for _, err := range []error{trans.CheckReplayable[In](), trans.CheckReplayable[Out]()} {
		if err != nil {
			panic(fmt.Sprintf("elastic: skeleton %q: %v", name, err))
		}
	}
	n := network[A, R]{k, configure(options), eden.NewProcess(name+"/worker", k.serve)}
	return Skeleton[In, Out]{
		eden.NewProcess(name, func(ctx context.Context, in streams.Stream[In]) (streams.Stream[Out], error) {
			return unpack(n.run(ctx, pack(in), streams.Of[Command](), warner(name))), nil
		}),
		eden.NewProcess(name+"/steered", func(ctx context.Context, in inputs[In]) (outputs[Out], error) {
			board := newBoard()
			commands := eden.Merge(in.commands, onClose[Command](ctx, board.close))
			return outputs[Out]{unpack(n.run(ctx, pack(in.items), commands, board.post)), streams.FromChan(board.newest)}, nil
		}),
		simulate,
	}
}

// onClose returns a stream that stays silent, and calls f when it is closed, read or not.
func onClose[T any](ctx context.Context, f func()) streams.Stream[T] {
	return eden.Results([]eden.Future[T]{eden.Async(ctx, func(ctx context.Context) (none T, err error) {
		_, err = streams.Collect(ctx, streams.FromChan[T](nil)) // a trace would take <-ctx.Done() for work
		f()
		return none, err
	})})
}
