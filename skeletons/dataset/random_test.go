package dataset_test

import (
	"cmp"
	"context"
	"flag"
	"hash/crc32"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/internal/testing/checkpoint"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons/dataset"
	"github.com/goeden/goeden/skeletons/mapreduce"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"

	gocmp "github.com/google/go-cmp/cmp"
)

// A recipe is a random plan. All its sets have one type, so any operator can follow any other.
type recipe struct {
	seed   uint64
	scale  int // of the inputs
	point  checkpoint.Point
	folder string // for a copy of one set, if not empty
	steady bool   // its functions draw no random numbers
}

type (
	row  = dataset.Pair[int, int]
	rows = dataset.Keyed[int, int]
)

func mix(a, b int) int { return int(uint32((a*31+b)*2654435761) >> 8) }

func add(a, b int) int { return a + b }

func byRow(a, b row) int { return cmp.Or(a.Key-b.Key, a.Value-b.Value) }

// A cook builds the plan of a recipe.
type cook struct {
	recipe
	*rand.Rand
	plan  *dataset.Plan
	sets  []rows
	loops int
	steps int
}

var randomJob = dataset.NewJob("random", func(p *dataset.Plan, r recipe) rows {
	c := &cook{recipe: r, Rand: rand.New(rand.NewPCG(r.seed, 0)), plan: p}
	c.sets = []rows{c.input(), c.input()}
	for i := range 2 + c.IntN(5) {
		dataset.Label(p, i)
		c.sets = append(c.sets, c.watched(c.step()))
	}
	if r.folder != "" {
		dataset.Write(c.sets[2], files.NewFolder(r.folder), files.WriteJSONLines)
	}
	return dataset.Sort(dataset.Union(c.sets[len(c.sets)-1], c.pick(), c.watched(dataset.Of(p, row{}))), byRow)
})

// input is empty, tiny, even or skewed.
func (c *cook) input() rows {
	n := []int{0, 3, c.scale, c.scale, c.scale}[c.IntN(5)]
	keys, salt, skewed := 1+c.IntN(c.scale), c.IntN(1000), c.IntN(3) == 0
	return dataset.Key(dataset.From(c.plan, streams.Range(0, n)), func(i int) (int, int) {
		if skewed && i%4 > 0 {
			return 7, i
		}
		return mix(i, salt) % keys, i
	})
}

// pick favours the latest sets.
func (c *cook) pick() rows { return c.sets[max(c.IntN(len(c.sets)), c.IntN(len(c.sets)))] }

// watched has the tasks that make a set stop at the recipe's point, now and then.
func (c *cook) watched(s rows) rows {
	c.steps++
	step, seen := c.steps, 0
	return dataset.TryFilter(s, func(ctx context.Context, _ row) (bool, error) {
		if seen++; seen%(c.scale/4) != 1 {
			return true, nil
		}
		return true, c.point.Visit(ctx, "step", step)
	})
}

// few bounds the values of each key, and so the size of a join.
func few(s rows) rows {
	return dataset.GroupSorted(s, cmp.Compare, func(_ context.Context, key int, values iter.Seq[int], emit func(row)) error {
		n := 0
		for value := range values {
			if n++; n > 2 {
				break
			}
			emit(row{Key: key, Value: value})
		}
		return nil
	})
}

