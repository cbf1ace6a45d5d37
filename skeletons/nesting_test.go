package skeletons_test

import (
	"context"
	"sync"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

type function = func(context.Context, int) (int, error)

func pair(n int) []int { return []int{n, n + 1} }

func pairStream(n int) ints { return streams.Of(pair(n)...) }

func overBlocks(p eden.Process[[][]int, [][]int]) function {
	return func(ctx context.Context, n int) (int, error) {
		results, err := p.Run(ctx, singletons(pair(n)))
		return sum(each(results, sum)), err
	}
}

// onBlock is f for a block of one number.
func onBlock(f function) func(context.Context, []int) ([]int, error) {
	return skeletons.Fuse(skeletons.Fuse(eden.Pure(sum), f), eden.Pure(one))
}

func overStream(p mapping) function {
	return skeletons.Fuse(skeletons.Fuse(eden.Pure(pairStream), p.Run), skeletons.Fuse(streams.Collect[int], eden.Pure(sum)))
}

// nests each compute f(n) + f(n+1), with f as the worker of one skeleton.
var nests = map[string]func(name string, f function) function{
	"ParMap": func(name string, f function) function {
		return skeletons.Fuse(skeletons.Fuse(eden.Pure(pair), skeletons.ParMap(name, f).Run), eden.Pure(sum))
	},
	"Farm":     func(name string, f function) function { return overStream(skeletons.Farm(name, f)) },
	"Workpool": func(name string, f function) function { return overStream(skeletons.Workpool(name, f)) },
	"Pipeline": func(name string, f function) function {
		return overStream(skeletons.Pipeline(name, skeletons.Stage(mapped(f))))
	},
	"MapFold": func(name string, f function) function {
		return skeletons.Fuse(eden.Pure(pairStream), skeletons.MapFold(name, f, add, 0).Run)
	},
	"DivideAndConquer": func(name string, f function) function {
		p := skeletons.DivideAndConquer(name, eden.Pure(singletons), onBlock(f),
			func(_ context.Context, _ []int, solutions [][]int) ([]int, error) { return each(solutions, sum), nil })
		return skeletons.Fuse(skeletons.Fuse(eden.Pure(pair), p.Run), eden.Pure(sum))
	},
	"Ring": func(name string, f function) function {
		return overBlocks(skeletons.Ring(name, func(ctx context.Context, block []int, ring *link) ([]int, error) {
			block, err := onBlock(f)(ctx, block)
			if err != nil {
				return nil, err
			}
			return ring.Shift(block)
		}))
	},
	"AllGather": func(name string, f function) function {
		return overBlocks(skeletons.AllGather(name, onBlock(f), func(_ context.Context, _ []int, self int, all [][]int) ([]int, error) { return all[1-self], nil }))
	},
	"Iterate": func(name string, f function) function {
		p := skeletons.Iterate(name, func(ctx context.Context, block, _ []int) ([]int, error) { return onBlock(f)(ctx, block) },
			func(_ context.Context, _ []int, results [][]int) ([]int, bool, error) {
				return each(results, sum), true, nil
			})
		return skeletons.Fuse(skeletons.Fuse(eden.Pure(pair), eden.Pure(iteration)), skeletons.Fuse(p.Run, eden.Pure(sum)))
	},
	"Stencil": func(name string, f function) function {
		p := skeletons.Stencil(name, 1, func(ctx context.Context, _ int, around []int) (int, bool, error) {
			n, err := f(ctx, around[0])
			return n, true, err
		}, skeletons.Periodic())
		return func(ctx context.Context, n int) (int, error) {
			g, err := p.Run(ctx, skeletons.Grid[int]{Cells: pair(n), Rounds: 1})
			return sum(g.Cells), err
		}
	},
}

// nested has each skeleton inside each, and those inside a farm.
func nested() map[string]function {
	all := map[string]function{}
	for inner, define := range nests {
		f := define("nest/"+inner, eden.Pure(square))
		for outer, define := range nests {
			name := inner + " in " + outer
			all[name] = nests["Farm"]("nest/farm of "+name, define("nest/"+name, f))
		}
	}
	return all
}

// Only the PEs of this one test pay for so many definitions.
var defineNested = sync.OnceValue(nested)

func TestAnySkeletonNestsInAnyOther(t *testing.T) {
	all := defineNested()
	body := func(ctx context.Context, t *testing.T) {
		want := square(1) + 3*square(2) + 3*square(3) + square(4)
		for name, f := range all {
			ctx, cancel := context.WithTimeout(ctx, patience)
			if got, err := f(ctx, 1); got != want || err != nil {
				t.Errorf("%s: want %d, got %d and %v", name, want, got, err)
			}
			cancel()
		}
	}
	rtstest.Run(t, body, rtstest.On(rtstest.Embedded), rtstest.PEs(1), rtstest.Windows(1))
	rtstest.Run(t, body, rtstest.On(rtstest.Processes), rtstest.PEs(2))
}
