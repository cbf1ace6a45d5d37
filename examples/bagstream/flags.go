package main

import (
	"flag"
	"fmt"
	"os"
	"time"
)

// Within these, a sum fits in a wide.
const (
	maxSize  = 1 << 26
	maxItems = 1 << 50
)

type flags struct {
	skeleton      string
	bags, size    int
	grain, target time.Duration
}

func parseFlags() (f flags) {
	flag.StringVar(&f.skeleton, "skeleton", "mapreduce", "mapreduce, which is fused, or composed, which is a map and then a reduce")
	flag.IntVar(&f.bags, "bags", 20, "the number of bags")
	flag.IntVar(&f.size, "size", 100, "the number of items in a bag")
	flag.DurationVar(&f.grain, "grain", time.Millisecond, "how long the map waits for each item")
	flag.DurationVar(&f.target, "target", 0, "add and remove workers so as to finish a bag this often")
	flag.Parse()
	var problem string
	switch {
	case flag.NArg() > 0:
		problem = fmt.Sprintf("it takes only flags, and %q is not one", flag.Arg(0))
	case f.skeleton != "mapreduce" && f.skeleton != "composed":
		problem = fmt.Sprintf("--skeleton is %q: it must be mapreduce or composed", f.skeleton)
	case f.size < 0 || f.size > maxSize:
		problem = fmt.Sprintf("--size is %d: it must be between 0 and %d", f.size, maxSize)
	case f.bags < 0 || int64(f.bags) > maxItems/int64(max(1, f.size)):
		problem = fmt.Sprintf("--bags is %d: at this size it must be between 0 and %d", f.bags, maxItems/int64(max(1, f.size)))
	case f.grain < 0 || f.target < 0:
		problem = "--grain and --target cannot be negative"
	default:
		return f
	}
	fmt.Fprintln(os.Stderr, "bagstream:", problem)
	os.Exit(2)
	return f
}
