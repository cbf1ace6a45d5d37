package eden_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
)

type (
	none = struct{}
	ints = streams.Stream[int]
)

var errBoom = errors.New("boom")

// The processes that many tests use.
var (
	square = eden.NewProcess("square", eden.Pure(func(n int) int { return n * n }))
	where  = eden.NewProcess("where", func(ctx context.Context, _ none) (int, error) { return eden.SelfPE(ctx), nil })
	relay  = eden.NewProcess("relay", eden.Pure(func(in ints) ints { return in }))
	total  = eden.NewProcess("total", func(ctx context.Context, in ints) (int, error) {
		return streams.Fold(ctx, in, func(a, b int) int { return a + b }, 0)
	})
	// endless yields 0, 1, 2 and so on.
	endless = eden.NewProcess("endless", eden.Pure(naturals))
	// idle counts as running until it is cancelled.
	idle = eden.NewProcess("idle", func(ctx context.Context, name string) (int, error) {
		defer running(name)()
		<-ctx.Done()
		return 0, context.Cause(ctx)
	})
	failing = eden.NewProcess("failing", func(context.Context, none) (int, error) { return 0, errBoom })
)

// Gauges let a test see into a PE. They are kept for each OS process, by name.
var gauges sync.Map

func gauge(name string) *atomic.Int64 {
	g, _ := gauges.LoadOrStore(name, new(atomic.Int64))
	return g.(*atomic.Int64)
}

var readGauge = eden.NewProcess("readGauge", eden.Pure(func(name string) int64 { return gauge(name).Load() }))

func running(name string) (done func()) {
	gauge(name).Add(1)
	return func() { gauge(name).Add(-1) }
}

// naturals counts as running while it is evaluated.
func naturals(name string) ints {
	return streams.New(func(_ context.Context, yield func(int) bool) error {
		defer running(name)()
		for n := 0; yield(n); {
			n++
		}
		return nil
	})
}

func awaitGauge(ctx context.Context, t *testing.T, pe int, name string, want int64) {
	t.Helper()
	eventually(t, "the gauge to settle", func() bool {
		return await(ctx, t, eden.Instantiate(ctx, readGauge, name, eden.On(pe))) == want
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for", what)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await[T any](ctx context.Context, t *testing.T, f eden.Future[T]) T {
	t.Helper()
	value, err := f.Await(ctx)
	check(t, err)
	return value
}

// call runs p on one PE.
func call[A, B any](ctx context.Context, t *testing.T, pe int, p eden.Process[A, B], in A) B {
	t.Helper()
	return await(ctx, t, eden.Instantiate(ctx, p, in, eden.On(pe)))
}

func collect[T any](ctx context.Context, t *testing.T, s streams.Stream[T]) []T {
	t.Helper()
	items, err := streams.Collect(ctx, s)
	check(t, err)
	return items
}

func upTo(n int) []int {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	return items
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func says(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("the error should say %q, and is: %v", part, err)
		}
	}
}

func wraps(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Fatalf("the error should wrap %q, and is: %v", target, err)
	}
}

// blames checks that err names the process and its PE, and returns its stack.
func blames(t *testing.T, err error, process string, pe int) (stack string) {
	t.Helper()
	e, ok := errors.AsType[*eden.Error](err)
	if !ok || e.Process != process || e.PE != pe {
		t.Fatalf("the error should blame %q on PE %d, and is: %v", process, pe, err)
	}
	return e.Stack
}
