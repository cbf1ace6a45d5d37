package mapreduce

import (
	"bytes"
	"cmp"
	"context"
	"slices"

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
			r.buckets[p] = &bucket[K, W]{j.keys, newTable[K](j.op), runs[ranked[K, W]]{disk: disk, memory: memory, compare: byRank[K, W]}}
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
	for item, err := range in.All(ctx) {
		if err != nil || !yield(item) {
			return err
		}
	}
	return nil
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

// A bucket is one partition's pairs, in memory and on disk.
type bucket[K comparable, W any] struct {
	keys  trans.Keys[K]
	table *table[K, W]
	runs  runs[ranked[K, W]]
}

// Keys have no order of their own, so runs are sorted by a hash of the key. It
// is the half that partitioning does not use.
type ranked[K, W any] struct {
	rank  uint32
	key   K
	value W
}

func byRank[K comparable, W any](a, b ranked[K, W]) int {
	if a.rank != b.rank || a.key == b.key {
		return cmp.Compare(a.rank, b.rank)
	}
	return byBytes(a.key, b.key)
}

func byBytes[K any](a, b K) int {
	x, _ := trans.Marshal(a) // a key that fails here fails again when it is written
	y, _ := trans.Marshal(b)
	return bytes.Compare(x, y)
}

func (b *bucket[K, W]) spill() error {
	t := b.table
	defer t.reset()
	order := t.slots[:t.count] // a rank above an index, so that numbers are all there is to sort
	for i := range order {
		order[i] = b.keys.Hash(t.entry(i).Key)<<32 | uint64(i)
	}
	slices.Sort(order)
	for from, to := 0, 1; from < len(order); to++ {
		if to == len(order) || order[to]>>32 != order[from]>>32 {
			slices.SortFunc(order[from:to], func(x, y uint64) int { return byBytes(t.entry(int(uint32(x))).Key, t.entry(int(uint32(y))).Key) })
			from = to
		}
	}
	return b.runs.add(func(yield func(ranked[K, W]) bool) {
		for _, o := range order {
			key, values := t.group(int(uint32(o)))
			for _, value := range values {
				if !yield(ranked[K, W]{uint32(o >> 32), key, value}) {
					return
				}
			}
		}
	})
}

// groups yields each key once. Values on disk are read as they are asked for.
func (b *bucket[K, W]) groups(ctx context.Context, yield func(*group[K, W]) bool) error {
	if len(b.runs.sections) == 0 {
		return b.table.groups(ctx, yield)
	}
	if err := b.spill(); err != nil {
		return err
	}
	b.table = nil
	m := b.runs.merge(ctx)
	g := &group[K, W]{values: make([]W, 1)}
	g.more = func() (value W, ok bool, err error) {
		if next := m.peek(); next != nil && next.key == g.key {
			return m.pop().value, true, nil
		}
		return value, false, m.err
	}
	for m.peek() != nil {
		first := m.pop()
		if g.key, g.values[0] = first.key, first.value; !yield(g) {
			break
		}
		for ok := true; ok; {
			_, ok, _ = g.more() // what the reducer left; an error stays in m
		}
	}
	return m.err
}
