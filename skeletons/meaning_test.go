package skeletons_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// A meaning compares a skeleton with a sequential program, on one input.
type meaning func(ctx context.Context, t *testing.T, in []int)

// tunable are the skeletons that take options, and any amount of input.
var tunable = map[string]func(name string, options ...skeletons.Option) meaning{
	"Farm": func(name string, options ...skeletons.Option) meaning {
		return mapsInOrder(skeletons.Farm(name, eden.Pure(square), options...))
	},
	"Workpool": func(name string, options ...skeletons.Option) meaning {
		return mapsInOrder(skeletons.Workpool(name, eden.Pure(square), options...))
	},
	"Workpool as finished": func(name string, options ...skeletons.Option) meaning {
		p := skeletons.Workpool(name, eden.Pure(square), append(options, skeletons.AsFinished())...)
		return func(ctx context.Context, t *testing.T, in []int) {
			equal(t, sorted(each(in, square)), sorted(collect(ctx, t, run(ctx, t, p, streams.Of(in...)))))
		}
	},
	"GrowingWorkpool": func(name string, options ...skeletons.Option) meaning {
		p := skeletons.GrowingWorkpool(name, func(_ context.Context, n int, add func(int)) (int, error) {
			for _, child := range children(n) {
				add(child)
			}
			return n, nil
		}, options...)
		return func(ctx context.Context, t *testing.T, in []int) {
			all := slices.Clone(in)
			for i := 0; i < len(all); i++ {
				all = append(all, children(all[i])...)
			}
			equal(t, sorted(all), sorted(collect(ctx, t, run(ctx, t, p, streams.Of(in...)))))
		}
	},
	"MapFold into a map": func(name string, options ...skeletons.Option) meaning {
		p := skeletons.MapFold(name, eden.Pure(func(n int) map[int]int { return map[int]int{n % 10: n} }), addInto, map[int]int{}, options...)
		return func(ctx context.Context, t *testing.T, in []int) {
			want := map[int]int{}
			for _, n := range in {
				want[n%10] += n
			}
			equal(t, want, run(ctx, t, p, streams.Of(in...)))
		}
	},
	"MapFold noncommutative": func(name string, options ...skeletons.Option) meaning {
		appendTo := func(a, b []int) []int { return append(a, b...) }
		p := skeletons.MapFold(name, eden.Pure(func(n int) []int { return []int{square(n)} }), appendTo, make([]int, 0, 64),
			append(options, skeletons.Noncommutative())...)
		return func(ctx context.Context, t *testing.T, in []int) {
			equal(t, each(in, square), run(ctx, t, p, streams.Of(in...)))
		}
	},
	"Reduce": func(name string, options ...skeletons.Option) meaning {
		p := skeletons.Reduce(name, add, 0, options...)
		return func(ctx context.Context, t *testing.T, in []int) {
			equal(t, sum(in), run(ctx, t, p, streams.Of(in...)))
		}
	},
	"Reduce noncommutative": func(name string, options ...skeletons.Option) meaning {
		p := skeletons.Reduce(name, func(a, b string) string { return a + b }, "", append(options, skeletons.Noncommutative())...)
		return func(ctx context.Context, t *testing.T, in []int) {
			digits := each(in, func(n int) string { return strconv.Itoa(n % 10) })
			equal(t, strings.Join(digits, ""), run(ctx, t, p, streams.Of(digits...)))
		}
	},
	"Scan": func(name string, options ...skeletons.Option) meaning {
		compose := func(f, g [2]int) [2]int { return [2]int{g[0] * f[0], g[0]*f[1] + g[1]} } // of x → ax + b
		p := skeletons.Scan(name, compose, options...)
		return func(ctx context.Context, t *testing.T, in []int) {
			lines := each(in, func(n int) [2]int { return [2]int{n | 1, n} })
			got := run(ctx, t, p, lines)
			for i := 1; i < len(lines); i++ {
				lines[i] = compose(lines[i-1], lines[i])
			}
			equal(t, lines, got)
		}
	},
	"DivideAndConquer": func(name string, options ...skeletons.Option) meaning {
		// The data decides the tree: a problem has from one to five parts, of which some may be empty.
		divide := func(in []int) [][]int {
			switch {
			case len(in) < 2:
				return nil
			case in[0]%5 == 0:
				return [][]int{in[1:]}
			}
			return streams.SplitIntoN(in, 1+in[0]%5)
		}
		solve := func(in []int) string { return fmt.Sprint(in) }
		combine := func(in []int, parts []string) string { return fmt.Sprint(len(in), parts) }
		var sequential func([]int) string
		sequential = func(in []int) string {
			if parts := divide(in); parts != nil {
				return combine(in, each(parts, sequential))
			}
			return solve(in)
		}
		p := skeletons.DivideAndConquer(name, eden.Pure(divide), eden.Pure(solve),
			func(_ context.Context, in []int, parts []string) (string, error) { return combine(in, parts), nil }, options...)
		return func(ctx context.Context, t *testing.T, in []int) { equal(t, sequential(in), run(ctx, t, p, in)) }
	},
	"Stencil of radius 0": stencilMeaning(0, false),
	"Stencil of radius 1": stencilMeaning(1, false),
	"Stencil of radius 3": stencilMeaning(3, false),
	"Stencil periodic":    stencilMeaning(2, true),
}

