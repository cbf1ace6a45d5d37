package skeletons_test

import (
	"context"
	"fmt"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

// The second pass needs the result of the first, so it is defined in a closure.
func Example_twoPasses() {
	type pass = eden.Process[streams.Stream[int], int]
	add := func(a, b int) int { return a + b }
	total := skeletons.Reduce("total of the marks", add, 0)
	spread := eden.Closure("spread of the marks", func(name string, mean int) pass {
		return skeletons.MapFold(name, eden.Pure(func(x int) int { return (x - mean) * (x - mean) }), add, 0)
	})

	rts.Main(func(ctx context.Context) error {
		marks := []int{2, 4, 4, 4, 5, 5, 7, 9}
		sum, err := total.Run(ctx, streams.Of(marks...))
		if err != nil {
			return err
		}
		mean := sum / len(marks)
		squares, err := spread(mean).Run(ctx, streams.Of(marks...))
		fmt.Println("mean", mean, "variance", squares/len(marks))
		return err
	})
	// Output: mean 5 variance 4
}
