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
