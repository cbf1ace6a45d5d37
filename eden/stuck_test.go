//go:build full

package eden_test

import (
	"context"
	"testing"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

// pastGrace outlasts a fan-out's patience, and its second look.
const pastGrace = 12 * time.Second

var lateRelay = eden.NewProcess("lateRelay", eden.Pure(func(in ints) ints {
	time.Sleep(pastGrace)
	return in
}))

// slowAtFirst has read all that there is, and is slow to yield its first element.
var slowAtFirst = eden.NewProcess("slowAtFirst", eden.Pure(func(in ints) ints {
	return streams.New(func(ctx context.Context, yield func(int) bool) error {
		ahead := streams.Buffer(ctx, in)
		time.Sleep(pastGrace)
		items, failure := streams.ToSeq(ctx, ahead)
		items(yield)
		return failure()
	})
}))

// habits are ways to read 100 numbers from the workers behind a fan-out.
var habits = map[string]func(ctx context.Context, parts []ints) ints{
	"awaits and reads each in turn": func(ctx context.Context, parts []ints) ints {
		return inTurn(eden.Results(eden.Spawn(ctx, increment, parts)))
	},
	"awaits all, then reads each in turn": func(ctx context.Context, parts []ints) ints {
		return inTurn(streams.Of(all(ctx, eden.Spawn(ctx, relay, all(ctx, eden.Spawn(ctx, increment, parts))))...))
	},
	"reads its own part first": func(ctx context.Context, parts []ints) ints {
		return streams.Concat(parts[0], inTurn(eden.Results(eden.Spawn(ctx, increment, parts[1:]))))
	},
	"has a worker that starts late": func(ctx context.Context, parts []ints) ints {
		return eden.MergeAll(eden.Results([]eden.Future[ints]{eden.Instantiate(ctx, relay, parts[0]), eden.Instantiate(ctx, lateRelay, parts[1])}))
	},
	"has a worker that reads ahead": func(ctx context.Context, parts []ints) ints {
		return streams.Shuffle(all(ctx, []eden.Future[ints]{eden.Instantiate(ctx, slowAtFirst, parts[0]), eden.Instantiate(ctx, relay, parts[1])}))
	},
	"begins to read late": func(ctx context.Context, parts []ints) ints {
		results := all(ctx, eden.Spawn(ctx, increment, parts))
		time.Sleep(pastGrace)
		return streams.Shuffle(results)
	},
}

func inTurn(results streams.Stream[ints]) ints {
	return streams.FlatMap(results, func(s ints) ints { return s })
}

func all(ctx context.Context, futures []eden.Future[ints]) []ints {
	results, err := streams.Collect(ctx, eden.Results(futures))
	if err != nil {
		return []ints{streams.Fail[int](err)}
	}
	return results
}

var withHabit = eden.NewProcess("withHabit", func(ctx context.Context, habit string) (int, error) {
	items, err := streams.Collect(ctx, habits[habit](ctx, streams.Unshuffle(streams.Range(0, 100), 2)))
	return len(items), err
})

func TestReadingWorkersOneAfterAnotherSaysSo(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		stuck := eden.Spawn(ctx, withHabit, []string{"awaits and reads each in turn", "awaits all, then reads each in turn", "reads its own part first"})
		slow := eden.Spawn(ctx, withHabit, []string{"has a worker that starts late", "has a worker that reads ahead", "begins to read late"})
		for _, f := range stuck {
			says(t, errorOf(f.Await(ctx)), "streams.Unshuffle is stuck", "output 1 is full", "the stream on PE", "output 0 starves", "streams.Buffer")
		}
		equal(t, collect(ctx, t, eden.Results(slow)), []int{100, 100, 100})
	}, rtstest.Windows(1), rtstest.On(rtstest.Processes))
}
