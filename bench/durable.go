package main

import (
	"context"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/mapreduce"
	"github.com/goeden/goeden/streams"
)

const stragglerWorkers = 4

// Each input is a timed wait, which is ten times as long on PE 1.
var dawdling = mapreduce.Folded(func(ctx context.Context, n int, emit func(int, int)) error {
	wait := 10 * time.Millisecond
	if eden.SelfPE(ctx) == 1 {
		wait *= 10
	}
	time.Sleep(wait)
	emit(n%10, n)
	return nil
}, add)

var stragglers = map[string]eden.Process[streams.Stream[int], streams.Stream[mapreduce.Pair[int, int]]]{
	"with backups": mapreduce.Durable("backups", dawdling, mapreduce.Workers(stragglerWorkers)),
	"without":      mapreduce.Durable("noBackups", dawdling, mapreduce.Workers(stragglerWorkers), mapreduce.NoBackups()),
}

var withStraggler = distributed("straggler", func(ctx context.Context, j job) error {
	sums, err := stragglers[j.Kind].Run(ctx, streams.Range(0, j.N))
	if err != nil {
		return err
	}
	return say(streams.Collect(ctx, sums))
})

func durableBackups(b *bench) {
	variant := func(kind string) contender {
		return withStraggler(kind, job{Kind: kind, N: b.size(640, 16)}).on(1 + stragglerWorkers)
	}
	runs := b.alternate(variant("with backups"), variant("without"))
	b.compare(wallTime, runs[0], runs[1], atMost(1))
}
