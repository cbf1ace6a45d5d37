// Package program lets an example's tests run it as a user would.
package program

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const marker = "GOEDEN_EXAMPLE_MAIN"

// Main is the body of TestMain. In a binary started by [Run] it calls main.
func Main(m *testing.M, main func()) {
	if os.Getenv(marker) != "" {
		main()
		return
	}
	m.Run()
}

// An Outcome is what a run printed, and its exit status.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

// Run runs the example on so many OS processes, or embedded if that is 0.
func Run(t *testing.T, processes int, args ...string) Outcome {
	t.Helper()
	return Feed(t, nil, processes, args...)
}

// Feed is [Run] with text on standard input.
func Feed(t *testing.T, stdin io.Reader, processes int, args ...string) Outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	cmd.Env = append(os.Environ(), marker+"=1", "GORACE=atexit_sleep_ms=0")
	if processes > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("EDEN_PES=", processes))
	}
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Refuses checks that the example fails, prints no result, and gives the reason.
func Refuses(t *testing.T, reason string, args ...string) {
	t.Helper()
	if got := Run(t, 0, args...); got.Status == 0 || got.Stdout != "" || !strings.Contains(got.Stderr, reason) {
		t.Errorf("%q: want a refusal that says %q, got %+v", args, reason, got)
	}
}
