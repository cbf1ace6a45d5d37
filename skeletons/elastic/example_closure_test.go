package elastic_test

import (
	"context"
	"fmt"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/skeletons/elastic"
	"github.com/goeden/goeden/streams"
)

// A closure returns a plain process, so a skeleton that is built from a value of
// the run is steered inside one.
func ExampleSkeleton_Steer_closure() {
	type orders struct {
		tasks    streams.Stream[int]
		commands streams.Stream[elastic.Command]
	}
	type outcome struct {
		results streams.Stream[int]
		reports streams.Stream[elastic.Report]
	}
	times := eden.Closure("steered times", func(name string, factor int) eden.Process[orders, outcome] {
		pool := elastic.Workpool(name+"/pool", eden.Pure(func(n int) int { return factor * n }))
		return eden.NewProcess(name, func(ctx context.Context, in orders) (outcome, error) {
			results, reports, err := pool.Steer(ctx, in.tasks, in.commands)
			return outcome{results, reports}, err
		})
	})

	rts.Main(func(ctx context.Context) error {
		out, err := times(7).Run(ctx, orders{streams.Range(1, 5), streams.Of(elastic.Resize(2))})
		if err != nil {
			return err
		}
		out.reports.Close()
		products, err := streams.Collect(ctx, out.results)
		fmt.Println(products)
		return err
	})
	// Output: [7 14 21 28]
}
