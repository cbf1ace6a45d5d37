package skeletons_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// blocks cuts the input up for the skeletons that start a process for each block.
func blocks(in []int) [][]int {
	if len(in) == 0 {
		return nil
	}
	return streams.SplitIntoN(in, min(len(in), 7))
}

// fixed are the skeletons whose input or definition decides their processes.
var fixed = map[string]func(name string) meaning{
	"ParMap": func(name string) meaning {
		p := skeletons.ParMap(name, eden.Pure(sum))
		return func(ctx context.Context, t *testing.T, in []int) {
			equal(t, each(blocks(in), sum), run(ctx, t, p, blocks(in)))
		}
	},
	"Fuse": func(name string) meaning {
		return mapsInOrder(skeletons.Farm(name, skeletons.Fuse(
			eden.Pure(func(n int) func() int { return func() int { return n * n } }), // which could not travel
			eden.Pure(func(f func() int) int { return f() }))))
	},
	"Pipeline of streams": func(name string) meaning {
		stages := skeletons.Then(skeletons.Stage(mapped(eden.Pure(square))), mapped(eden.Pure(one)))
		return mapsInOrder(skeletons.Pipeline(name, skeletons.Then(stages, mapped(eden.Pure(sum)))))
	},
	"Pipeline of values": func(name string) meaning {
		p := skeletons.Pipeline(name, skeletons.Then(skeletons.Stage(eden.Pure(sum)), eden.Pure(pair)))
		return func(ctx context.Context, t *testing.T, in []int) { equal(t, pair(sum(in)), run(ctx, t, p, in)) }
	},
	"Deal, read hand after hand": func(string) meaning {
		return func(ctx context.Context, t *testing.T, in []int) {
			hands := each(skeletons.Deal(ctx, streams.Of(in...), 3), skeletons.Hand[int].Tasks)
			equal(t, sorted(in), sorted(collect(ctx, t, streams.Concat(hands...))))
		}
	},
	"Deal": func(name string) meaning {
		p := dealt(name, eden.Pure(square), 3)
		return func(ctx context.Context, t *testing.T, in []int) {
			equal(t, sorted(each(in, square)), sorted(collect(ctx, t, run(ctx, t, p, streams.Of(in...)))))
		}
	},
	"Ring": func(name string) meaning {
		// Every node sends its whole block, item by item, before it receives any.
		p := skeletons.Ring(name, func(_ context.Context, block []int, ring *link) ([]int, error) {
			message := make([]int, 1) // used again, since Send copies it
			for _, message[0] = range append(one(len(block)), block...) {
				if err := ring.Send(message); err != nil {
					return nil, err
				}
			}
			got := []int{ring.Self, ring.Nodes}
			count, err := ring.Receive()
			for left := sum(count); err == nil && left > 0; left-- {
				message, err = ring.Receive()
				got = append(got, message...)
			}
			if err == nil && ring.Self == 1 {
				if _, err := ring.Receive(); !errors.Is(err, io.EOF) {
					return nil, errors.Join(errors.New("no EOF after the neighbour returned"), err)
				}
			}
			return got, err
		})
		return func(ctx context.Context, t *testing.T, in []int) {
			ins := blocks(in)
			var want [][]int
			for i := range ins {
				want = append(want, append([]int{i, len(ins)}, ins[(i+len(ins)-1)%len(ins)]...))
			}
			equal(t, want, run(ctx, t, p, ins))
		}
	},
	"Torus": func(name string) meaning {
		p := skeletons.Torus(name, func(_ context.Context, block []int, row, column *link) ([]int, error) {
			left, err := row.Shift(block)
			if err != nil {
				return nil, err
			}
			above, err := column.Shift(block)
			return slices.Concat([]int{column.Self, column.Nodes, row.Self, row.Nodes}, left, above), err
		})
		return func(ctx context.Context, t *testing.T, in []int) {
			height, width := min(len(in), 1+sum(in)%3), min(len(in), 4)
			var cells [][][]int
			if len(in) > 0 {
				cells = slices.Collect(slices.Chunk(streams.SplitIntoN(in, height*width), width))
			}
			want := make([][][]int, height)
			for y := range height {
				for x := range width {
					want[y] = append(want[y], slices.Concat([]int{y, height, x, width}, cells[y][(x+width-1)%width], cells[(y+height-1)%height][x]))
				}
			}
			equal(t, want, run(ctx, t, p, cells))
		}
	},
	"AllToAll": func(name string) meaning {
		p := transposer(name)
		return func(ctx context.Context, t *testing.T, in []int) {
			equal(t, transposed(blocks(in)), run(ctx, t, p, blocks(in)))
		}
	},
	"AllToAll of streams": func(name string) meaning {
		p := skeletons.AllToAll(name,
			func(_ context.Context, block []int, _, n int) ([]ints, error) {
				return streams.Route(streams.Of(block...), n, func(item int) int { return item % n }), nil
			},
			func(ctx context.Context, _ []int, _ int, received []ints) ([]int, error) {
				return streams.Collect(ctx, eden.Merge(received...))
			})
		return func(ctx context.Context, t *testing.T, in []int) {
			want := make([][]int, len(blocks(in)))
			for _, n := range sorted(in) {
				want[n%len(want)] = append(want[n%len(want)], n)
			}
			equal(t, want, each(run(ctx, t, p, blocks(in)), sorted))
		}
	},
	"AllGather": func(name string) meaning {
		p := skeletons.AllGather(name, eden.Pure(same[[]int]), func(_ context.Context, own []int, self int, all [][]int) ([]int, error) {
			clear(all[self]) // a node's copy is its own
			return slices.Concat(slices.Concat(all[:self]...), own, slices.Concat(all[self+1:]...)), nil
		})
		return func(ctx context.Context, t *testing.T, in []int) {
			equal(t, slices.Repeat([][]int{in}, len(blocks(in))), run(ctx, t, p, blocks(in)))
		}
	},
	"AllReduce": func(name string) meaning {
		p := skeletons.AllReduce(name, eden.Pure(same[[]int]), func(a, b []int) []int { return append(a, b...) },
			func(_ context.Context, own, total []int) ([]int, error) { return append(total, own...), nil })
		return func(ctx context.Context, t *testing.T, in []int) {
			equal(t, each(blocks(in), func(own []int) []int { return slices.Concat(in, own) }), run(ctx, t, p, blocks(in)))
		}
	},
	"Iterate": func(name string) meaning {
		// Both functions update in place what they may.
		step := func(_ context.Context, part, state []int) ([]int, error) {
			for i := range part {
				part[i] = 3*part[i] + state[1]
			}
			return one(sum(part)), nil
		}
		next := func(_ context.Context, state []int, results [][]int) ([]int, bool, error) {
			for _, n := range slices.Concat(results...) {
				state[1] = 31*state[1] + n
			}
			state[0]--
			return state, state[0] == 0, nil
		}
		p := skeletons.Iterate(name, step, next)
		return func(ctx context.Context, t *testing.T, in []int) {
			state := []int{1 + sum(in)%9, 1}
			got := run(ctx, t, p, skeletons.Iteration[[]int, []int]{Parts: blocks(in), State: state})
			for done := false; !done; {
				state, done, _ = next(ctx, state, each(blocks(in), func(part []int) []int {
					result, _ := step(ctx, part, state)
					return result
				}))
			}
			equal(t, state, got)
		}
	},
}

