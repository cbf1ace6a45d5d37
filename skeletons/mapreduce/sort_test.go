package mapreduce_test

import (
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/goeden/goeden/skeletons/mapreduce"
	"github.com/goeden/goeden/streams"
)

// The largest size makes more runs than one merge takes.
func TestSortAgreesWithSlices(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 1000, 10_000, 900_000} {
		items := make([]int, n)
		for i := range items {
			items[i] = r.IntN(n)
		}
		got, err := streams.Collect(t.Context(), mapreduce.Sort(streams.Of(items...), cmp.Compare, mapreduce.Memory(tiny)))
		if slices.Sort(items); err != nil || !slices.Equal(got, items) {
			t.Errorf("sorting %d items gave %d, sorted: %v, error: %v", n, len(got), slices.IsSorted(got), err)
		}
	}
}

func TestSortFailsWithItsInput(t *testing.T) {
	in := streams.Concat(streams.Range(0, 10_000), streams.Fail[int](io.ErrNoProgress))
	if _, err := streams.Collect(t.Context(), mapreduce.Sort(in, cmp.Compare, mapreduce.Memory(tiny))); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("the error is %v", err)
	}
}

func TestSortTakesOnlyMemory(t *testing.T) {
	_, err := streams.Collect(t.Context(), mapreduce.Sort(streams.Of(2, 1), cmp.Compare, mapreduce.Workers(2)))
	mustMention(t, "Sort", err, "mapreduce.Sort", "Workers")
}
