package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/elastic"
	"github.com/goeden/goeden/streams"
)

const (
	resizeGrain = 10 * time.Millisecond
	momentName  = "at %g s"
)

// The script starts with 4 workers. A step with no command kills half of them.
var script = []struct {
	mark
	command elastic.Command
}{
	{mark{2, "8 workers"}, elastic.Resize(8)},
	{mark{4, "16 workers"}, elastic.Resize(16)},
	{mark{6, "8 are killed"}, elastic.Command{}},
	{mark{8, "6 workers"}, elastic.Resize(6)},
}

var processID = eden.NewProcess("processID", func(context.Context, struct{}) (int, error) { return os.Getpid(), nil })

func killHalf(ctx context.Context) error {
	victims := eden.PEs(ctx)[1 : 1+eden.NumPE(ctx)/2]
	return streams.ForEach(ctx, eden.Results(eden.Spawn(ctx, processID, make([]struct{}, len(victims)), eden.On(victims...))), func(id int) error {
		process, err := os.FindProcess(id)
		if err != nil {
			return err
		}
		return process.Kill()
	})
}

func playScript(ctx context.Context, yield func(elastic.Command) bool) error {
	began := time.Now()
	for _, step := range script {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Duration(step.x*float64(time.Second)) - time.Since(began)):
		}
		if step.command == (elastic.Command{}) {
			if err := killHalf(ctx); err != nil {
				return err
			}
		} else if !yield(step.command) {
			break
		}
	}
	return nil
}

// follow reports each service time, and prints a digest of the results.
func follow[Out any](ctx context.Context, s elastic.Skeleton[[]item, Out], bags streams.Stream[[]item], value func(Out) int64) error {
	results, reports, err := s.Steer(ctx, bags, streams.New(playScript))
	if err != nil {
		return err
	}
	digest := eden.Async(ctx, func(ctx context.Context) (int64, error) {
		return streams.Fold(ctx, results, func(digest int64, result Out) int64 { return 31*digest + value(result) }, 0)
	})
	var last elastic.Report
	err = streams.ForEach(ctx, reports, func(r elastic.Report) error {
		if last.ServiceTime > 0 { // the final report is of the stream running dry
			figure{name: fmt.Sprintf(momentName, last.Elapsed.Seconds())}.report(last.ServiceTime.Seconds())
		}
		last = r
		return nil
	})
	if err != nil {
		return err
	}
	return say(digest.Await(ctx))
}

var resizedBags = distributed("resize", func(ctx context.Context, j job) error {
	sum := func(sum item) int64 { return sum.values[0] }
	switch j.Kind {
	case "Map":
		return follow(ctx, mappedSquares, bagsOf(j.N, item{mapping: resizeGrain}), func(squares []item) int64 { return int64(len(squares)) * sum(squares[0]) })
	case "Reduce": // its input is squared already, so that all three agree
		return follow(ctx, addedSquares, mappedSquares.Sequential(bagsOf(j.N, item{adding: resizeGrain})), sum)
	}
	return follow(ctx, fusedSquares, bagsOf(j.N, item{mapping: resizeGrain}), sum)
})

func elasticResizing(b *bench) {
	var contenders []contender
	for _, kind := range []string{"Map", "Reduce", "MapReduce"} {
		contenders = append(contenders, resizedBags(kind, job{Kind: kind, N: b.size(160, 2)}).on(1+4))
	}
	c := chart{title: "Service time through resizes and a crash, from 4 workers", x: "seconds", y: "ms for each bag", wide: true}
	for _, step := range script {
		c.marks = append(c.marks, step.mark)
	}
	for _, s := range b.repeat(1, contenders...) {
		if b.show(wallTime, s, goal{}); b.err != nil {
			return
		}
		times := curve{name: s.name}
		for name, seconds := range s.samples[0].figures {
			var at float64
			if _, err := fmt.Sscanf(name, momentName, &at); err == nil {
				times.points = append(times.points, point{at, 1e3 * seconds})
			}
		}
		slices.SortFunc(times.points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		c.curves = append(c.curves, times)
	}
	b.draw("elastic-resizing", c)
}
