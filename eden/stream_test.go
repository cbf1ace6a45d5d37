package eden_test

import (
	"bytes"
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

func TestStreamCrossesPEsInOrder(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for _, n := range []int{0, 1, 300} {
			got := collect(ctx, t, call(ctx, t, 2, relay, call(ctx, t, 1, relay, streams.Range(0, n))))
			if !slices.Equal(got, upTo(n)) {
				t.Fatalf("%d elements arrived as %v", n, got)
			}
		}
		says(t, errorOf(streams.Collect(ctx, call(ctx, t, 1, relay, ints{}))), "the Stream is zero")
	}, rtstest.Windows(0, 1))
}

func TestLongStreamOutgrowsItsWindow(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		n := scaled(1 << 20)
		if !slices.Equal(collect(ctx, t, call(ctx, t, 1, relay, streams.Range(0, n))), upTo(n)) {
			t.Fatal("the elements changed on the way")
		}
	})
}

var relayBlocks = eden.NewProcess("relayBlocks", eden.Pure(func(in streams.Stream[[]byte]) streams.Stream[[]byte] { return in }))

func TestLargeSlicesArriveAsCopiesThatStayWhole(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		var sent [][]byte
		for i, size := range []int{16 << 10, 128 << 10, 128 << 10, 1, 128 << 10, 5<<20 + 1, 128 << 10} {
			sent = append(sent, bytes.Repeat([]byte{byte(i + 1)}, size))
		}
		sent = append(sent, sent[1])
		got := collect(ctx, t, call(ctx, t, 1, relayBlocks, streams.Of(sent...)))
		if !slices.EqualFunc(got, sent, bytes.Equal) {
			t.Fatal("the slices changed on the way")
		}
		if got[1][0] = 0; sent[1][0] == 0 || got[len(got)-1][0] == 0 {
			t.Error("a slice that was sent twice is shared")
		}
	})
}

func TestHandlesMove(t *testing.T) {
	pair := eden.NewProcess("pair", eden.Pure(func([2]ints) int { return 0 }))
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		s := streams.Range(0, 5)
		sum := eden.Instantiate(ctx, total, s)
		says(t, errorOf(streams.Collect(ctx, s)), "already read, sent or closed", "Tee")
		says(t, errorOf(total.Run(ctx, s)), `argument of "total"`, "already read, sent or closed")
		equal(t, await(ctx, t, sum), 10)

		s = call(ctx, t, 1, endless, t.Name())
		says(t, errorOf(eden.Instantiate(ctx, pair, [2]ints{s, s}).Await(ctx)), "already read, sent or closed")
		rtstest.Settle(ctx, t)
	})
}

type bundle struct {
	Field  ints
	List   []ints
	ByName map[string]eden.Future[int]
	Nested streams.Stream[ints]
}

var relayBundle = eden.NewProcess("relayBundle", eden.Pure(func(b *bundle) *bundle { return b }))

func TestEachHandleInAValueHasItsOwnChannel(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		b := call(ctx, t, 1, relayBundle, &bundle{
			Field:  naturals(t.Name()),
			List:   []ints{naturals(t.Name()), streams.Of(4, 5)},
			ByName: map[string]eden.Future[int]{"never": eden.Instantiate(ctx, idle, t.Name()), "nine": eden.Instantiate(ctx, square, 3)},
			Nested: streams.Of(naturals(t.Name()), streams.Of(6)),
		})
		nested := collect(ctx, t, b.Nested)
		equal(t, collect(ctx, t, nested[1]), []int{6})
		equal(t, await(ctx, t, b.ByName["nine"]), 9)
		equal(t, collect(ctx, t, b.List[1]), []int{4, 5})
		for _, s := range []ints{nested[0], b.List[0], b.Field} {
			equal(t, collect(ctx, t, streams.Take(s, 3)), []int{0, 1, 2})
		}
		b.ByName["never"].Close()
		rtstest.Settle(ctx, t)
	}, rtstest.Windows(0, 1))
}

type flood struct {
	Gauge string
	Bytes int
}

