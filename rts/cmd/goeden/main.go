// Goeden starts programs that are written with the goeden library.
//
// Usage:
//
//	goeden run [-n N] [--hosts FILE] PROGRAM [ARGS...]
//	goeden status [--at ADDRESS]
//	goeden scale [--at ADDRESS] WORKERS
//	goeden kube --image IMAGE -n N -- [ARGS...]
//
// "goeden help" lists the commands, and "goeden help COMMAND" has the details.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
)

// A command is a subcommand. Each has a file of its own.
type command struct {
	name, summary, help string
	// run returns the exit status, unless it fails itself.
	run func(args []string) (status int, err error)
}

var commands = []command{runCommand, statusCommand, scaleCommand, kubeCommand, versionCommand}

// A usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func main() {
	if len(os.Args) == 3 && os.Args[1] == janitorCommand {
		sweep(os.Args[2], os.Stdin)
		return
	}
	os.Exit(dispatch(os.Args[1:]))
}

func dispatch(args []string) (status int) {
	if len(args) == 0 {
		overview(os.Stderr)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 {
			overview(os.Stdout)
			return 0
		}
		args = []string{args[1], "--help"}
	}
	if args[0] == "--version" || args[0] == "-version" {
		args[0] = versionCommand.name
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		fmt.Fprintf(os.Stderr, "goeden: there is no command %q\n\n", args[0])
		overview(os.Stderr)
		return 2
	}
	c := commands[i]
	status, err := c.run(args[1:])
	switch {
	case err == nil:
		return status
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(c.help)
		return 0
	case errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "goeden %s: %v\nSee \"goeden help %[1]s\".\n", c.name, err)
		return 2
	}
	fmt.Fprintf(os.Stderr, "goeden %s: %v\n", c.name, err)
	if s, ok := errors.AsType[signalled](err); ok {
		return s.status()
	}
	return 1
}

func overview(w io.Writer) {
	fmt.Fprint(w, "Usage: goeden COMMAND [ARGS...]\n\nStarts, watches and resizes programs that are written with the goeden library.\n\nCommands:\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-8s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nExample:\n  goeden run -n 4 . ARGS...   # the package in this folder, on four OS processes\n\nSee \"goeden help COMMAND\" for more.\n")
}
