// Pagerank prints each node of a graph and its PageRank, by falling rank and then by node.
//
//	pagerank [--rounds N] [--tolerance E] [--top N] FILE…
//
// Each line of a FILE is an edge, as two integers. A # begins a comment. With --tolerance, the
// rounds stop once the ranks change by less than E in all, or at --rounds if that is given.
// Otherwise it is an error if 1,000 rounds are not enough.
package main

import (
	"bufio"
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/skeletons/dataset"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
)

type settings struct {
	paths       []string
	rounds, top int
	tolerance   float64
	roundsGiven bool
}

func main() {
	s := parseFlags()
	rts.Main(func(ctx context.Context) error {
		ranks, err := pagerank.Run(ctx, s)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(os.Stdout)
		err = streams.ForEach(ctx, ranks, func(r rank) error {
			_, err := fmt.Fprintf(out, "%d\t%v\n", r.Key, r.Value)
			return err
		})
		return cmp.Or(err, out.Flush())
	})
}

func parseFlags() (s settings) {
	flag.IntVar(&s.rounds, "rounds", 10, "run `N` rounds; with --tolerance, at most so many")
	flag.Float64Var(&s.tolerance, "tolerance", 0, "stop once the changes of all ranks add up to less than `E`")
	flag.IntVar(&s.top, "top", 0, "print only the first `N` nodes")
	flag.Parse()
	s.paths = flag.Args()
	lateFlag := slices.ContainsFunc(s.paths, func(path string) bool { return strings.HasPrefix(path, "--") })
	if len(s.paths) == 0 || lateFlag || s.rounds < 0 || s.top < 0 || s.tolerance < 0 || math.IsNaN(s.tolerance) {
		fmt.Fprintln(os.Stderr, "pagerank: give at least one FILE, after the flags, and no negative number")
		flag.Usage()
		os.Exit(2)
	}
	flag.Visit(func(f *flag.Flag) { s.roundsGiven = s.roundsGiven || f.Name == "rounds" })
	if s.tolerance > 0 && !s.roundsGiven {
		s.rounds = 1000
	}
	return s
}

// An edge leads from its Key to its Value.
type edge = dataset.Pair[int, int]

func parseEdge(_ context.Context, line files.Entry[string], emit func(edge)) error {
	text, err := line.Value()
	if err != nil {
		return err
	}
	text, _, _ = strings.Cut(text, "#")
	var ends [2]int
	fields := 0
	for field := range strings.FieldsSeq(text) {
		if fields < len(ends) && err == nil {
			ends[fields], err = strconv.Atoi(field)
		}
		fields++
	}
	switch {
	case fields == 0:
	case fields != len(ends) || err != nil:
		return fmt.Errorf("%s:%d: an edge is two integers with spaces or a tab between them, not %.80q", line.File, line.Line, text)
	default:
		emit(edge{Key: ends[0], Value: ends[1]})
	}
	return nil
}
