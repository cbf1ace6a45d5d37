package skeletons_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// leavesByPE solves a tree of the given arity and depth, and counts where its leaves ran.
var leavesByPE = skeletons.DivideAndConquer("leaves",
	eden.Pure(func(tree [2]int) [][2]int {
		arity, depth := tree[0], tree[1]
		return slices.Repeat([][2]int{{arity, depth - 1}}, arity*min(depth, 1))
	}),
	func(ctx context.Context, _ [2]int) (map[int]int, error) { return map[int]int{eden.SelfPE(ctx): 1}, nil },
	func(_ context.Context, _ [2]int, parts []map[int]int) (map[int]int, error) {
		for _, part := range parts[1:] {
			addInto(parts[0], part)
		}
		return parts[0], nil
	})

func TestDivideAndConquerPlacesItsTreeEvenly(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for tree, leaves := range map[[2]int]int{{2, 10}: 1024, {3, 6}: 729, {7, 3}: 343, {1000, 1}: 1000} {
			counts := run(ctx, t, leavesByPE, tree)
			for _, pe := range eden.PEs(ctx) {
				if share := float64(counts[pe]*eden.NumPE(ctx)) / float64(leaves); share < 0.9 || share > 1.1 {
					t.Errorf("arity %d: the leaves on each PE are %v", tree[0], counts)
				}
			}
		}
	}, rtstest.On(rtstest.Embedded), rtstest.PEs(1, 2, 3, 5, 8))
}

func TestSixtyFourNodesExchangeOnTwoPEs(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		in := streams.SplitIntoN(collect(ctx, t, streams.Range(0, 64*64)), 64)
		equal(t, transposed(in), run(ctx, t, wideTransposer, in))
	}, rtstest.PEs(2))
}

var wideTransposer = transposer("wide")

// footprint is what the OS process holds.
type footprint struct{ heap, goroutines int }

func measure() footprint {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return footprint{int(stats.HeapAlloc), runtime.NumGoroutine()}
}

type longRun struct {
	round       int
	early, late footprint
	Ballast     [512]byte // fills the channels' buffers early on
}

var tenThousandRounds = skeletons.Iterate("long", func(_ context.Context, _ int, r longRun) (longRun, error) { return r, nil },
	func(_ context.Context, r longRun, _ []longRun) (longRun, bool, error) {
		switch r.round++; r.round {
		case 1000:
			r.early = measure()
		case 10_000:
			r.late = measure()
		}
		return r, r.round < 10_000, nil
	})

func TestTenThousandRoundsStayFlat(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		r := run(ctx, t, tenThousandRounds, skeletons.Iteration[int, longRun]{Parts: make([]int, 2)})
		if r.late.heap > r.early.heap+512<<10 || r.late.goroutines > r.early.goroutines+10 {
			t.Errorf("from %+v in round 1,000 to %+v in the last", r.early, r.late)
		}
	}, rtstest.On(rtstest.Embedded))
}

var (
	tooFewMessages = skeletons.AllToAll("misuse/alltoall", func(context.Context, int, int, int) ([]int, error) { return []int{1}, nil },
		func(context.Context, int, int, []int) (int, error) { return 0, nil })
	sharedStream = skeletons.AllGather("misuse/allgather", eden.Pure(func(n int) ints { return streams.Range(0, n) }),
		func(ctx context.Context, _, _ int, all []ints) ([]int, error) {
			return streams.Collect(ctx, streams.Concat(all...))
		})
	idleTorus   = skeletons.Torus("misuse/torus", func(context.Context, int, *skeletons.Link[int], *skeletons.Link[int]) (int, error) { return 0, nil })
	wideStencil = skeletons.Stencil("misuse/stencil", 2, func(context.Context, int, []int) (int, bool, error) { return 0, true, nil }, skeletons.Periodic())
	lateSender  = skeletons.Ring("misuse/ring", func(_ context.Context, _ int, ring *skeletons.Link[int]) (ints, error) {
		return streams.New(func(context.Context, func(int) bool) error { return ring.Send(1) }), nil
	})
)

func failure[T any](_ T, err error) error { return err }

func TestMisuse(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for reason, err := range map[string]error{
			"scatter made 1 messages for 2 nodes": failure(tooFewMessages.Run(ctx, []int{1, 2})),
			"already":                             failure(sharedStream.Run(ctx, []int{1, 2})),
			"row 0 has 2 cells and row 1 has 1":   failure(idleTorus.Run(ctx, [][]int{{1, 2}, {3}})),
			"at least that many cells, not 1":     failure(wideStencil.Run(ctx, skeletons.Grid[int]{Cells: []int{1}, Rounds: 1})),
			"after its node returned":             failure(streams.Collect(ctx, run(ctx, t, lateSender, []int{1})[0])),
			"no PE open":                          failure(leavesByPE.Run(eden.Within(ctx), [2]int{2, 2})),
		} {
			if err == nil || !strings.Contains(err.Error(), reason) {
				t.Errorf("want an error that says %q, got %v", reason, err)
			}
		}
	}, rtstest.On(rtstest.Embedded))
	for reason, define := range map[string]func(){
		"Workers: -1 is negative":  func() { skeletons.Workers(-1) },
		"Prefetch: -1 is negative": func() { skeletons.Prefetch(-1) },
		"Stencil: -1 is negative":  func() { skeletons.Stencil[int]("misuse/radius", -1, nil) },
		"there are no stages":      func() { skeletons.Pipeline("misuse/pipeline", skeletons.Stages[int, int]{}) },
		"Deal: 0 hands":            func() { skeletons.Deal(t.Context(), ints{}, 0) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, reason) {
					t.Errorf("want a panic that says %q, got %s", reason, got)
				}
			}()
			define()
		}()
	}
}
