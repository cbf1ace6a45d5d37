package skeletons_test

import (
	"context"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

// find is a skeleton that the library lacks: a speculative search. It returns the
// first n matches that any worker finds, and then stops them all.
func find[A any](name string, n int, matches func(A) bool) eden.Process[streams.Stream[A], []A] {
	worker := eden.NewProcess(name+"/worker", func(_ context.Context, in streams.Stream[A]) (streams.Stream[A], error) {
		return streams.Filter(in, matches), nil
	})
	return eden.NewProcess(name, func(ctx context.Context, in streams.Stream[A]) ([]A, error) {
		found := eden.Spawn(ctx, worker, streams.Unshuffle(in, eden.NumPE(ctx)))
		return streams.Collect(ctx, streams.Take(eden.MergeAll(eden.Results(found)), n))
	})
}

var perfectNumbers = find("perfect", 3, func(n int) bool {
	divisors := 0
	for d := 1; d < n && n < 1000; d++ {
		if n%d == 0 {
			divisors += d
		}
	}
	return divisors == n
})

func TestAUsersSkeletonNeedsOnlyPublicNames(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		endless := streams.Iterate(1, func(n int) int { return n + 1 })
		equal(t, []int{6, 28, 496}, sorted(run(ctx, t, perfectNumbers, endless)))
		rtstest.Settle(ctx, t)
		equal(t, []int{6, 28}, sorted(run(ctx, t, perfectNumbers, streams.Range(1, 100))))
	}, rtstest.PEs(1, 3), rtstest.Windows(0, 1))
}
