// Sumeuler prints the sum of Euler's totient from 1 to N, with a choice of skeleton.
//
//	sumeuler [--skeleton mapfold|mapreduce|workpool] N
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strconv"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/examples/sumeuler/euler"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/skeletons/mapreduce"
	"github.com/goeden/goeden/streams"
)

func add(a, b int) int { return a + b }

var (
	mapFold  = skeletons.MapFold("mapfold", eden.Pure(euler.Phi), add, 0)
	workpool = skeletons.Workpool("workpool", eden.Pure(euler.Phi), skeletons.AsFinished())
	oneKey   = mapreduce.Transposed("mapreduce", mapreduce.Folded(func(_ context.Context, k int, emit func(int, int)) error {
		emit(0, euler.Phi(k))
		return nil
	}, add))
)

var sums = map[string]func(context.Context, streams.Stream[int]) (int, error){
	"mapfold": mapFold.Run,
	"workpool": skeletons.Fuse(workpool.Run, func(ctx context.Context, totients streams.Stream[int]) (int, error) {
		return streams.Fold(ctx, totients, 0, add)
	}),
	"mapreduce": skeletons.Fuse(oneKey.Run, func(ctx context.Context, keys streams.Stream[mapreduce.Pair[int, int]]) (int, error) {
		return streams.Fold(ctx, keys, 0, func(sum int, p mapreduce.Pair[int, int]) int { return sum + p.Value })
	}),
}

func main() {
	skeleton := flag.String("skeleton", "mapfold", "mapfold, mapreduce or workpool")
	flag.Parse()
	n, err := strconv.ParseUint(flag.Arg(0), 10, 31)
	switch {
	case flag.NArg() != 1:
		usage("give one number, after the flags")
	case err != nil:
		usage("N is %q: it must be a whole number from 0 to 2147483647", flag.Arg(0))
	case sums[*skeleton] == nil:
		usage("there is no skeleton %q", *skeleton)
	}
	rts.Main(func(ctx context.Context) error {
		sum, err := sums[*skeleton](ctx, streams.Range(1, int(n)+1))
		if err == nil {
			_, err = fmt.Println(sum)
		}
		return err
	})
}

func usage(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "sumeuler: "+format+"\nusage: sumeuler [--skeleton mapfold|mapreduce|workpool] N\n", args...)
	os.Exit(2)
}