var (
	// blobs and fountains count the elements that they make.
	blobs = eden.NewProcess("blobs", eden.Pure(func(f flood) streams.Stream[[]byte] {
		return counted(f.Gauge, func() []byte { return make([]byte, f.Bytes) })
	}))
	fountains = eden.NewProcess("fountains", eden.Pure(func(name string) streams.Stream[ints] {
		return counted(name, func() ints { return naturals(name + "/inner") })
	}))
)

func counted[T any](name string, element func() T) streams.Stream[T] {
	return streams.New(func(_ context.Context, yield func(T) bool) error {
		defer gauge(name).Store(0)
		for gauge(name).Add(1); yield(element()); {
			gauge(name).Add(1)
		}
		return nil
	})
}

// stallsAt checks that an unread stream makes exactly so many elements, and stops once it is closed.
func stallsAt[T any](ctx context.Context, t *testing.T, s streams.Stream[T], made int64) {
	t.Helper()
	awaitGauge(ctx, t, 1, t.Name(), made)
	for range 20 {
		equal(t, call(ctx, t, 1, readGauge, t.Name()), made)
	}
	collect(ctx, t, streams.Take(s, 1))
	awaitGauge(ctx, t, 1, t.Name(), 0)
}

// Each count is what the first window admits, and the one element that waits for room.
func TestRunAheadIsUnaskedAndBounded(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		stallsAt(ctx, t, call(ctx, t, 1, blobs, flood{t.Name(), 1}), 4096+1)
		stallsAt(ctx, t, call(ctx, t, 1, blobs, flood{t.Name(), 64 << 10}), 4+1)
		stallsAt(ctx, t, call(ctx, t, 1, blobs, flood{t.Name(), 1 << 20}), 1+1)
		stallsAt(ctx, t, call(ctx, t, 1, fountains, t.Name()), 4+1)
	})
}

var slowBlobs = eden.NewProcess("slowBlobs", eden.Pure(func(name string) streams.Stream[[]byte] {
	return counted(name, func() []byte {
		time.Sleep(time.Millisecond)
		return make([]byte, 64<<10)
	})
}))

func TestAWindowGrowsOnlyToFourMebibytesWithNoDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runtime, err := rts.Start(t.Context(), rts.Config{PEs: 2})
		check(t, err)
		defer runtime.Close()
		ctx := runtime.Context(t.Context())
		next, stop := streams.Pull(ctx, call(ctx, t, 1, slowBlobs, t.Name()))
		defer stop()
		const read = 500
		for range read {
			_, _, err := next()
			check(t, err)
		}
		time.Sleep(time.Second)
		// The reader owes up to half of the window.
		if ahead := gauge(t.Name()).Load() - read; ahead < 32 || ahead > 64+1 {
			t.Errorf("the producer is %d elements of 64 KiB ahead", ahead)
		}
	})
}

var increment = eden.NewProcess("increment", eden.Pure(func(in ints) ints {
	return streams.Map(in, eden.Pure(func(n int) int { return n + 1 }))
}))

func TestFeedbackLoopNeverWaitsForABatch(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		loop, define := streams.Forward[int]()
		copies := streams.Tee(streams.Concat(streams.Of(0), loop), 2)
		define(call(ctx, t, 2, increment, call(ctx, t, 1, relay, copies[0])))
		equal(t, collect(ctx, t, streams.Take(copies[1], 100)), upTo(100))
	}, rtstest.Windows(0, 1))
}

var farm = eden.Recursive("farm", func(ctx context.Context, self eden.Process[level, int], l level) (int, error) {
	if l.Depth == 0 {
		return total.Run(ctx, l.In)
	}
	var parts []level
	for _, in := range streams.Unshuffle(l.In, 3) {
		parts = append(parts, level{l.Depth - 1, in})
	}
	return total.Run(ctx, eden.Results(eden.Spawn(ctx, self, parts)))
})

type level struct {
	Depth int
	In    ints
}

func TestThreeNestedFarmsFinish(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for _, n := range []int{0, 1, 2, 200} {
			equal(t, call(ctx, t, 0, farm, level{3, streams.Range(0, n)}), n*(n-1)/2)
		}
	}, rtstest.PEs(1, 2), rtstest.Windows(0, 1))
}
