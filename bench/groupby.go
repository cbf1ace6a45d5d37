package main

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/mapreduce"
	"github.com/goeden/goeden/streams"
)

// Both sides make their pairs as they go, a span at a time.
const spanPairs = 50_000

func scramble(i int) uint64 {
	x := uint64(i) * 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xbf58476d1ce4e5b9
}

func pairAt(i, keys int) (key, value int) {
	high, _ := bits.Mul64(scramble(i), uint64(keys))
	return int(high), i & 0xff
}

// fingerprint is summed over the groups. It changes if a group is split or its sum is wrong.
func fingerprint(key, sum int) int { return int(scramble(int(scramble(key)) + sum)) }

type span struct{ first, keys int }

var sums = mapreduce.Transposed("sums", mapreduce.Finish(
	mapreduce.Folded(func(_ context.Context, s span, emit func(int, int)) error {
		for i := s.first; i < s.first+spanPairs; i++ {
			emit(pairAt(i, s.keys))
		}
		return nil
	}, add),
	func(_ int, groups streams.Stream[mapreduce.Pair[int, int]]) streams.Stream[int] {
		return streams.New(func(ctx context.Context, yield func(int) bool) error {
			total, err := streams.Fold(ctx, groups, func(total int, g mapreduce.Pair[int, int]) int { return total + fingerprint(g.Key, g.Value) }, 0)
			if err == nil {
				yield(total)
			}
			return err
		})
	}))

var groupOnPEs = distributed("groupby", func(ctx context.Context, j job) error {
	totals, err := sums.Run(ctx, streams.Map(streams.Range(0, j.N/spanPairs), eden.Pure(func(i int) span { return span{i * spanPairs, j.Keys} })))
	if err != nil {
		return err
	}
	return say(streams.Fold(ctx, totals, add, 0))
})

// Each goroutine sums into one map for each partition, and then merges one partition.
var groupOnThreads = plain("groupby/threads", func(j job) error {
	var sums [workers][workers]map[int]int
	parallel(func(worker int) {
		// Go writes to a map's header at each assignment. Unused maps keep those of two goroutines off one cache line.
		maps := generate(16, func(int) map[int]int { return map[int]int{} })
		copy(sums[worker][:], maps[7:])
	})
	share(j.N/spanPairs, func(worker, span int) {
		mine := sums[worker]
		for i := span * spanPairs; i < (span+1)*spanPairs; i++ {
			key, value := pairAt(i, j.Keys)
			mine[key%workers][key] += value
		}
	})
	var totals [workers]int
	parallel(func(p int) {
		merged, total := sums[0][p], 0
		for _, other := range sums[1:] {
			for key, sum := range other[p] {
				merged[key] += sum
			}
		}
		for key, sum := range merged {
			total += fingerprint(key, sum)
		}
		totals[p] = total
	})
	return say(streams.Fold(context.Background(), streams.Of(totals[:]...), add, 0))
})

func groupBy(b *bench) {
	for _, keys := range []int{100, b.size(10_000_000, 10_000)} {
		j := job{N: b.size(50_000_000, 2*spanPairs), Keys: keys}
		runs := b.alternate(groupOnPEs(fmt.Sprint(keys, " keys"), j), groupOnThreads("goroutines", j))
		b.compare(wallTime, runs[0], runs[1], atMost(1.2))
		b.compare(cpuTime, runs[0], runs[1], goal{})
	}
}
