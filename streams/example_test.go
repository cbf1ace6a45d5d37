package streams_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/goeden/goeden/streams"
)

func Example() {
	powers := streams.Iterate(1, func(n int) int { return 2 * n })
	endInSix := streams.Filter(powers, func(n int) bool { return n%10 == 6 })
	fmt.Println(streams.Collect(context.Background(), streams.Take(endInSix, 3)))
	// Output: [16 256 4096] <nil>
}

func ExampleNew() {
	lines := streams.New(func(_ context.Context, yield func(string) bool) error {
		if !yield("first") {
			return nil
		}
		return errors.New("the disk is gone")
	})
	err := streams.ForEach(context.Background(), lines, func(line string) error {
		_, err := fmt.Println(line)
		return err
	})
	fmt.Println("error:", err)
	// Output:
	// first
	// error: the disk is gone
}

func ExampleFlatMap() {
	words := streams.FlatMap(streams.Of("to be", "or not"), func(line string) streams.Stream[string] {
		return streams.FromSeq(strings.FieldsSeq(line))
	})
	fmt.Println(streams.Collect(context.Background(), streams.Sort(words, strings.Compare)))
	// Output: [be not or to] <nil>
}

// This operator drops repeats.
func ExampleTransform() {
	distinct := streams.Transform(streams.Of(1, 1, 2, 1, 3), func(_ context.Context, items iter.Seq[int], yield func(int) bool) error {
		seen := map[int]bool{}
		for item := range items {
			if !seen[item] && !yield(item) {
				break
			}
			seen[item] = true
		}
		return nil
	})
	fmt.Println(streams.Collect(context.Background(), distinct))
	// Output: [1 2 3] <nil>
}

// Buffer lets the outputs be read one after another, however long they are.
func ExampleUnshuffle() {
	ctx := context.Background()
	parts := streams.Unshuffle(streams.Range(0, 7), 2)
	odd := streams.Buffer(ctx, parts[1])
	fmt.Println(streams.Collect(ctx, parts[0]))
	fmt.Println(streams.Collect(ctx, odd))
	// Output:
	// [0 2 4 6] <nil>
	// [1 3 5] <nil>
}

// After 0 and 1, each Fibonacci number is one more than a running sum of the earlier ones.
func ExampleForward() {
	numbers, define := streams.Forward[int]()
	copies := streams.Tee(numbers, 2)
	sums := streams.Scan(copies[0], func(sum, n int) int { return sum + n }, 1)
	define(streams.Concat(streams.Of(0, 1), sums))
	fmt.Println(streams.Collect(context.Background(), streams.Take(copies[1], 10)))
	// Output: [0 1 1 2 3 5 8 13 21 34] <nil>
}

func ExampleToSeq() {
	numbers, failure := streams.ToSeq(context.Background(), streams.Concat(streams.Of(1, 2), streams.Fail[int](errors.New("no more"))))
	for n := range numbers {
		fmt.Println(n)
	}
	if err := failure(); err != nil {
		fmt.Println("cut short:", err)
	}
	// Output:
	// 1
	// 2
	// cut short: no more
}

func ExampleFinally() {
	ticker := time.NewTicker(time.Millisecond)
	ticks := streams.Finally(streams.FromChan(ticker.C), func() {
		ticker.Stop()
		fmt.Println("stopped")
	})
	fmt.Println(streams.Fold(context.Background(), streams.Take(ticks, 3), func(n int, _ time.Time) int { return n + 1 }, 0))
	// Output:
	// stopped
	// 3 <nil>
}

func ExamplePipe() {
	messages, w := streams.Pipe[string]()
	w.Send("hello")
	w.Send("again")
	w.Close(nil)
	fmt.Println(streams.Collect(context.Background(), messages))
	// Output: [hello again] <nil>
}