func (c *cook) step() rows {
	s, other, salt := c.pick(), c.pick(), 1+c.IntN(1000)
	switch c.IntN(19) {
	case 0:
		return dataset.Key(s, func(r row) (int, int) { return mix(r.Key, r.Value) % salt, r.Value })
	case 1:
		return dataset.Filter(s, func(r row) bool { return mix(r.Value, salt)%3 > 0 })
	case 2:
		return dataset.FlatMap(s, func(r row, emit func(row)) {
			for i := range mix(r.Value, salt) % 3 {
				emit(row{Key: r.Key + i, Value: r.Value})
			}
		})
	case 3:
		return dataset.Union(s, other)
	case 4:
		return dataset.Fold(s, add)
	case 5:
		lists := dataset.Combine(s, func(list []int, v int) []int { return append(list, v) }, func(a, b []int) []int { return append(a, b...) })
		return dataset.MapValues(lists, func(_ int, list []int) int { return len(list) + slices.Max(list) })
	case 6:
		return dataset.Distinct(dataset.MapValues(s, func(_, v int) int { return v % 5 }))
	case 7:
		return few(s)
	case 8:
		return dataset.MapValues(dataset.Join(s, few(other)), func(_ int, b dataset.Both[int, int]) int { return mix(b.Left, b.Right) })
	case 9:
		return dataset.MapValues(dataset.LeftJoin(dataset.Fold(s, add), other), func(_ int, b dataset.Both[int, dataset.Maybe[int]]) int { return mix(b.Left, or(b.Right)) })
	case 10:
		joined := dataset.FullJoin(s, dataset.Fold(other, add))
		return dataset.MapValues(joined, func(_ int, b dataset.Both[dataset.Maybe[int], dataset.Maybe[int]]) int {
			return mix(or(b.Left), or(b.Right))
		})
	case 11:
		return dataset.AntiJoin(s, other)
	case 12:
		return dataset.CoGroup(s, other, func(_ context.Context, key int, left, right iter.Seq[int], emit func(row)) error {
			emit(row{Key: key, Value: mix(sum(left)+sum(right), sum(left))})
			return nil
		})
	case 13:
		return dataset.Top(s, salt, byRow)
	case 14:
		n, total := dataset.Count(other), dataset.Reduce(dataset.Values(other), add, -1)
		return dataset.MapValues(s, func(_, v int) int { return mix(v+n.Get(), total.Get()) })
	case 15:
		return dataset.MapReduce(s, mapreduce.Folded(func(_ context.Context, r row, emit func(int, int)) error {
			emit(r.Key%salt, r.Value)
			return nil
		}, add).PartitionBy(func(key, n int) int { return key % n }))
	case 16:
		return dataset.MapPartitions(dataset.Sort(s, byRow), func(_ int, in streams.Stream[row]) streams.Stream[row] {
			return streams.Filter(in, func(r row) bool { return r.Value%2 == 0 })
		})
	case 17:
		if c.steady {
			return s
		}
		return shuffledAndRestored(s)
	}
	return c.loop(s, other)
}

// shuffledAndRestored is the identity, by way of random keys and a random split. A record
// is lost or doubled if two versions of a task meet.
func shuffledAndRestored(s rows) rows {
	salted := dataset.Key(s, func(r row) (int, row) { return rand.IntN(64), r })
	shuffled := dataset.Group(salted, func(_ context.Context, _ int, values iter.Seq[row], emit func(dataset.Pair[bool, row])) error {
		for r := range values {
			emit(dataset.Pair[bool, row]{Key: rand.IntN(2) == 0, Value: r})
		}
		return nil
	})
	heads := dataset.Filter(shuffled, func(p dataset.Pair[bool, row]) bool { return p.Key })
	tails := dataset.Filter(shuffled, func(p dataset.Pair[bool, row]) bool { return !p.Key })
	return dataset.Values(dataset.Union(heads, tails))
}

func (c *cook) loop(initial, outside rows) rows {
	if c.loops == 2 {
		return initial
	}
	c.loops++
	sets, last := c.sets, c.IntN(12/c.loops/c.loops)
	defer func() { c.sets = sets }()
	return dataset.Loop(initial, 10, func(current rows) (rows, func() bool) {
		c.sets = []rows{outside, current, current}
		round := dataset.Round(c.plan)
		next := dataset.MapValues(dataset.Fold(c.watched(c.step()), add), func(_, v int) int { return mix(v, round.Get()) })
		next = dataset.Filter(next, func(r row) bool { return r.Key < c.scale })
		return next, func() bool { return round.Get() == min(last, 9) }
	})
}

func or(m dataset.Maybe[int]) int {
	if m.OK {
		return m.Value
	}
	return -1
}

func sum(values iter.Seq[int]) (total int) {
	for v := range values {
		total += v
	}
	return total
}

