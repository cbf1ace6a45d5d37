package main

import (
	"context"
	"fmt"
	"time"

	"github.com/goeden/goeden/skeletons/elastic"
	"github.com/goeden/goeden/streams"
)

// These rows repeat the experiments of Buono, Danelutto and Lametti's paper on
// MareMare. The grain is a timed wait, so that 20 workers need not have 20 cores.

const (
	bagItems = 60
	itemInts = 2048
)

var (
	serviceTime  = figure{"service time", "ms", 1e-3}
	efficiency   = figure{"efficiency", "%", 0.01}
	workerCounts = []int{1, 2, 4, 8, 12, 16, 20}
)

// An item is a vector, and how long it takes to map it or to add it.
type item struct {
	mapping, adding time.Duration
	values          []int64
}

func squareItem(_ context.Context, in item) (item, error) {
	time.Sleep(in.mapping)
	out := item{adding: in.adding, values: make([]int64, len(in.values))}
	for i, value := range in.values {
		out.values[i] = value * value
	}
	return out, nil
}

func addItems(sum, next item) item {
	time.Sleep(next.adding)
	if sum.values == nil {
		sum.values = make([]int64, len(next.values))
	}
	for i, value := range next.values {
		sum.values[i] += value
	}
	return sum
}

var (
	often         = elastic.ReportEvery(200 * time.Millisecond)
	fusedSquares  = elastic.MapReduce("fusedSquares", squareItem, addItems, item{}, often)
	mappedSquares = elastic.Map("mappedSquares", squareItem, often)
	addedSquares  = elastic.Reduce("addedSquares", addItems, item{}, often)
)

// bagsOf returns n bags like model, in which each value is the bag's number.
func bagsOf(n int, model item) streams.Stream[[]item] {
	return streams.Map(streams.Range(0, n), func(_ context.Context, number int) ([]item, error) {
		model.values = make([]int64, itemInts)
		for i := range model.values {
			model.values[i] = int64(number)
		}
		bag := make([]item, bagItems)
		for i := range bag {
			bag[i] = model
		}
		return bag, nil
	})
}

// The service time is that of the whole run, with the workers' start and the last
// bag's tail. Keys is the grain in microseconds.
var streamBags = distributed("bags", func(ctx context.Context, j job) (err error) {
	began, sums := time.Now(), streams.Stream[item]{}
	bags := bagsOf(j.N, item{mapping: time.Duration(j.Keys) * time.Microsecond})
	if j.Kind == "fused" {
		sums, err = fusedSquares.Run(ctx, bags)
	} else if bags, err = mappedSquares.Run(ctx, bags); err == nil {
		sums, err = addedSquares.Run(ctx, bags)
	}
	if err != nil {
		return err
	}
	digest, err := streams.Fold(ctx, sums, func(digest int64, sum item) int64 { return 31*digest + sum.values[itemInts-1] }, 0)
	serviceTime.report(since(began) / float64(j.N))
	return say(digest, err)
})

// bagRun has enough bags for about a second's work.
func (b *bench) bagRun(kind string, grain time.Duration, workers int) contender {
	bags := b.size(max(2, min(100, int(time.Second*time.Duration(workers)/(grain*bagItems)))), 1)
	var digest int64
	for number := range int64(bags) {
		digest = 31*digest + bagItems*number*number
	}
	name := fmt.Sprintf("%s, grain %v, %d workers", kind, grain, workers)
	return streamBags(name, job{Kind: kind, N: bags, Keys: int(grain.Microseconds())}).on(1 + workers).expect(said(digest))
}

// sweep measures each number of workers.
func (b *bench) sweep(name, kind string, grain time.Duration) (runs []series, times curve) {
	var contenders []contender
	for _, n := range workerCounts {
		contenders = append(contenders, b.bagRun(kind, grain, n))
	}
	runs, times.name = b.alternate(contenders...), name
	for i, s := range runs {
		if values := b.values(serviceTime, s); values != nil {
			times.points = append(times.points, point{float64(workerCounts[i]), 1e3 * median(values)})
		}
	}
	return runs, times
}

func elasticScaling(b *bench) {
	times := chart{title: "Service time", x: "workers", y: "ms for each bag", logarithmic: true}
	speed := chart{title: "Scalability", x: "workers", y: "speed, to that of 1 worker"}
	for _, grain := range []time.Duration{time.Millisecond, 4 * time.Millisecond, 16 * time.Millisecond} {
		runs, c := b.sweep(fmt.Sprint("grain ", grain), "fused", grain)
		if b.err != nil {
			return
		}
		gain := curve{name: c.name}
		for _, p := range c.points {
			gain.points = append(gain.points, point{p.x, c.points[0].y / p.y})
		}
		times.curves, speed.curves = append(times.curves, c), append(speed.curves, gain)
		most, last := runs[len(runs)-1], gain.points[len(gain.points)-1]
		for i, s := range most.samples {
			s.figures[efficiency.name] = runs[0].samples[i].figures[serviceTime.name] / s.figures[serviceTime.name] / last.x
		}
		if grain > 10*time.Millisecond {
			b.show(efficiency, most, atLeast(90))
		} else {
			b.show(efficiency, most, goal{})
		}
	}
	speed.curves = append(speed.curves, curve{name: "ideal", points: []point{{1, 1}, {20, 20}}, guide: true})
	b.draw("elastic-scaling", times, speed)
}

func elasticFusion(b *bench) {
	var charts []chart
	for _, grain := range []time.Duration{time.Millisecond, 4 * time.Millisecond} {
		fused, fusedTimes := b.sweep("MapReduce", "fused", grain)
		composed, composedTimes := b.sweep("Map, then Reduce", "composed", grain)
		for _, i := range []int{0, len(workerCounts) - 1} {
			b.compare(serviceTime, fused[i], composed[i], goal{})
		}
		charts = append(charts, chart{title: fmt.Sprint("Fused and composed, at a grain of ", grain), x: "workers", y: "ms for each bag",
			logarithmic: true, curves: []curve{fusedTimes, composedTimes}})
	}
	b.draw("elastic-fusion", charts...)
}
