//go:build full

package mapreduce_test

import (
	"context"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons/mapreduce"
	"github.com/goeden/goeden/streams"
)

// Go keeps the address space of its heap, so HeapSys is the most that it has been.
var largestHeap = eden.NewProcess("largest heap", eden.Pure(func(struct{}) uint64 { return memStats().HeapSys }))

func largestWorkerHeap(ctx context.Context, t *testing.T) uint64 {
	t.Helper()
	heaps, err := streams.Collect(ctx, eden.Results(eden.Spawn(ctx, largestHeap, make([]struct{}, 2), eden.On(1, 2))))
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("the workers' heaps reached %d and %d MiB", heaps[0]/mib, heaps[1]/mib)
	return slices.Max(heaps)
}

// mustNeedItsBudget runs a job with a small budget, and then with room for all
// its data, which shows that the data would not have fitted.
func mustNeedItsBudget(t *testing.T, run func(ctx context.Context, t *testing.T, memory int)) {
	const budget, limit = 4 * mib, 64 * mib
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		run(eden.Within(ctx, 1, 2), t, budget)
		if heap := largestWorkerHeap(ctx, t); heap > limit {
			t.Errorf("with a budget of %d MiB, a heap reached %d MiB", budget/mib, heap/mib)
		}
		run(eden.Within(ctx, 1, 2), t, 1024*mib)
		if heap := largestWorkerHeap(ctx, t); heap < 3*limit/2 {
			t.Errorf("the job is too small to test a budget: it needs only %d MiB", heap/mib)
		}
	}, freshWorkers...)
}

const (
	linesOfWords = 1000
	wordsInLine  = 1000
	manyWords    = linesOfWords * wordsInLine * 2 / 3
)

// wordAt repeats the first half of the words once, far from where they first were.
func wordAt(i int) string { return "a-word-that-is-long-enough-to-count-" + strconv.Itoa(i%manyWords) }

// The result is how many words have each count.
var countManyWords = eden.Closure("many words", func(name string, memory int) process[int, mapreduce.Pair[int, int]] {
	words := mapreduce.Folded(func(_ context.Context, line int, emit func(string, int)) error {
		for i := range wordsInLine {
			emit(wordAt(line*wordsInLine+i), 1)
		}
		return nil
	}, add)
	return mapreduce.Transposed(name, mapreduce.Finish(words, func(_ int, words streams.Stream[mapreduce.Pair[string, int]]) counts {
		return streams.New(func(ctx context.Context, yield func(mapreduce.Pair[int, int]) bool) error {
			histogram := map[int]int{}
			err := streams.ForEach(ctx, words, func(word mapreduce.Pair[string, int]) error {
				histogram[word.Value]++
				return nil
			})
			for count, n := range histogram {
				yield(mapreduce.Pair[int, int]{Key: count, Value: n})
			}
			return err
		})
	}), mapreduce.Memory(memory))
})

func TestManyKeysKeepToTheBudget(t *testing.T) {
	mustNeedItsBudget(t, func(ctx context.Context, t *testing.T, memory int) {
		got := map[int]int{}
		for _, p := range mustCollect(ctx, t, countManyWords(memory), streams.Range(0, linesOfWords)) {
			got[p.Key] += p.Value
		}
		const repeated = linesOfWords*wordsInLine - manyWords
		if diff := cmp.Diff(map[int]int{1: manyWords - repeated, 2: repeated}, got); diff != "" {
			t.Errorf("the number of words with each count (-want +got):\n%s", diff)
		}
	})
}

func TestOneHotKeyKeepsToTheBudget(t *testing.T) {
	mustNeedItsBudget(t, func(ctx context.Context, t *testing.T, memory int) {
		inputs, _ := streams.Collect(ctx, streams.Range(0, 100))
		for _, v := range []variant{transposed, durable} {
			expect(ctx, t, map[variant]process[int, mapreduce.Pair[int, int]]{v: skewed(budgeted{v, memory})}, inputs,
				map[int]int{0: 90e6, 1: 2e6, 2: 2e6, 3: 2e6, 4: 2e6, 5: 2e6})
		}
	})
}
