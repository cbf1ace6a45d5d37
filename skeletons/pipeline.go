package skeletons

import (
	"context"
	"fmt"

	"github.com/goeden/goeden/eden"
)

// Pipeline runs each stage in a process of its own, on the PEs in turn. Its
// meaning is that of the stages' composition. A stage's result goes straight to
// the next stage, and where it is a stream the two work at the same time.
// A failure then travels down the stream, behind the elements that came before it.
func Pipeline[A, B any](name string, stages Stages[A, B]) eden.Process[A, B] {
	if stages.count == 0 {
		panic("skeletons.Pipeline: there are no stages: start them with Stage")
	}
	run := stages.define(name)
	return eden.NewProcess(name, func(ctx context.Context, in A) (none B, err error) {
		first, err := eden.Release(ctx, in)
		if err != nil {
			return none, err
		}
		last, err := run(ctx, first)
		if err != nil {
			return none, err
		}
		return consume(ctx, last)
	})
}

// Stages are the steps of a [Pipeline] from A to B. Start them with [Stage],
// and add to them with [Then].
type Stages[A, B any] struct {
	count  int
	define func(name string) func(context.Context, eden.Remote[A]) (eden.Remote[B], error)
}

// Stage returns a pipeline's first stage.
func Stage[A, B any](f func(context.Context, A) (B, error)) Stages[A, B] {
	return Stages[A, B]{1, func(name string) func(context.Context, eden.Remote[A]) (eden.Remote[B], error) {
		return stage(name, 1, f)
	}}
}

// Then returns the stages of before, and then f.
func Then[A, B, C any](before Stages[A, B], f func(context.Context, B) (C, error)) Stages[A, C] {
	return Stages[A, C]{before.count + 1, func(name string) func(context.Context, eden.Remote[A]) (eden.Remote[C], error) {
		return Fuse(before.define(name), stage(name, before.count+1, f))
	}}
}

// stage lifts f to remote data, so that only names pass through the caller.
func stage[A, B any](name string, number int, f func(context.Context, A) (B, error)) func(context.Context, eden.Remote[A]) (eden.Remote[B], error) {
	p := eden.NewProcess(fmt.Sprintf("%s/stage%d", name, number), Fuse(Fuse(consume[A], f), eden.Release[B]))
	return func(ctx context.Context, in eden.Remote[A]) (eden.Remote[B], error) {
		return eden.Instantiate(ctx, p, in).Await(ctx)
	}
}

func consume[T any](ctx context.Context, r eden.Remote[T]) (T, error) {
	defer r.Free(ctx)
	return eden.Fetch(ctx, r)
}
