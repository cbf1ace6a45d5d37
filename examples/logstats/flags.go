package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goeden/goeden/examples/internal/reading"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
)

type flags struct {
	by, format, separator, out string
	skip                       int
	reading                    []files.Option
	paths                      []string
}

var extension = regexp.MustCompile(`\.(tsv|jsonl|ndjson|json)(\.gz|\.zst)?$`)

func parseFlags() (f flags) {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: logstats [--by path|method|status|hour] [--format csv|tsv|jsonl] [--out DIR] FILE…")
		flag.PrintDefaults()
	}
	flag.StringVar(&f.by, "by", "path", "what to group the requests by")
	flag.StringVar(&f.format, "format", "", "the format of the logs (default from the first FILE's extension, or else csv)")
	flag.StringVar(&f.separator, "separator", ",", "the `character` between the fields of CSV")
	flag.IntVar(&f.skip, "skip", 0, "drop the first `N` lines of each file")
	flag.StringVar(&f.out, "out", "", "write the rows to the new folder `DIR`, one file for each partition")
	options := reading.Flags(true)
	flag.Parse()
	f.reading = options()
	if f.paths = flag.Args(); len(f.paths) == 0 {
		refuse("name a file, or - for standard input")
	}
	if match := extension.FindStringSubmatch(strings.ToLower(f.paths[0])); f.format == "" && match != nil {
		f.format = match[1]
	}
	flag.Visit(func(set *flag.Flag) {
		if set.Name == "out" && f.out == "" {
			refuse("--out is empty: name a folder")
		}
	})
	switch {
	case slices.ContainsFunc(f.paths[1:], func(path string) bool { return strings.HasPrefix(path, "--") }):
		refuse("put the flags before the files")
	case keys[f.by] == nil:
		refuse("requests cannot be grouped by %q", f.by)
	case utf8.RuneCountInString(f.separator) != 1:
		refuse("--separator is %q: give one character, or --format tsv for tabs", f.separator)
	case f.skip < 0:
		refuse("--skip is %d: it must be 0 or more", f.skip)
	}
	switch f.format {
	case "", "csv":
	case "tsv":
		f.separator = "\t"
	case "jsonl", "ndjson", "json":
		f.format = "jsonl"
	default:
		refuse("there is no format %q", f.format)
	}
	return f
}

func (f flags) logs() streams.Stream[files.Split[request]] {
	options := append([]files.Option{files.SkipLines(f.skip)}, f.reading...)
	if f.format == "jsonl" {
		return files.JSONLines[request](f.paths, options...)
	}
	return files.CSVOf[request](f.paths, append(options, files.Header(fields...), files.Separator([]rune(f.separator)[0]))...)
}

func refuse(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "logstats: "+format+"\n", args...)
	flag.Usage()
	os.Exit(2)
}
