package skeletons_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/skeletons/elastic"
	"github.com/goeden/goeden/streams"
)

func takeASecond(_ context.Context, n int) (int, error) {
	time.Sleep(time.Second)
	return n, nil
}

var counting = map[eden.Counter]eden.Process[streams.Stream[int], streams.Stream[int]]{
	"plain tasks":   skeletons.Workpool("plain", takeASecond, skeletons.Workers(2)),
	"elastic items": elastic.Workpool("elastic", takeASecond).Process,
}

func TestPoolsCountTheirTasks(t *testing.T) {
	for counter, pool := range counting {
		synctest.Test(t, func(t *testing.T) {
			runtime, err := rts.Start(t.Context(), rts.Config{PEs: 3})
			if err != nil {
				t.Fatal(err)
			}
			defer runtime.Close()
			ctx := runtime.Context(t.Context())
			check := func(when string, done, expected int64) {
				time.Sleep(1500 * time.Millisecond)
				readings, err := streams.Collect(ctx, streams.Take(eden.Progress(time.Second), 1))
				if err != nil || len(readings[0]) != 1 {
					t.Fatalf("the readings are %v; error %v", readings, err)
				}
				if c := readings[0][0]; c.Counter != counter || c.Done != done || c.Expected != expected {
					t.Errorf("%s, the reading is %+v, and not %d of %d %s", when, c, done, expected, counter)
				}
			}
			results, err := pool.Run(ctx, streams.Range(0, 1_000_000))
			if err != nil {
				t.Fatal(err)
			}
			check("after a task each", 2, 1_000_000)
			results.Close()
			check("after the reader has left", 2, 2)
		})
	}
}
