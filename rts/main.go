package rts

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/goeden/goeden/internal/fault"
	"github.com/goeden/goeden/internal/launch"
)

// interruptGrace is how long an interrupted program has to return.
const interruptGrace = time.Second

// A PE that only passes data on keeps so little that Go would collect its garbage
// every 2 MB. The ballast counts as kept, and is never touched, so it takes no memory.
const ballastBytes = 16 << 20

var ballast []byte //nolint:unused // only the collector reads it

// Main starts the runtime that the environment asks for, and calls program on
// PE 0. On the other PEs it serves until the job ends, and exits.
//
// On PE 0 it returns once program has succeeded and the other PEs are gone. If
// program fails, Main prints the error and exits with status 1. An interrupt
// cancels the context, and the status is 130; for SIGTERM it is 143.
func Main(program func(ctx context.Context) error) {
	ballast = make([]byte, ballastBytes)
	if launch.IsWorker() {
		launch.Serve()
	}
	if status, err := run(program); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
		os.Exit(status)
	}
}

type interruption syscall.Signal

func (i interruption) Error() string {
	if syscall.Signal(i) == syscall.SIGINT {
		return "interrupted"
	}
	return "terminated"
}

func (interruption) Unwrap() error { return context.Canceled }

func run(program func(context.Context) error) (status int, err error) {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer func() {
		// A failure is followed by an exit, which a repeat of the signal must not
		// forestall: Ctrl-C comes from the terminal, and again from a launcher.
		if err == nil {
			signal.Stop(signals)
		}
	}()
	go func() {
		select {
		case s := <-signals:
			cancel(interruption(s.(syscall.Signal)))
		case <-ctx.Done():
		}
	}()

	runtime, err := Start(ctx, Config{})
	if err == nil {
		err = call(runtime.Context(ctx), program)
		if closing := runtime.close(cmp.Or(context.Cause(ctx), err)); err == nil {
			err = closing
		}
	}
	if i, ok := context.Cause(ctx).(interruption); ok { //nolint:errorlint // it is set just above
		return 128 + int(i), i
	}
	return 1, err
}

// call does not wait long for a program that ignores its cancelled context.
func call(ctx context.Context, program func(context.Context) error) error {
	outcome := make(chan error, 1)
	go fault.Guard(func() error { return program(ctx) }, func(err error) { outcome <- err })
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
	}
	select {
	case <-outcome: //nolint:errcheck // the signal is the cause of whatever it says
	case <-time.After(interruptGrace):
	}
	return context.Cause(ctx)
}
