package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons/dataset"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
)

var errBroken = errors.New("broken")

func numbers(p *dataset.Plan, n int) dataset.Set[int] { return dataset.From(p, streams.Range(0, n)) }

func modulo(s dataset.Set[int], m int) rows {
	return dataset.Key(s, func(i int) (int, int) { return i % m, i })
}

// The jobs that fail, by a pattern for their errors.
var failures = map[string]func(*dataset.Plan) dataset.Set[int]{
	`TryMap at job_test.go:\d+: broken`: func(p *dataset.Plan) dataset.Set[int] {
		many := dataset.FlatMap(numbers(p, 9), func(_ int, emit func(int)) {
			for i := range 1000 {
				emit(i)
			}
		})
		return dataset.TryMap(many, func(context.Context, int) (int, error) { return 0, errBroken })
	},
	`Filter at job_test.go:\d+: runtime error: integer divide by zero`: func(p *dataset.Plan) dataset.Set[int] {
		return dataset.Filter(dataset.Map(numbers(p, 9), func(i int) int { return i }), func(i int) bool { return 1/i > 0 })
	},
	`Group at job_test.go:\d+: key 0: its values were read twice`: func(p *dataset.Plan) dataset.Set[int] {
		return dataset.Group(modulo(numbers(p, 9), 1), func(_ context.Context, _ int, values iter.Seq[int], emit func(int)) error {
			emit(sum(values) + sum(values))
			return nil
		})
	},
	`TryFilter at job_test.go:\d+: broken`: func(p *dataset.Plan) dataset.Set[int] {
		failing := dataset.TryFilter(numbers(p, 9), func(context.Context, int) (bool, error) { return false, errBroken })
		return dataset.MapPartitions(failing, func(_ int, in streams.Stream[int]) streams.Stream[int] {
			return streams.New(func(ctx context.Context, _ func(int) bool) error {
				_, _ = streams.Collect(ctx, in) // the error must not be lost with this
				return nil
			})
		})
	},
	`From at job_test.go:\d+: broken`: func(p *dataset.Plan) dataset.Set[int] {
		return dataset.From(p, streams.Concat(streams.Of(1), streams.Fail[int](errBroken)))
	},
	`changed the Value of Collect at job_test.go:\d+`: func(p *dataset.Plan) dataset.Set[int] {
		all := dataset.Collect(numbers(p, 9))
		return dataset.Map(numbers(p, 9), func(i int) int { return copy(all.Get(), []int{-i - 1}) })
	},
	`Lookup at job_test.go:\d+: the key 0 occurs twice`: func(p *dataset.Plan) dataset.Set[int] {
		table := dataset.Lookup(modulo(numbers(p, 2), 1))
		return dataset.Map(numbers(p, 1), func(i int) int { return table.Get()[i] })
	},
	`Lookup at job_test.go:\d+: a map cannot find a time.Time`: func(p *dataset.Plan) dataset.Set[int] {
		type slot struct{ At [1]time.Time }
		table := dataset.Lookup(dataset.Key(numbers(p, 1), func(int) (slot, int) { return slot{}, 7 }))
		return dataset.Map(numbers(p, 1), func(int) int { return table.Get()[slot{}] })
	},
	`Label at job_test.go:\d+: give it a name or an index`: func(p *dataset.Plan) dataset.Set[int] {
		dataset.Label(p, add)
		return numbers(p, 1)
	},
	`the Value of Count at job_test.go:\d+ is not known at job_test.go:\d+`: func(p *dataset.Plan) dataset.Set[int] {
		return numbers(p, dataset.Count(numbers(p, 9)).Get())
	},
	`Round at job_test.go:\d+ is not known at job_test.go:\d+: it lasts one round`: func(p *dataset.Plan) dataset.Set[int] {
		var round dataset.Value[int]
		last := dataset.Loop(numbers(p, 9), 2, func(s dataset.Set[int]) (dataset.Set[int], func() bool) {
			round = dataset.Round(p)
			return dataset.Map(s, func(int) int { return round.Get() }), nil
		})
		return dataset.Map(last, func(int) int { return round.Get() })
	},
	`Filter at job_test.go:\d+ is added more than once by a Go loop`: func(p *dataset.Plan) dataset.Set[int] {
		s := numbers(p, 9)
		for unlabelled := range map[int]bool{2: true, 3: true} {
			for labelled := range 2 {
				dataset.Label(p, labelled)
				s = dataset.Filter(s, func(i int) bool { return i%unlabelled != labelled })
			}
		}
		return s
	},
	`each needs a folder of its own, outside the other`: func(p *dataset.Plan) dataset.Set[int] {
		dataset.Write(numbers(p, 9), files.NewFolder("/none/out/bad"), files.WriteJSONLines)
		return dataset.Write(numbers(p, 9), files.NewFolder("/none/out"), files.WriteJSONLines)
	},
	`uses a set from inside a loop that has ended`: func(p *dataset.Plan) (inside dataset.Set[int]) {
		dataset.Loop(numbers(p, 9), 2, func(s dataset.Set[int]) (dataset.Set[int], func() bool) {
			inside = dataset.Distinct(s)
			return inside, nil
		})
		return inside
	},
	`Map at job_test.go:\d+: its records have to be stored or sent, but: .*func`: func(p *dataset.Plan) dataset.Set[int] {
		functions := dataset.Map(numbers(p, 9), func(int) func() { return nil })
		return dataset.Union(dataset.Count(functions).Set(), dataset.Count(functions).Set())
	},
}

