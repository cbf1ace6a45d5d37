package mapreduce

import (
	"context"

	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// reduce groups the pairs in the blocks, and then reduces the partitions in turn.
func (j *Job[In, K, W, Out]) reduce(blocks streams.Stream[block], partitions []int, memory int) streams.Stream[Out] {
	return reading(blocks, func(ctx context.Context, blocks streams.Stream[block], yield func(Out) bool) error {
		disk := newScratch(ctx)
		defer disk.close()
		r := reducer[K, W]{memory: memory, buckets: make(map[int]*bucket[K, W], len(partitions))}
		for _, p := range partitions {
			r.buckets[p] = &bucket[K, W]{j.keys, newTable[K](j.op, 16), runs[ranked[K, W]]{disk: disk, memory: memory, rank: rankOf[K, W], compare: byKey[K, W]}}
		}
		if err := streams.ForEach(ctx, blocks, r.add); err != nil {
			return err
		}
		results := streams.FlatMap(streams.Of(partitions...), func(p int) streams.Stream[Out] {
			defer delete(r.buckets, p)
			return j.reducer(p, r.buckets[p].groups)
		})
		return pass(ctx, results, yield)
	})
}

func pass[T any](ctx context.Context, in streams.Stream[T], yield func(T) bool) error {
	items, failure := streams.ToSeq(ctx, in)
	items(yield)
	return failure()
}

type reducer[K comparable, W any] struct {
	buckets      map[int]*bucket[K, W]
	used, memory int
}

func (r *reducer[K, W]) add(b block) error {
	pairs, err := trans.Unmarshal[[]Pair[K, W]](b.pairs)
	if err != nil {
		return err
	}
	t := r.buckets[b.partition].table
	r.used -= t.bytes()
	err = t.add(pairs)
	if r.used += t.bytes(); err != nil || r.used <= r.memory {
		return err
	}
	r.used = 0
	for _, b := range r.buckets {
		r.used += b.table.measure()
	}
	if r.used <= r.memory/2 {
		return nil
	}
	r.used = 0
	for _, b := range r.buckets {
		if err := b.spill(); err != nil {
			return err
		}
	}
	return nil
}
