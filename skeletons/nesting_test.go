package skeletons_test

import (
	"context"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

type function = func(context.Context, int) (int, error)

func pair(n int) []int { return []int{n, n + 1} }

func pairStream(n int) ints { return streams.Of(pair(n)...) }

func overSlice(p eden.Process[[]int, []int]) function {
	return skeletons.Fuse(skeletons.Fuse(eden.Pure(pair), p.Run), eden.Pure(sum))
}

func overStream(p mapping) function {
	return skeletons.Fuse(skeletons.Fuse(eden.Pure(pairStream), p.Run), skeletons.Fuse(streams.Collect[int], eden.Pure(sum)))
}

// nests each compute f(n) + f(n+1), with f as the worker of one skeleton.
var nests = map[string]func(name string, f function) function{
	"ParMap":   func(name string, f function) function { return overSlice(skeletons.ParMap(name, f)) },
	"Farm":     func(name string, f function) function { return overStream(skeletons.Farm(name, f)) },
	"Workpool": func(name string, f function) function { return overStream(skeletons.Workpool(name, f)) },
	"Pipeline": func(name string, f function) function {
		return overStream(skeletons.Pipeline(name, skeletons.Stage(mapped(f))))
	},
	"MapFold": func(name string, f function) function {
		return skeletons.Fuse(eden.Pure(pairStream), skeletons.MapFold(name, f, add, 0).Run)
	},
	"DivideAndConquer": func(name string, f function) function {
		return skeletons.Fuse(eden.Pure(pair), skeletons.DivideAndConquer(name, eden.Pure(singletons[int]), skeletons.Fuse(eden.Pure(sum), f),
			func(_ context.Context, _, solutions []int) (int, error) { return sum(solutions), nil }).Run)
	},
	"Ring": func(name string, f function) function {
		return overSlice(skeletons.Ring(name, func(ctx context.Context, n int, ring *skeletons.Link[int]) (int, error) {
			n, err := f(ctx, n)
			if err != nil {
				return 0, err
			}
			return ring.Shift(n)
		}))
	},
	"AllGather": func(name string, f function) function {
		return overSlice(skeletons.AllGather(name, f, func(_ context.Context, _, self int, all []int) (int, error) { return all[1-self], nil }))
	},
	"Iterate": func(name string, f function) function {
		p := skeletons.Iterate(name, func(ctx context.Context, n, _ int) (int, error) { return f(ctx, n) },
			func(_ context.Context, _ int, results []int) (int, bool, error) { return sum(results), false, nil })
		return func(ctx context.Context, n int) (int, error) {
			return p.Run(ctx, skeletons.Iteration[int, int]{Parts: pair(n)})
		}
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
var nested = func() map[string]function {
	all := map[string]function{}
	for inner, define := range nests {
		f := define("nest/"+inner, eden.Pure(square))
		for outer, define := range nests {
			name := inner + " in " + outer
			all[name] = nests["Farm"]("nest/farm of "+name, define("nest/"+name, f))
		}
	}
	return all
}()

func TestAnySkeletonNestsInAnyOther(t *testing.T) {
	body := func(ctx context.Context, t *testing.T) {
		want := square(1) + 3*square(2) + 3*square(3) + square(4)
		for name, f := range nested {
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