var (
	failing           = dataset.NewJob("failing", func(p *dataset.Plan, pattern string) dataset.Set[int] { return failures[pattern](p) })
	failingSequential = eden.NewProcess("failing in turn", func(ctx context.Context, pattern string) ([]int, error) {
		return streams.Collect(ctx, failing.Sequential(pattern))
	})
)

func TestErrorsNameTheOperatorAndItsLine(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for pattern := range failures {
			_, err := results(ctx, failing, pattern)
			_, twins := failingSequential.Run(ctx, pattern)
			for _, err := range []error{err, twins} {
				if !regexp.MustCompile(pattern).MatchString(fmt.Sprint(err)) || strings.HasSuffix(pattern, "broken") != errors.Is(err, errBroken) {
					t.Errorf("got %.300v, want %s", err, pattern)
				}
			}
		}
		rtstest.Settle(ctx, t)
	}, rtstest.On(rtstest.Embedded, rtstest.Processes))
}

var wayward = dataset.NewJob("wayward", func(p *dataset.Plan, callersPID int) dataset.Set[int] {
	one := dataset.Of(p, 1)
	dataset.Label(p, new(os.Getpid() == callersPID))
	return one
})

func TestAPlanThatDiffersIsRefused(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		if _, err := results(ctx, wayward, os.Getpid()); !strings.Contains(fmt.Sprint(err), "step 1 is Label at job_test.go") {
			t.Errorf("got %v", err)
		}
		if _, err := results(ctx, wayward, -1); err != nil {
			t.Errorf("with equal values at different addresses: %v", err)
		}
	}, rtstest.On(rtstest.Processes))
}

// sharing reuses a buffer, and changes its arguments: in two uses of a set, and in two matches of a join.
var sharing = dataset.NewStreamJob("sharing", func(_ *dataset.Plan, in dataset.Set[int]) dataset.Set[int] {
	buffer := []int{0}
	boxes := dataset.Key(in, func(i int) (int, []int) {
		buffer[0] = i
		return i % 2, buffer
	})
	take := func(box []int) int {
		defer clear(box)
		return box[0]
	}
	joined := dataset.Map(dataset.Values(dataset.Join(boxes, boxes)), func(b dataset.Both[[]int, []int]) int { return 10*take(b.Left) + take(b.Right) })
	return dataset.Sort(dataset.Union(dataset.Map(dataset.Values(boxes), take), joined), func(a, b int) int { return a - b })
})

var nesting = eden.NewProcess("nesting", func(ctx context.Context, n int) ([]int, error) {
	return results(ctx, sharing, streams.Range(1, n))
})