// mapped makes a pipeline's stage of a function on elements.
func mapped[A, B any](f func(context.Context, A) (B, error)) func(context.Context, streams.Stream[A]) (streams.Stream[B], error) {
	return eden.Pure(func(in streams.Stream[A]) streams.Stream[B] { return streams.Map(in, f) })
}

// dealt is a workpool built on Deal.
func dealt[A, B any](name string, f func(context.Context, A) (B, error), n int) eden.Process[streams.Stream[A], streams.Stream[B]] {
	workers := skeletons.ParMap(name+"/workers", skeletons.Fuse(eden.Pure(skeletons.Hand[A].Tasks), mapped(f)))
	return eden.NewProcess(name, func(ctx context.Context, tasks streams.Stream[A]) (streams.Stream[B], error) {
		results, err := workers.Run(ctx, skeletons.Deal(ctx, tasks, n))
		return eden.Merge(results...), err
	})
}

func transposer(name string) eden.Process[[][]int, [][]int] {
	return skeletons.AllToAll(name,
		func(_ context.Context, block []int, self, n int) ([][]int, error) {
			return each(streams.SplitIntoN(block, n), func(piece []int) []int { return append(piece, self) }), nil
		},
		func(_ context.Context, _ []int, self int, pieces [][]int) ([]int, error) {
			return append(slices.Concat(pieces...), self), nil
		})
}

func transposed(blocks [][]int) [][]int {
	out := make([][]int, len(blocks))
	for from, block := range blocks {
		for to, piece := range streams.SplitIntoN(block, len(blocks)) {
			out[to] = slices.Concat(out[to], piece, []int{from})
		}
	}
	for to := range out {
		out[to] = append(out[to], to)
	}
	return out
}