// agrees runs a recipe, and compares it with its twin.
func agrees(ctx context.Context, t *testing.T, r recipe) {
	t.Helper()
	twin := recipe{seed: r.seed, scale: r.scale, steady: r.steady}
	if r.seed%2 == 0 {
		twin.folder, r.folder = outputFolder(t), outputFolder(t)
	}
	want, err := streams.Collect(ctx, randomJob.Sequential(twin))
	if err != nil {
		t.Fatalf("seed %d, sequentially: %v", r.seed, err)
	}
	got, err := results(ctx, randomJob, r)
	if err == nil && r.folder != "" {
		want, got = append(want, written(ctx, t, twin.folder)...), append(got, written(ctx, t, r.folder)...)
	}
	if err != nil || !slices.Equal(want, got) {
		plan, _ := randomJob.Explain(r)
		t.Fatalf("seed %d: error %v, and results (-want +got):\n%.2000s\nof the plan:\n%s", r.seed, err, gocmp.Diff(want, got), plan)
	}
}

// outputFolder returns paths of one length, since a simulated message takes longer for each byte.
func outputFolder(t *testing.T) string {
	parent := t.TempDir()
	return filepath.Join(parent, strings.Repeat("o", max(1, 200-len(parent))))
}

func written(ctx context.Context, t *testing.T, folder string) []row {
	t.Helper()
	all, err := streams.Collect(ctx, streams.Sort(streams.FlatMap(files.JSONLines[row]([]string{folder}), files.Split[row].Records), byRow))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func results[A, T any](ctx context.Context, job dataset.Job[A, T], arg A) ([]T, error) {
	out, err := job.Run(ctx, arg)
	if err != nil {
		return nil, err
	}
	return streams.Collect(ctx, out)
}

// seeds returns n that depend on the name of the test, times the flag -plans.
func seeds(t *testing.T, n int) (all []uint64) {
	first := uint64(crc32.ChecksumIEEE([]byte(t.Name())))
	for i := range uint64(n * *plans) {
		all = append(all, first+i)
	}
	return all
}

var plans = flag.Int("plans", 1, "try this many times as many random plans")

func TestRandomPlansAgreeWithTheirTwins(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for _, seed := range seeds(t, 4) {
			agrees(ctx, t, recipe{seed: seed, scale: 400})
		}
		rtstest.Settle(ctx, t)
	}, rtstest.PEs(1, 3))
}

func TestRandomPlansAgreeInOneMiB(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for _, seed := range seeds(t, 1) {
			agrees(ctx, t, recipe{seed: seed, scale: 20_000})
		}
	}, rtstest.Memory(1<<20))
}

// agreesUnderFaults harms a worker, or adds one, when a task first comes to a step.
func agreesUnderFaults(ctx context.Context, t *testing.T, plans int, harm func(pe int)) {
	var mu sync.Mutex
	harmed := map[int]bool{0: true}
	for i, seed := range seeds(t, plans) {
		struck, r := map[int]bool{}, rand.New(rand.NewPCG(seed, uint64(i)))
		point := checkpoint.Open(t, func(_ context.Context, v checkpoint.Visit) {
			mu.Lock()
			defer mu.Unlock()
			if struck[v.Item] || len(struck) == 3 || len(harmed) > 1 && r.IntN(2) == 0 { // a task that meets four losses is given up
				return
			}
			struck[v.Item] = true
			unharmed := func() []int { return slices.DeleteFunc(eden.PEs(ctx), func(pe int) bool { return harmed[pe] }) }
			if len(unharmed()) < 3 {
				rtstest.Add(ctx, t)
			}
			victim := unharmed()[r.IntN(2)]
			harmed[victim] = true
			harm(victim)
		})
		agrees(ctx, t, recipe{seed: seed, scale: 400, point: point})
	}
	mu.Lock()
	defer mu.Unlock()
	if len(harmed) == 1 {
		t.Error("there was no fault")
	}
}

func TestRandomPlansAgreeWhileWorkersAreKilledAndAdded(t *testing.T) {
	t.Parallel()
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		agreesUnderFaults(ctx, t, 3, func(pe int) { rtstest.Kill(ctx, t, pe) })
	}, rtstest.PEs(4), rtstest.Memory(1<<20))
}