func TestEachUseHasItsOwnCopyAndJobsNest(t *testing.T) {
	want := []int{1, 2, 3, 11, 13, 22, 31, 33}
	got, err := streams.Collect(t.Context(), sharing.Sequential(streams.Range(1, 4)))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("sequentially: %v (-want +got):\n%s", err, diff)
	}
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		got, err := streams.Collect(ctx, eden.Results(eden.Spawn(ctx, nesting, []int{4, 4, 4})))
		if diff := cmp.Diff([][]int{want, want, want}, got); err != nil || diff != "" {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
		rtstest.Settle(ctx, t)
	})
}

type sorting struct {
	folder string
	fail   bool
}

var twoFolders = dataset.NewJob("two folders", func(p *dataset.Plan, s sorting) dataset.Set[int] {
	texts := dataset.Map(numbers(p, 300), func(i int) string { return fmt.Sprintf("%03d", 299-i) })
	dataset.Write(dataset.Sort(texts, strings.Compare), files.NewFolder(s.folder+"/all"), files.WriteLines)
	odd := dataset.TryFilter(texts, func(_ context.Context, text string) (bool, error) {
		if s.fail {
			return false, errBroken
		}
		return text[2]%2 == 1, nil
	})
	return dataset.Write(odd, files.NewFolder(s.folder+"/odd"), files.WriteJSONLines)
})

func TestFoldersAreCommittedOnlyIfTheWholeJobSucceeds(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		folder := t.TempDir()
		_, err := results(ctx, twoFolders, sorting{folder, true})
		if left, _ := os.ReadDir(folder); !errors.Is(err, errBroken) || len(left) > 0 {
			t.Errorf("the job ended with %v, and left %v", err, left)
		}
		written, err := results(ctx, twoFolders, sorting{folder, false})
		if err != nil || !slices.Equal(written, []int{150}) {
			t.Fatal(written, err)
		}
		lines, err := streams.Collect(ctx, streams.FlatMap(files.Lines([]string{filepath.Join(folder, "all")}), files.Split[string].Records))
		if err != nil || len(lines) != 300 || !slices.IsSorted(lines) {
			t.Error(lines, err)
		}
	}, rtstest.On(rtstest.Processes))
}

var flaky = dataset.NewJob("flaky", func(p *dataset.Plan, folder string) dataset.Set[int] {
	return dataset.TryMap(numbers(p, 2), func(_ context.Context, i int) (int, error) {
		if os.Mkdir(filepath.Join(folder, fmt.Sprint(i)), 0o700) == nil || folder == "/none" {
			return 0, fmt.Errorf("%w: %w", eden.ErrTransient, errBroken)
		}
		return i, nil
	})
})

func TestATransientErrorIsTriedAgain(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		if got, err := results(ctx, flaky, t.TempDir()); err != nil || !slices.Equal(got, []int{0, 1}) {
			t.Error(got, err)
		}
	})
}

var explained = dataset.NewJob("explained", func(p *dataset.Plan, _ int) rows {
	edges := modulo(numbers(p, 9), 2)
	return dataset.Loop(dataset.Fold(edges, add), 5, func(current rows) (rows, func() bool) {
		n := dataset.Count(current)
		joined := dataset.MapValues(dataset.Join(current, edges), func(int, dataset.Both[int, int]) int { return n.Get() })
		return dataset.Fold(joined, add), nil
	})
})

func TestExplainShowsEachShuffle(t *testing.T) {
	got, err := explained.Explain(0)
	want := `stage 1: From → Key → store
stage 2: stage 1 → Fold → shuffle
stage 3: stage 2 → Fold → store by key
stage 4: stage 1 → Join → shuffle
stage 5: stage 4 → store by key
Loop, in each of at most 5 rounds:
    stage 6: stage 3 → Count → store
    stage 7: stage 6 → Count → store
    stage 8: [stage 3; stage 5] → Join → MapValues → Fold → store by key, after the values of stage 7
    the next round has stage 8 in place of stage 3
result: stage 8
`
	if diff := cmp.Diff(want, regexp.MustCompile(` at job_test.go:\d+`).ReplaceAllString(got, "")); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
