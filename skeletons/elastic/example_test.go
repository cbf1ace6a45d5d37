package elastic_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/skeletons/elastic"
	"github.com/goeden/goeden/streams"
)

var (
	sumSquares = elastic.MapReduce("sumSquares", eden.Pure(func(n int) int { return n * n }), func(a, b int) int { return a + b }, 0)
	shout      = elastic.Map("shout", eden.Pure(strings.ToUpper))
	glue       = elastic.Reduce("glue", func(a, b string) string { return a + b }, "")
	collatz    = elastic.Workpool("collatz", eden.Pure(func(n int) (steps int) {
		for ; n > 1; steps++ {
			n = []int{n / 2, 3*n + 1}[n%2]
		}
		return steps
	}))
)

// demo is rts.Main for an example, which must return.
func demo(main func(context.Context) error) {
	runtime, err := rts.Start(context.Background(), rts.Config{})
	if err == nil {
		defer runtime.Close()
		err = main(runtime.Context(context.Background()))
	}
	if err != nil {
		log.Print(err)
	}
}

func show[T any](item T) error {
	_, err := fmt.Println(item)
	return err
}

func ExampleMapReduce() {
	demo(func(ctx context.Context) error {
		bags := streams.Chunk(streams.Iterate(0, func(n int) int { return n + 1 }), 10) // endless
		sums, err := sumSquares.Run(ctx, bags)
		if err != nil {
			return err
		}
		return streams.ForEach(ctx, streams.Take(sums, 3), show)
	})
	// Output:
	// 285
	// 2185
	// 6085
}

func ExampleMap() {
	demo(func(ctx context.Context) error {
		loud, err := shout.Run(ctx, streams.Of([]string{"e", "d", "e", "n"}, []string{"g", "o"}))
		if err != nil {
			return err
		}
		words, err := glue.Run(ctx, loud)
		if err != nil {
			return err
		}
		return streams.ForEach(ctx, words, show)
	})
	// Output:
	// EDEN
	// GO
}

func ExampleWorkpool() {
	demo(func(ctx context.Context) error {
		steps, err := collatz.Run(ctx, streams.Of(6, 27, 97))
		if err != nil {
			return err
		}
		return streams.ForEach(ctx, steps, show)
	})
	// Output:
	// 8
	// 111
	// 118
}

func ExampleSkeleton_Steer() {
	demo(func(ctx context.Context) error {
		bags, feed := streams.Pipe[[]int]()
		sums, reports, err := sumSquares.Steer(ctx, bags, streams.Of(elastic.Resize(5)))
		if err != nil {
			return err
		}
		readings, failure := streams.ToSeq(ctx, reports)
		for report := range readings {
			if report.Wanted == 5 && len(report.Workers) == 5 {
				fmt.Println("5 workers")
				break
			}
		}
		if err := failure(); err != nil {
			return err
		}
		feed.Send([]int{3, 4})
		feed.Close(nil)
		return streams.ForEach(ctx, sums, show)
	})
	// Output:
	// 5 workers
	// 25
}
