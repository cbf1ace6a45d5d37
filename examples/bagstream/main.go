// Bagstream is MareMare's synthetic benchmark. Bag i holds the integers from i·S
// up to (i+1)·S−1. The map waits for the grain and squares, and the reduce adds.
//
//	bagstream [--skeleton mapreduce|composed] [--bags B] [--size S] [--grain DURATION] [--target DURATION]
//
// It prints "i<TAB>sum" as each bag completes, and tells of its workers and its
// service time on standard error. Kill a worker while it runs, and watch.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/skeletons/elastic"
	"github.com/goeden/goeden/streams"
)

func main() {
	f := parseFlags()
	square := func(ctx context.Context, n uint64) (wide, error) { return product(n, n), wait(ctx, f.grain) }
	fused := elastic.MapReduce("sumSquares", square, add, wide{}, elastic.Target(f.target))
	squares := elastic.Map("squares", square, elastic.Target(f.target))
	adders := 0 // one on each PE
	if f.target > 0 {
		adders = 1 // so that the map can give back the PEs that it recruits
	}
	total := elastic.Reduce("sum", add, wide{}, elastic.Workers(adders))

	rts.Main(func(ctx context.Context) error {
		bags := streams.Map(streams.Range(0, f.bags), eden.Pure(f.bag))
		if f.skeleton == "mapreduce" {
			return watch(ctx, fused, bags, func(sums streams.Stream[wide]) error { return show(ctx, sums) })
		}
		return watch(ctx, squares, bags, func(squared streams.Stream[[]wide]) error {
			sums, err := total.Run(ctx, squared)
			if err != nil {
				return err
			}
			return show(ctx, sums)
		})
	})
}

// watch runs a skeleton, and prints its reports while use reads its results.
func watch[Out any](ctx context.Context, s elastic.Skeleton[[]uint64, Out], bags streams.Stream[[]uint64], use func(streams.Stream[Out]) error) error {
	results, reports, err := s.Steer(ctx, bags, streams.Of[elastic.Command]())
	if err != nil {
		return err
	}
	told := eden.Async(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, streams.ForEach(ctx, reports, tell) })
	if err := use(results); err != nil {
		return err
	}
	_, err = told.Await(ctx)
	return err
}

func tell(r elastic.Report) error {
	for _, news := range r.News {
		fmt.Fprintf(os.Stderr, "%6.1fs  %s: %s\n", news.At.Seconds(), news.Kind, news.Text)
	}
	if r.ServiceTime > 0 {
		fmt.Fprintf(os.Stderr, "%6.1fs  service time %v, workers %d, busy %.0f%%\n",
			r.Elapsed.Seconds(), r.ServiceTime.Round(time.Microsecond), len(r.Workers), 100*r.Utilization)
	}
	return nil
}

func show(ctx context.Context, sums streams.Stream[wide]) error {
	bag := -1
	return streams.ForEach(ctx, sums, func(sum wide) error {
		bag++
		_, err := fmt.Printf("%d\t%v\n", bag, sum)
		return err
	})
}

func (f flags) bag(i int) []uint64 {
	items := make([]uint64, f.size)
	for j := range items {
		items[j] = uint64(i)*uint64(f.size) + uint64(j)
	}
	return items
}

func wait(ctx context.Context, grain time.Duration) error {
	if grain == 0 {
		return nil
	}
	select {
	case <-time.After(grain):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
