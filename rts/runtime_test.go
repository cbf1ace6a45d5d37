package rts_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
)

var idle = eden.NewProcess("idle", func(ctx context.Context, _ int) (int, error) {
	<-ctx.Done()
	return 0, context.Cause(ctx)
})

func TestRuntimesAreIndependentAndLeaveNoGoroutines(t *testing.T) {
	t.Setenv("EDEN_PES", "7") // the Config comes first
	before := runtime.NumGoroutine()
	var runtimes []*rts.Runtime
	for pes := 1; pes <= 20; pes++ {
		r, err := rts.Start(t.Context(), rts.Config{PEs: pes})
		if err != nil {
			t.Fatal(err)
		}
		runtimes = append(runtimes, r)
	}
	for i, r := range runtimes {
		ctx := r.Context(t.Context())
		if got := eden.NumPE(ctx); got != i+1 {
			t.Errorf("a runtime of %d PEs has %d", i+1, got)
		}
		pending := eden.Instantiate(ctx, idle, 0)
		if first, second := r.Close(), r.Close(); first != nil || second != nil {
			t.Error(first, second)
		}
		if _, err := pending.Await(ctx); err == nil {
			t.Error("a process outlived its runtime")
		}
	}
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("there were %d goroutines, and now there are %d", before, runtime.NumGoroutine())
		}
	}
}
