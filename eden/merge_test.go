package eden_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

func TestMergeKeepsEachInputsOrder(t *testing.T) {
	const inputs, n = 4, 400
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		parts := func() streams.Stream[ints] {
			return eden.Results(eden.Spawn(ctx, relay, streams.Unshuffle(streams.Range(0, n), inputs)))
		}
		for _, merged := range []ints{eden.Merge(collect(ctx, t, parts())...), eden.MergeAll(parts())} {
			next := upTo(inputs)
			for _, item := range collect(ctx, t, merged) {
				equal(t, item, next[item%inputs])
				next[item%inputs] += inputs
			}
			equal(t, next, []int{n, n + 1, n + 2, n + 3})
		}
	}, rtstest.Windows(0, 1))
}

func TestMergeYieldsInArrivalOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, toA := streams.Pipe[int]()
		b, toB := streams.Pipe[int]()
		merged := eden.Async(t.Context(), func(ctx context.Context) ([]int, error) { return streams.Collect(ctx, eden.Merge(a, b)) })
		for i, w := range []streams.Writer[int]{toB, toA, toA, toB, toA} {
			w.Send(i)
			synctest.Wait()
		}
		toA.Close(nil)
		toB.Close(nil)
		equal(t, await(t.Context(), t, merged), upTo(5))
		equal(t, collect(t.Context(), t, eden.Merge[int]()), nil)
	})
}

func TestMergeIsFair(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		quiet, toQuiet := streams.Pipe[int]()
		read := 0
		items, failure := streams.ToSeq(t.Context(), eden.Merge(naturals(t.Name()), naturals(t.Name()), quiet))
		for item := range items {
			if read++; item < 0 {
				break
			} else if read == 1 {
				synctest.Wait() // the busy inputs have filled their windows
				toQuiet.Send(-1)
				synctest.Wait()
			} else if read > 3*256+1 {
				t.Fatal("the quiet input did not get its turn")
			}
		}
		check(t, failure())
	})
}

func TestStalledReaderBoundsMergeAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		items, failure := streams.ToSeq(t.Context(), eden.MergeAll(counted(t.Name(), func() ints { return naturals(t.Name() + "/inner") })))
		for range items {
			synctest.Wait()
			stalled := gauge(t.Name()).Load()
			if opened := gauge(t.Name() + "/inner").Load(); stalled > opened+17 {
				t.Errorf("%d inputs were made, and %d opened", stalled, opened)
			}
			break
		}
		check(t, failure())
	})
}

func TestMergeEndsAtTheFirstFailure(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		silent, _ := streams.Pipe[int]()
		merged := eden.Merge(call(ctx, t, 1, endless, t.Name()), silent, call(ctx, t, 2, relay, streams.Fail[int](errBoom)))
		wraps(t, errorOf(total.Run(ctx, merged)), errBoom)
		rtstest.Settle(ctx, t)
	})
}
