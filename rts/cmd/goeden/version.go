package main

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
)

var versionCommand = command{
	name:    "version",
	summary: "print the version",
	help:    "Usage: goeden version\n\nPrints the version of goeden, and the Go version and platform that it was built for.\n",
	run: func(args []string) (int, error) {
		flags := flag.NewFlagSet("version", flag.ContinueOnError)
		if err := parse(flags, args); err != nil {
			return 0, err
		}
		if flags.NArg() > 0 {
			return 0, usageError{errors.New("it takes no arguments")}
		}
		version := "(devel)"
		if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
			version = build.Main.Version
		}
		_, err := fmt.Printf("goeden %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return 0, err
	},
}
