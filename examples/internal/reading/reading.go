// Package reading has the flags by which the examples read their files.
package reading

import (
	"context"
	"errors"
	"flag"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/streams/files"
)

// Flags defines --inline and --max-line, and for CSV --unquoted. It returns the
// function that gives their options once they are parsed.
func Flags(csv bool) func() []files.Option {
	var inline, unquoted bool
	var longest int
	flag.BoolVar(&inline, "inline", false, "read on PE 0 and send the text, for files that grow or that workers cannot see")
	SizeVar(&longest, "max-line", "refuse a line longer than `SIZE` (default 64MiB)")
	if csv {
		flag.BoolVar(&unquoted, "unquoted", false, "a quote in a CSV field is an ordinary character")
	}
	return func() (options []files.Option) {
		if inline {
			options = append(options, files.Inline())
		}
		if longest > 0 {
			options = append(options, files.MaxRecord(longest))
		}
		if unquoted {
			options = append(options, files.Unquoted())
		}
		return options
	}
}

// SizeVar defines a flag for a number of bytes.
func SizeVar(p *int, name, usage string) {
	flag.Func(name, usage, func(size string) error {
		bytes, err := humanize.ParseBytes(size)
		if err != nil || bytes < 64<<10 {
			return errors.New("give a size such as 64MiB, and at least 64KiB")
		}
		*p = int(min(bytes, math.MaxInt))
		return nil
	})
}

// Main is [rts.Main], with errors that name the flag where the library names an option.
func Main(program func(context.Context) error) {
	rts.Main(func(ctx context.Context) error {
		if err := program(ctx); err != nil {
			return reworded{err}
		}
		return nil
	})
}

var asFlags = strings.NewReplacer(
	"(files.Inline)", "(--inline)",
	"raise files.MaxRecord", "raise --max-line",
	"use files.Unquoted", "use --unquoted",
	"files.Separator:", "--separator:",
	"files.Unquoted applies", "--unquoted applies",
)

type reworded struct{ error }

func (e reworded) Error() string { return asFlags.Replace(e.error.Error()) }
func (e reworded) Unwrap() error { return e.error }
