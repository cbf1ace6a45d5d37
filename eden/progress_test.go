package eden_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

const sheep = eden.Counter("sheep")

var (
	countSheep = eden.NewProcess("progress/count", func(ctx context.Context, n int) (int, error) {
		for range n {
			sheep.Add(ctx, 1)
		}
		return n, nil
	})
	totalSheep = eden.NewProcess("progress/total", func(ctx context.Context, _ int) (int64, error) { return sheep.Total(ctx) })
	// Its counter is named after an instance.
	countInClosure = eden.Closure("progress/closure", func(name string, n int) eden.Process[int, int] {
		return eden.NewProcess(name, func(ctx context.Context, _ int) (int, error) {
			eden.Counter(name).Add(ctx, n)
			return n, nil
		})
	})
)

func TestCountersAreSummedOverPEs(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		check := func(when string, c eden.Counter, want int64) {
			t.Helper()
			if got, err := c.Total(ctx); got != want || err != nil {
				t.Errorf("%s, %s is %d and not %d; error %v", when, c, got, want, err)
			}
		}
		check("at first", sheep, 0)
		if _, err := streams.Collect(ctx, eden.Results(eden.Spawn(ctx, countSheep, []int{1, 20, 300, 4000}, eden.On(0, 1, 2, 3)))); err != nil {
			t.Fatal(err)
		}
		if err := eden.Retire(ctx, 3); err != nil {
			t.Fatal(err)
		}
		check("after a PE has retired", sheep, 4321)
		rtstest.Kill(ctx, t, 2)
		check("after a PE is lost", sheep, 4321)
		if got, err := eden.Instantiate(ctx, totalSheep, 0, eden.On(1)).Await(ctx); got != 4321 || err != nil {
			t.Errorf("PE 1 counts %d; error %v", got, err)
		}
		for _, n := range []int{5, 6} {
			if _, err := countInClosure(n).Run(ctx, 0); err != nil {
				t.Fatal(err)
			}
		}
		check("after two instances", "progress/closure", 11)
		for i := range 1500 {
			eden.Counter(fmt.Sprint(i)).Add(ctx, 1)
		}
		check("past the limit", "(others)", 502)
	}, rtstest.PEs(4))
}

func TestProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runtime, err := rts.Start(t.Context(), rts.Config{PEs: 2})
		if err != nil {
			t.Fatal(err)
		}
		defer runtime.Close()
		ctx := runtime.Context(t.Context())
		sheep.Expect(ctx, 100)
		var got []eden.Count
		err = streams.ForEach(ctx, streams.Take(eden.Progress(2*time.Second), 3), func(counts []eden.Count) error {
			got = append(got, counts...)
			_, err := eden.Instantiate(ctx, countSheep, 10*len(got), eden.On(1)).Await(ctx)
			return err
		})
		if diff := cmp.Diff([]eden.Count{
			{Counter: sheep, Expected: 100},
			{Counter: sheep, Done: 10, Expected: 100, Rate: 5},
			{Counter: sheep, Done: 30, Expected: 100, Rate: 10},
		}, got); diff != "" || err != nil {
			t.Errorf("error %v (-want +got):\n%s", err, diff)
		}
		if _, err := streams.Collect(ctx, eden.Progress(0)); err == nil {
			t.Error("a period of 0 was accepted")
		}
	})
}

func TestCounterWithNoRuntime(t *testing.T) {
	sheep.Add(t.Context(), 1)
	if _, err := sheep.Total(t.Context()); err == nil {
		t.Error("there is a total with no runtime")
	}
}
