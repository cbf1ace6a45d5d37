package skeletons

import (
	"context"
	"math"
	"slices"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
)

// DivideAndConquer solves a problem by its parts. Divide returns the parts, or
// none if the problem is for solve. Combine gets the problem and the solutions of
// its parts, in order; it must not rely on changes that were made to the parts.
//
// The top of the tree unfolds into processes, placed so that each worker gets
// an equal share of it, counting the parts of a problem as equal. The rest runs
// sequentially. For a very uneven tree, use [GrowingWorkpool].
func DivideAndConquer[A, B any](
	name string,
	divide func(context.Context, A) ([]A, error),
	solve func(context.Context, A) (B, error),
	combine func(ctx context.Context, problem A, solutions []B) (B, error),
	options ...Option,
) eden.Process[A, B] {
	s := configure(options)
	step := func(ctx context.Context, problem A, conquer func([]A) streams.Stream[B]) (none B, err error) {
		parts, err := divide(ctx, problem)
		if err != nil {
			return none, err
		}
		if len(parts) == 0 {
			return solve(ctx, problem)
		}
		solutions, err := streams.Collect(ctx, conquer(parts))
		if err != nil {
			return none, err
		}
		return combine(ctx, problem, solutions)
	}
	var sequential func(context.Context, A) (B, error)
	sequential = func(ctx context.Context, problem A) (B, error) {
		return step(ctx, problem, func(parts []A) streams.Stream[B] { return streams.Map(streams.Of(parts...), sequential) })
	}
	node := eden.Recursive(name+"/node", func(ctx context.Context, self eden.Process[subtree[A], B], t subtree[A]) (B, error) {
		if t.settled() {
			return sequential(ctx, t.problem)
		}
		return step(ctx, t.problem, func(parts []A) streams.Stream[B] {
			children, pes := t.split(parts)
			return eden.Results(eden.Spawn(ctx, self, children, eden.On(pes...)))
		})
	})
	return eden.NewProcess(name, func(ctx context.Context, problem A) (B, error) {
		pes := eden.PEs(ctx)
		if len(pes) == 0 {
			return eden.Instantiate(ctx, node, subtree[A]{}).Await(ctx) // which says why
		}
		here := max(0, slices.Index(pes, eden.SelfPE(ctx)))
		return node.Run(ctx, subtree[A]{problem, slices.Concat(pes[here:], pes[:here]), 0, float64(s.count(ctx))})
	})
}

// A subtree owns a stretch of a line on which worker i has the stretch from i to i+1.
type subtree[A any] struct {
	problem  A
	pes      []int
	from, to float64
}

const (
	finestShare = 1.0 / 16 // of one worker
	rounding    = 1e-9
)

func (t subtree[A]) worker() float64 { return math.Floor(t.from + rounding) }

func (t subtree[A]) settled() bool {
	return t.to <= t.worker()+1+rounding || t.to-t.from <= finestShare
}

func (t subtree[A]) split(parts []A) (children []subtree[A], pes []int) {
	share := (t.to - t.from) / float64(len(parts))
	for i, part := range parts {
		child := subtree[A]{part, t.pes, t.from + float64(i)*share, t.from + float64(i+1)*share}
		children, pes = append(children, child), append(pes, t.pes[int(child.worker())%len(t.pes)])
	}
	return children, pes
}
