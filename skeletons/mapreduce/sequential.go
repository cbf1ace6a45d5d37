package mapreduce

import (
	"cmp"
	"context"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// Sequential is the specification: it says what the other variants compute, as
// plainly as it can. It runs in one process and keeps every pair in memory.
func Sequential[In any, K comparable, W, Out any](name string, job Job[In, K, W, Out], options ...Option) eden.Process[streams.Stream[In], streams.Stream[Out]] {
	job.mustBeDefined()
	s := configureVariant("Sequential", name, options)
	n := cmp.Or(s.partitions, s.workers, 1)
	return eden.NewProcess(name, func(ctx context.Context, in streams.Stream[In]) (none streams.Stream[Out], err error) {
		pairs, err := job.specified(ctx, in)
		if err != nil {
			return none, err
		}
		partitions, err := specifyPartitions(pairs, placer(job.keys, job.partition, n), n)
		if err != nil {
			return none, err
		}
		return streams.FlatMap(streams.Range(0, n), func(p int) streams.Stream[Out] {
			return job.reducer(p, specifyGroups(partitions[p]))
		}), nil
	})
}

func specifyMap[In any, K comparable, V any](ctx context.Context, in streams.Stream[In], keys trans.Keys[K], mapper MapFunc[In, K, V]) (pairs []Pair[K, V], err error) {
	err = streams.ForEach(ctx, in, func(item In) error {
		return mapper(ctx, item, func(key K, value V) { pairs = append(pairs, Pair[K, V]{key, value}) })
	})
	for i := 0; i < len(pairs) && err == nil; i++ {
		pairs[i].Key, err = keys.Normalize(pairs[i].Key)
	}
	return pairs, err
}

func specifyPartitions[K comparable, W any](pairs []Pair[K, W], place func(K) (int, error), n int) ([][]Pair[K, W], error) {
	partitions := make([][]Pair[K, W], n)
	for _, pair := range pairs {
		p, err := place(pair.Key)
		if err == nil {
			pair.Value, err = trans.Clone(pair.Value) // as if it had travelled
		}
		if err != nil {
			return nil, err
		}
		partitions[p] = append(partitions[p], pair)
	}
	return partitions, nil
}

func specifyGroups[K comparable, V any](pairs []Pair[K, V]) groups[K, V] {
	var all []group[K, V]
	index := map[K]int{}
	for _, pair := range pairs {
		i, seen := index[pair.Key]
		if !seen {
			i, index[pair.Key] = len(all), len(all)
			all = append(all, group[K, V]{key: pair.Key})
		}
		all[i].values = append(all[i].values, pair.Value)
	}
	return func(_ context.Context, yield func(*group[K, V]) bool) error {
		for i := range all {
			if !yield(&all[i]) {
				break
			}
		}
		return nil
	}
}
