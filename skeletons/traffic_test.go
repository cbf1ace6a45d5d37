package skeletons_test

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// A volume is the bytes that went to or from PE 0, and between the others.
type volume struct{ caller, direct int64 }

func traffic(ctx context.Context, t *testing.T, during func()) (v volume) {
	t.Helper()
	before, err := rts.Traffic(ctx)
	if err != nil {
		t.Fatal(err)
	}
	during()
	after, err := rts.Traffic(ctx)
	if err != nil {
		t.Fatal(err)
	}
	for link, bytes := range after {
		if link.From == 0 || link.To == 0 {
			v.caller += bytes - before[link]
		} else {
			v.direct += bytes - before[link]
		}
	}
	return v
}

const payload = 1 << 20

// inflate returns n bytes of numbers.
func inflate(n int) []int { return slices.Repeat(one(math.MaxInt), n/(bits.UintSize/8)) }

func length(data []int) int { return len(data) }

func swell([]int) []int { return inflate(payload) }

func shift(ring *link) ([]int, error) {
	_, err := ring.Shift(inflate(payload))
	return nil, err
}

func runOn[A, B any](p eden.Process[A, B], in A) func(context.Context, *testing.T) {
	return func(ctx context.Context, t *testing.T) { run(ctx, t, p, in) }
}

// In each of these, a payload is made on one PE and used on another.
var exchanges = map[string]func(context.Context, *testing.T){
	"Pipeline of values": runOn(skeletons.Pipeline("direct/values", skeletons.Then(skeletons.Stage(eden.Pure(inflate)), eden.Pure(length))), payload),
	"Pipeline of streams": runOn(skeletons.Pipeline("direct/streams", skeletons.Then(
		skeletons.Stage(eden.Pure(func(n int) ints { return streamOf(inflate(n)) })),
		skeletons.Fuse(streams.Collect[int], eden.Pure(length)))), payload),
	"Ring":  runOn(skeletons.Ring("direct/ring", func(_ context.Context, _ []int, ring *link) ([]int, error) { return shift(ring) }), make([][]int, 2)),
	"Torus": runOn(skeletons.Torus("direct/torus", func(_ context.Context, _ []int, _, column *link) ([]int, error) { return shift(column) }), [][][]int{{nil}, {nil}}),
	"AllToAll": runOn(skeletons.AllToAll("direct/alltoall", func(_ context.Context, _ []int, _, n int) ([][]int, error) {
		return each(make([][]int, n), swell), nil
	}, ignoreAll), make([][]int, 2)),
	"AllReduce": runOn(skeletons.AllReduce("direct/allreduce", eden.Pure(swell), addInto,
		func(context.Context, []int, []int) ([]int, error) { return nil, nil }), make([][]int, 2)),
	// The cells swell in the first round, and shrink in the second.
	"Stencil": runOn(skeletons.Stencil("direct/stencil", 1, func(_ context.Context, _ int, around [][]float64) ([]float64, bool, error) {
		return slices.Repeat([]float64{math.Pi}, payload/8-len(around[0])), false, nil
	}, skeletons.Periodic()), skeletons.Grid[[]float64]{Cells: make([][]float64, 2), Rounds: 2}),
}

func TestTheCallerRelaysNoMessage(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for name, exchange := range exchanges {
			if v := traffic(ctx, t, func() { exchange(eden.Within(ctx, 1, 2), t) }); v.caller > payload/16 || v.direct < payload {
				t.Errorf("%s: %d bytes passed through PE 0, and %d went direct", name, v.caller, v.direct)
			}
		}
	})
}

var countdown = skeletons.Iterate("countdown",
	func(_ context.Context, part, _ []int) ([]int, error) { return one(len(part)), nil },
	func(_ context.Context, left []int, _ [][]int) ([]int, bool, error) {
		return one(left[0] - 1), left[0] == 1, nil
	})

func TestIterateSendsItsDataOnce(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		rounds := runOn(countdown, skeletons.Iteration[[]int, []int]{Parts: [][]int{inflate(payload), inflate(payload)}, State: one(100)})
		if v := traffic(ctx, t, func() { rounds(eden.Within(ctx, 1, 2), t) }); v.caller < 2*payload || v.caller > 2*payload+payload/2 {
			t.Errorf("100 rounds over %d bytes moved %d", 2*payload, v.caller)
		}
	})
}
