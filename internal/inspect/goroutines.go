// Package inspect asks the Go runtime about this OS process.
package inspect

import (
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	library      = "github.com/goeden/goeden/"
	maxDumpBytes = 256 << 20
)

// Restless reports whether a goroutine of the program's own may yet do something
// unprompted: it computes, sleeps, or waits for anything but the library or other
// goroutines. No probe knows of the goroutines that a program starts by itself.
//
// It stops the world for a moment, so call it seldom.
func Restless() bool {
	own := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		own = info.Main.Path
	}
	for size := 1 << 20; size <= maxDumpBytes; size *= 4 {
		dump := make([]byte, size)
		if n := runtime.Stack(dump, true); n < size {
			stacks := strings.Split(string(dump[:n]), "\n\n")[1:] // the first is the caller's
			return slices.ContainsFunc(stacks, func(stack string) bool { return restless(stack, own) })
		}
	}
	return true
}

// restless judges a goroutine by its innermost function outside the standard library.
func restless(stack, module string) bool {
	lines := strings.Split(stack, "\n")
	if strings.Contains(lines[0], "[sync.WaitGroup.Wait") || strings.Contains(lines[0], "[coroutine") {
		return false
	}
	for i := 1; i+1 < len(lines); i += 2 {
		function, file := lines[i], lines[i+1]
		first, _, nested := strings.Cut(function[:max(0, strings.LastIndexByte(function, '('))], "/")
		switch {
		case strings.HasPrefix(function, "created by "), strings.HasPrefix(function, "testing."), strings.HasPrefix(function, "testing/"):
			return false
		case strings.HasPrefix(function, "main."), strings.Contains(file, "_test.go:"):
			return true
		case strings.HasPrefix(function, library), strings.HasPrefix(function, "github.com/hashicorp/yamux."):
			return false
		case nested && strings.Contains(first, "."), strings.HasPrefix(function, module+"/"), strings.HasPrefix(function, module+"."):
			return true
		}
	}
	return false
}
