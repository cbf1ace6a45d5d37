// Logstats groups the requests in web server logs, and prints a CSV row for each
// group: its requests, server errors, bytes, and mean and longest time.
//
//	logstats [--by path|method|status|hour] [--format csv|tsv|jsonl] [--out DIR] FILE…
//
// A log is CSV with a header, or JSON Lines. A request has the fields time (in
// RFC 3339), method, path, status, bytes and ms. A FILE may be compressed, a
// folder, a pattern, or - for standard input.
package main

import (
	"context"
	"encoding/csv"
	"os"
	"strings"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/examples/internal/reading"
	"github.com/goeden/goeden/skeletons/mapreduce"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
)

type group = mapreduce.Pair[string, stats]

func main() {
	f := parseFlags()
	key, header := keys[f.by], append([]string{f.by}, statsColumns...)
	job := mapreduce.Folded(func(ctx context.Context, log files.Split[request], emit func(string, stats)) error {
		return log.ForEach(ctx, func(r request) error {
			if err := r.check(); err != nil {
				return err
			}
			emit(strings.TrimSpace(key(r)), statsOf(r))
			return nil
		})
	}, stats.add)

	if f.out == "" {
		grouping := mapreduce.Transposed("logstats", job)
		reading.Main(func(ctx context.Context) error {
			groups, err := grouping.Run(ctx, f.logs())
			if err != nil {
				return err
			}
			return show(ctx, header, sortedRows(groups))
		})
		return
	}

	folder := files.NewFolder(f.out)
	saving := mapreduce.Transposed("logstats", mapreduce.Finish(job, func(partition int, groups streams.Stream[group]) streams.Stream[files.Part] {
		return files.WriteCSV(folder, partition, sortedRows(groups), files.Header(header...))
	}))
	reading.Main(func(ctx context.Context) error {
		parts, err := saving.Run(ctx, f.logs())
		if err != nil {
			return err
		}
		return folder.Commit(ctx, parts)
	})
}

func sortedRows(groups streams.Stream[group]) streams.Stream[[]string] {
	sorted := mapreduce.Sort(groups, func(a, b group) int { return strings.Compare(a.Key, b.Key) })
	return streams.Map(sorted, eden.Pure(func(g group) []string { return append([]string{g.Key}, g.Value.cells()...) }))
}

// show prints nothing if the job fails, since the header waits in the writer's buffer.
func show(ctx context.Context, header []string, rows streams.Stream[[]string]) error {
	out := csv.NewWriter(os.Stdout)
	if err := streams.ForEach(ctx, streams.Concat(streams.Of(header), rows), out.Write); err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}
