package skeletons_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// simulate runs body on four PEs and a fake clock. There a task that sleeps costs
// exactly that long, and nothing else takes any time.
func simulate(t *testing.T, body func(context.Context, *testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		pes, err := rts.Start(t.Context(), rts.Config{PEs: 4})
		if err != nil {
			t.Fatal(err)
		}
		defer pes.Close()
		begun.Store(0)
		body(pes.Context(t.Context()), t)
	})
}

// begun counts the naps of a simulation.
var begun atomic.Int64

// A nap's cost is in microseconds.
const µs, ms, second = 1, 1000, 1_000_000

func nap(cost int) int {
	begun.Add(1)
	time.Sleep(time.Duration(cost) * time.Microsecond)
	return cost
}

var (
	farmOfNaps  = skeletons.Farm("naps/farm", eden.Pure(nap))
	poolsOfNaps = map[string]mapping{
		"in order":    skeletons.Workpool("naps/ordered", eden.Pure(nap)),
		"as finished": skeletons.Workpool("naps/finished", eden.Pure(nap), skeletons.AsFinished()),
		"Deal":        dealt("naps/dealt", eden.Pure(nap), 4),
	}
	treeOfNaps = skeletons.GrowingWorkpool("naps/tree", func(_ context.Context, depth int, add func(int)) (int, error) {
		if depth > 0 {
			add(depth - 1)
			add(depth - 1)
		}
		return nap(ms), nil
	})
	largeResults = skeletons.Workpool("naps/large", eden.Pure(func(cost int) []int {
		nap(cost)
		return make([]int, 1<<17)
	}))
)

// efficiency is the share of four workers' time that goes into naps.
func efficiency(ctx context.Context, t *testing.T, p mapping, tasks ...int) float64 {
	t.Helper()
	start := time.Now()
	work := sum(collect(ctx, t, run(ctx, t, p, streams.Of(tasks...))))
	return float64(work) / float64(4*time.Since(start).Microseconds())
}

func times(n int, costs ...int) []int { return slices.Repeat(costs, n) }

func TestAWorkpoolKeepsItsWorkersBusy(t *testing.T) {
	loads := map[string][]int{
		"one long task each":      times(4, second),
		"long":                    times(40, second),
		"tiny":                    times(20_000, 20*µs),
		"every fourth is long":    times(40, second, ms, ms, ms),
		"one as long as the rest": slices.Concat(times(1, 10*second), times(30, second)),
		"long after tiny":         slices.Concat(times(10_000, µs), times(60, second)),
	}
	for load, costs := range loads {
		for name, p := range poolsOfNaps {
			simulate(t, func(ctx context.Context, t *testing.T) {
				if got := efficiency(ctx, t, p, costs...); got < 0.9 {
					t.Errorf("%s, %s: the workers are busy for %.2f of the time", load, name, got)
				}
			})
		}
	}
	simulate(t, func(ctx context.Context, t *testing.T) {
		if got := efficiency(ctx, t, farmOfNaps, loads["every fourth is long"]...); got > 0.3 {
			t.Errorf("a farm gives all the long tasks to one worker, yet its workers are busy for %.2f of the time", got)
		}
		if got := efficiency(ctx, t, treeOfNaps, 11); got < 0.9 {
			t.Errorf("on a tree that grows from one task, the workers are busy for %.2f of the time", got)
		}
	})
}

func TestTinyTasksShareTheirMessages(t *testing.T) {
	simulate(t, func(ctx context.Context, t *testing.T) {
		perTask := func(n int, cost int) int64 {
			return traffic(ctx, t, func() { efficiency(ctx, t, poolsOfNaps["in order"], times(n, cost)...) }).caller / int64(n)
		}
		if tiny, long := perTask(20_000, µs), perTask(200, second); tiny > long/4 {
			t.Errorf("a tiny task costs %d bytes, and one that travels alone %d", tiny, long)
		}
	})
}

func TestTheReorderBufferIsBounded(t *testing.T) {
	simulate(t, func(ctx context.Context, t *testing.T) {
		results := run(ctx, t, largeResults, streams.Of(slices.Concat(times(1, 1000*second), times(150, 0))...))
		time.Sleep(time.Minute)
		if n := begun.Load(); n < 32 || n > 80 {
			t.Errorf("%d results of 1 MiB wait for the first", n-1)
		}
		if n, err := streams.Fold(ctx, results, func(n int, _ []int) int { return n + 1 }, 0); n != 151 {
			t.Errorf("%d results, and then %v", n, err)
		}
	})
}

var pipelineOfNaps = skeletons.Pipeline("naps/pipeline", skeletons.Then(skeletons.Stage(mapped(eden.Pure(nap))), mapped(eden.Pure(nap))))

func TestAStalledReaderStallsAnEndlessInput(t *testing.T) {
	for name, p := range map[string]mapping{"Farm": farmOfNaps, "Workpool": poolsOfNaps["in order"], "Deal": poolsOfNaps["Deal"], "Pipeline": pipelineOfNaps} {
		simulate(t, func(ctx context.Context, t *testing.T) {
			const endless = 1 << 22 // far beyond any window
			results := run(ctx, t, p, streams.Map(streams.Range(0, endless), eden.Pure(func(int) int { return 0 })))
			defer results.Close()
			time.Sleep(time.Second)
			if n := begun.Load(); n == 0 || n > endless/8 {
				t.Errorf("%s ran %d tasks ahead of its reader", name, n)
			}
		})
	}
}

func TestAPipelinesStagesOverlap(t *testing.T) {
	simulate(t, func(ctx context.Context, t *testing.T) {
		start := time.Now()
		collect(ctx, t, run(ctx, t, pipelineOfNaps, streams.Of(times(20, second)...)))
		if took := time.Since(start); took > 22*time.Second {
			t.Errorf("20 tasks of a second pass two stages in %v", took)
		}
	})
}

var overtaking = skeletons.Workpool("overtaking", obey, skeletons.AsFinished())

func TestResultsOvertakeABlockedTask(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		tasks := append(newWitness(t).chores(block, 1), make([]chore, 500)...)
		if got := collect(ctx, t, streams.Take(run(ctx, t, overtaking, streamOf(tasks)), 500)); len(got) != 500 {
			t.Errorf("%d results", len(got))
		}
	}, rtstest.Windows(0, 1))
}
