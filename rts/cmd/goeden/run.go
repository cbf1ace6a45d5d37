package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"github.com/goeden/goeden/internal/launch"
)

var runCommand = command{
	name:    "run",
	summary: "run a program on several PEs, each an OS process",
	run:     run,
	help: `Usage: goeden run [-n N] PROGRAM [ARGS...]

Runs PROGRAM on N PEs, each an OS process on this machine. For a binary, that is
the same as: EDEN_PES=N PROGRAM ARGS...

  -n N   the number of PEs, from 1 to 1024 (default: the usable cores)

PROGRAM is a binary, given as a path or as a name on PATH. Or it is a Go package
or .go file, which is built in a temporary folder that is removed afterwards.

Everything after PROGRAM is passed to it untouched. Standard input and signals
go to PE 0, and the exit status is the program's.

Environment:
  EDEN_LOST_AFTER   how long a PE may be silent before it is lost (default 8s)
  EDEN_WINDOW       the most elements that a stream runs ahead of its reader

Example:
  goeden run -n 2 ./examples/wordcount --top 10 book.txt
`,
}

func run(args []string) (status int, err error) {
	flags := flag.NewFlagSet("run", flag.ContinueOnError)
	pes := min(runtime.GOMAXPROCS(0), launch.MaxPEs)
	flags.Func("n", "", func(text string) (err error) {
		if pes, err = strconv.Atoi(text); err != nil || pes < 1 || pes > launch.MaxPEs {
			return fmt.Errorf("it must be a number from 1 to %d", launch.MaxPEs)
		}
		return nil
	})
	if err := parse(flags, args); err != nil {
		return 0, err
	}
	if flags.Arg(0) == "" {
		return 0, usageError{errors.New("name the program to run: a binary, a Go package or a .go file")}
	}
	p, err := locate(flags.Arg(0))
	if err != nil {
		return 0, err
	}
	if err := os.Setenv("EDEN_PES", strconv.Itoa(pes)); err != nil {
		return 0, err
	}
	if !p.source {
		return become(p.path, flags.Args())
	}

	s, err := newScratch()
	if err != nil {
		return 0, err
	}
	defer s.close()
	binary, err := s.build(p.path)
	if err != nil {
		return 0, err
	}
	return s.run(attached(binary, flags.Args()[1:]...))
}