func mapsInOrder(p mapping) meaning {
	return func(ctx context.Context, t *testing.T, in []int) {
		equal(t, each(in, square), collect(ctx, t, run(ctx, t, p, streams.Of(in...))))
	}
}

// stencilMeaning's cells settle at different times, and a neighbour can wake them again.
func stencilMeaning(radius int, periodic bool) func(string, ...skeletons.Option) meaning {
	update := func(_ context.Context, at int, around []int) (int, bool, error) {
		next := (2*around[0]+around[radius]+around[2*radius])/8 + at%3
		return next, next == around[radius], nil
	}
	return func(name string, options ...skeletons.Option) meaning {
		if periodic {
			options = append(options, skeletons.Periodic())
		}
		p := skeletons.Stencil(name, radius, update, options...)
		return func(ctx context.Context, t *testing.T, in []int) {
			if periodic && len(in) == 1 {
				return // refused: see TestMisuse
			}
			for _, limit := range []int{0, 3, 40} {
				want := skeletons.Grid[int]{Cells: in}
				for settled := false; !settled && want.Rounds < limit; want.Rounds++ {
					old, around := want.Cells, make([]int, 2*radius+1)
					want.Cells, settled = slices.Clone(old), true
					for at := range old {
						if periodic || radius <= at && at < len(old)-radius {
							for i := range around {
								around[i] = old[(at-radius+i+len(old))%len(old)]
							}
							next, calm, _ := update(ctx, at, around)
							want.Cells[at], settled = next, settled && calm
						}
					}
				}
				equal(t, want, run(ctx, t, p, skeletons.Grid[int]{Cells: in, Rounds: limit}))
			}
		}
	}
}

func children(n int) []int {
	if n < 100 {
		return nil
	}
	return []int{n / 3, n / 5}
}

func addInto(a, b map[int]int) map[int]int {
	for key, n := range b {
		a[key] += n
	}
	return a
}

func sorted(in []int) []int { return slices.Sorted(slices.Values(in)) }

func sum(in []int) (total int) {
	for _, n := range in {
		total += n
	}
	return total
}

type namedMeaning struct {
	name  string
	check meaning
}

var meanings = func() (all []namedMeaning) {
	for name, define := range tunable {
		all = append(all, namedMeaning{name, define("meaning/" + name)},
			namedMeaning{name + ", 5 workers", define("meaning/5/"+name, skeletons.Workers(5), skeletons.Prefetch(3))})
	}
	for name, define := range fixed {
		all = append(all, namedMeaning{name, define("meaning/" + name)})
	}
	slices.SortFunc(all, func(a, b namedMeaning) int { return strings.Compare(a.name, b.name) })
	return all
}()

// The sizes include 0, 1 and n-1 items for each number n of workers.
func TestSkeletonsMeanTheSequentialProgram(t *testing.T) {
	upTo := func(large int) func(context.Context, *testing.T) {
		return func(ctx context.Context, t *testing.T) {
			for _, m := range meanings {
				t.Run(m.name, func(t *testing.T) {
					ctx, cancel := context.WithTimeout(ctx, patience)
					defer cancel()
					r := rand.New(rand.NewPCG(uint64(large), uint64(eden.NumPE(ctx))))
					for _, size := range []int{0, 1, 2, 4, 5 + r.IntN(30), large} {
						if m.check(ctx, t, randomInts(r, size)); t.Failed() {
							t.Fatalf("with %d items", size)
						}
					}
					rtstest.Settle(ctx, t)
				})
			}
		}
	}
	rtstest.Run(t, upTo(15_000))
	rtstest.Run(t, upTo(200), rtstest.Windows(1))
	rtstest.Run(t, upTo(300), rtstest.On(rtstest.Embedded), rtstest.PEs(1, 2, 8), rtstest.Windows(0, 1))
}
