package skeletons_test

import (
	"context"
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

func inflate(n int) []byte { return make([]byte, n) }

func length(data []byte) int { return len(data) }

func runOn[A, B any](p eden.Process[A, B], in A) func(context.Context, *testing.T) {
	return func(ctx context.Context, t *testing.T) { run(ctx, t, p, in) }
}

// In each of these, a payload is made on one PE and used on another.
var exchanges = map[string]func(context.Context, *testing.T){
	"Pipeline of values": runOn(skeletons.Pipeline("direct/values", skeletons.Then(skeletons.Stage(eden.Pure(inflate)), eden.Pure(length))), payload),
	"Pipeline of streams": runOn(skeletons.Pipeline("direct/streams", skeletons.Then(
		skeletons.Stage(eden.Pure(func(n int) streams.Stream[byte] { return streams.Of(inflate(n)...) })),
		skeletons.Fuse(streams.Collect[byte], eden.Pure(length)))), payload),
	"Ring": runOn(skeletons.Ring("direct/ring", func(_ context.Context, n int, ring *skeletons.Link[[]byte]) (int, error) {
		data, err := ring.Shift(inflate(n))
		return len(data), err
	}), []int{payload, payload}),
	"Torus": runOn(skeletons.Torus("direct/torus", func(_ context.Context, n int, _, column *skeletons.Link[[]byte]) (int, error) {
		data, err := column.Shift(inflate(n))
		return len(data), err
	}), [][]int{{payload}, {payload}}),
	"AllToAll": runOn(skeletons.AllToAll("direct/alltoall",
		func(_ context.Context, size, _, n int) ([][]byte, error) {
			return slices.Repeat([][]byte{inflate(size)}, n), nil
		},
		func(_ context.Context, _, _ int, all [][]byte) (int, error) { return len(all), nil }), []int{payload, payload}),
	"AllReduce": runOn(skeletons.AllReduce("direct/allreduce", eden.Pure(inflate), func(a, _ []byte) []byte { return a },
		func(_ context.Context, _ int, total []byte) (int, error) { return len(total), nil }), []int{payload, payload}),
	// The cells swell in the first round, and shrink in the second.
	"Stencil": runOn(skeletons.Stencil("direct/stencil", 1, func(_ context.Context, _ int, around [][]byte) ([]byte, bool, error) {
		return inflate(payload - len(around[0])), false, nil
	}, skeletons.Periodic()), skeletons.Grid[[]byte]{Cells: make([][]byte, 2), Rounds: 2}),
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
	func(_ context.Context, part []byte, _ int) (int, error) { return len(part), nil },
	func(_ context.Context, left int, _ []int) (int, bool, error) { return left - 1, left > 1, nil })

func TestIterateSendsItsDataOnce(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		rounds := runOn(countdown, skeletons.Iteration[[]byte, int]{Parts: [][]byte{inflate(payload), inflate(payload)}, State: 100})
		if v := traffic(ctx, t, func() { rounds(eden.Within(ctx, 1, 2), t) }); v.caller < 2*payload || v.caller > 2*payload+payload/8 {
			t.Errorf("100 rounds over %d bytes moved %d", 2*payload, v.caller)
		}
	})
}
