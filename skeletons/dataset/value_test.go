//go:build full

package dataset_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons/dataset"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
)

type tally struct{ total, rounds, bad int }

// doubling adds up the good records of a file once more in each round, until the total passes 100.
var doubling = dataset.NewJob("doubling", func(p *dataset.Plan, path string) dataset.Set[tally] {
	type record struct{ N int }
	good, bad := dataset.ReadChecked(p, files.CSVOf[record]([]string{path}))
	lines := dataset.Collect(dataset.Map(bad, func(b dataset.BadRecord) int { return b.Line }))
	start := dataset.Compute(p, func() tally { return tally{bad: sum(slices.Values(lines.Get()))} })
	return dataset.Iterate(start, 50, func(now dataset.Value[tally]) (dataset.Value[tally], func() bool) {
		twice := dataset.FlatKey(good, func(r record, emit func(int, int)) {
			emit(0, r.N)
			emit(1, now.Get().total)
		})
		total := dataset.Reduce(dataset.Values(twice), add, 0)
		next := dataset.Compute(p, func() tally { return tally{total.Get(), now.Get().rounds + 1, now.Get().bad} })
		return next, func() bool { return next.Get().total > 100 }
	}).Set()
})

func TestIterateOverDirtyData(t *testing.T) {
	check := func(t *testing.T, run func(path string) ([]tally, error)) {
		path := filepath.Join(t.TempDir(), "numbers.csv")
		if err := os.WriteFile(path, []byte("n\n1\nmany\n2\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		// The totals are 3, 9, 21, 45, 93 and 189.
		if got, err := run(path); err != nil || !slices.Equal(got, []tally{{189, 6, 3}}) {
			t.Error(got, err)
		}
	}
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		check(t, func(path string) ([]tally, error) { return streams.Collect(ctx, doubling.Sequential(path)) })
		check(t, func(path string) ([]tally, error) { return results(ctx, doubling, path) })
	}, rtstest.On(rtstest.Processes))
}

// halving halves 8 until it is 1, which takes three rounds.
var halving = dataset.NewJob("halving", func(p *dataset.Plan, limit int) dataset.Set[int] {
	return dataset.Loop(dataset.Of(p, 8), limit, func(current dataset.Set[int]) (dataset.Set[int], func() bool) {
		next := dataset.Map(current, func(n int) int { return n / 2 })
		unsettled := dataset.Count(dataset.Filter(next, func(n int) bool { return n > 1 }))
		return next, func() bool { return unsettled.Get() == 0 }
	})
})

func TestALoopFailsIfItsTestIsFalseAtTheLimit(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for _, run := range []func(limit int) ([]int, error){
			func(limit int) ([]int, error) { return results(ctx, halving, limit) },
			func(limit int) ([]int, error) { return streams.Collect(ctx, halving.Sequential(limit)) },
		} {
			for limit, want := range map[int]int{0: 8, 3: 1, 4: 1} {
				if got, err := run(limit); err != nil || !slices.Equal(got, []int{want}) {
					t.Errorf("with a limit of %d: %v, %v", limit, got, err)
				}
			}
			if got, err := run(2); err == nil || !strings.Contains(err.Error(), "still false after 2 rounds") {
				t.Errorf("with a round too few: %v, %v", got, err)
			}
		}
	})
}
