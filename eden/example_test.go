package eden_test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/streams"
)

// A skeleton is a worker, and a process that spawns workers and joins their results.
func Example() {
	add := func(a, b int) int { return a + b }
	part := eden.NewProcess("sum of parts/part", func(ctx context.Context, in streams.Stream[int]) (int, error) {
		return streams.Fold(ctx, in, add, 0)
	})
	total := eden.NewProcess("sum of parts", func(ctx context.Context, in streams.Stream[int]) (int, error) {
		parts := eden.Spawn(ctx, part, streams.Unshuffle(in, eden.NumPE(ctx)))
		return streams.Fold(ctx, eden.Results(parts), add, 0)
	})

	rts.Main(func(ctx context.Context) error {
		sum, err := total.Run(ctx, streams.Range(1, 101))
		fmt.Println(sum)
		return err
	})
	// Output: 5050
}

// A process is fed its own results. Its input has to exist before its output
// does, so Forward stands in for that.
func Example_cycle() {
	doubler := eden.NewProcess("doubler", func(_ context.Context, in streams.Stream[int]) (streams.Stream[int], error) {
		return streams.Map(in, eden.Pure(func(n int) int { return 2 * n })), nil
	})

	rts.Main(func(ctx context.Context) error {
		feedback, define := streams.Forward[int]()
		doubled, err := eden.Instantiate(ctx, doubler, streams.Concat(streams.Of(1), feedback)).Await(ctx)
		if err != nil {
			return err
		}
		copies := streams.Tee(doubled, 2)
		define(copies[0])
		powers, err := streams.Collect(ctx, streams.Take(copies[1], 5))
		fmt.Println(powers)
		return err
	})
	// Output: [2 4 8 16 32]
}

func ExampleRecursive() {
	routes := eden.Recursive("routes", func(ctx context.Context, self eden.Process[int, int], steps int) (int, error) {
		if steps < 2 {
			return 1, nil
		}
		shorter := eden.Spawn(ctx, self, []int{steps - 1, steps - 2})
		return streams.Fold(ctx, eden.Results(shorter), func(a, b int) int { return a + b }, 0)
	})

	rts.Main(func(ctx context.Context) error {
		n, err := routes.Run(ctx, 5)
		fmt.Println(n, "ways up five steps, by ones and twos")
		return err
	})
	// Output: 8 ways up five steps, by ones and twos
}

func ExampleCounter() {
	const blank = eden.Counter("blank lines")
	measure := eden.NewProcess("line length", func(ctx context.Context, line string) (int, error) {
		if line == "" {
			blank.Add(ctx, 1)
		}
		return len(line), nil
	})

	rts.Main(func(ctx context.Context) error {
		lengths, err := streams.Collect(ctx, eden.Results(eden.Spawn(ctx, measure, []string{"", "text", ""})))
		if err != nil {
			return err
		}
		n, err := blank.Total(ctx)
		fmt.Println(lengths, n)
		return err
	})
	// Output: [0 4 0] 2
}

func ExampleSpawn() {
	shout := eden.NewProcess("shout", eden.Pure(strings.ToUpper))

	rts.Main(func(ctx context.Context) error {
		words, err := streams.Collect(ctx, eden.Results(eden.Spawn(ctx, shout, []string{"one", "two", "three"})))
		fmt.Println(words)
		return err
	})
	// Output: [ONE TWO THREE]
}

func ExampleClosure() {
	translator := eden.Closure("translator", func(name string, dictionary map[string]string) eden.Process[string, string] {
		return eden.NewProcess(name, eden.Pure(func(word string) string { return dictionary[word] }))
	})

	rts.Main(func(ctx context.Context) error {
		german := translator(map[string]string{"garden": "Garten", "apple": "Apfel"})
		words, err := streams.Collect(ctx, eden.Results(eden.Spawn(ctx, german, []string{"apple", "garden"})))
		fmt.Println(words)
		return err
	})
	// Output: [Apfel Garten]
}

func ExampleNewChan() {
	greeter := eden.NewProcess("greeter", func(ctx context.Context, replyTo eden.Chan[string]) (struct{}, error) {
		return struct{}{}, eden.Fill(ctx, replyTo, "hello")
	})

	rts.Main(func(ctx context.Context) error {
		name, reply := eden.NewChan[string](ctx)
		defer eden.Instantiate(ctx, greeter, name).Close()
		greeting, err := reply.Await(ctx)
		fmt.Println(greeting)
		return err
	})
	// Output: hello
}

// The words go straight from the first process to the second.
func ExampleRelease() {
	split := eden.NewProcess("split", func(ctx context.Context, text string) (eden.Remote[[]string], error) {
		return eden.Release(ctx, strings.Fields(text))
	})
	count := eden.NewProcess("count", func(ctx context.Context, r eden.Remote[[]string]) (int, error) {
		defer r.Free(ctx)
		words, err := eden.Fetch(ctx, r)
		return len(words), err
	})

	rts.Main(func(ctx context.Context) error {
		words, err := eden.Instantiate(ctx, split, "to be or not to be").Await(ctx)
		if err != nil {
			return err
		}
		n, err := eden.Instantiate(ctx, count, words).Await(ctx)
		fmt.Println(n)
		return err
	})
	// Output: 6
}

func ExampleMerge() {
	merged := eden.Merge(streams.Of("a", "c"), streams.Of("b"))
	fmt.Println(streams.Collect(context.Background(), streams.Sort(merged, strings.Compare)))
	// Output: [a b c] <nil>
}

func ExampleError() {
	errNegative := errors.New("the number is negative")
	root := eden.NewProcess("root", func(context.Context, int) (int, error) { return 0, errNegative })

	rts.Main(func(ctx context.Context) error {
		_, err := root.Run(ctx, -4)
		fmt.Println(err)
		fmt.Println(errors.Is(err, errNegative))
		return nil
	})
	// Output:
	// process "root" on PE 0: the number is negative
	// true
}

// The whole error suits a log, and its Err a client.
func ExampleError_panic() {
	divide := eden.NewProcess("divide", eden.Pure(func(n int) int { return 1 / n }))

	rts.Main(func(ctx context.Context) error {
		_, err := divide.Run(ctx, 0)
		failure, ok := errors.AsType[*eden.Error](err)
		if !ok {
			return err
		}
		fmt.Println(failure.Err)
		fmt.Println(strings.Contains(failure.Stack, "example_test.go"), strings.Count(err.Error(), failure.Stack))
		return nil
	})
	// Output:
	// panic: runtime error: integer divide by zero
	// true 1
}
