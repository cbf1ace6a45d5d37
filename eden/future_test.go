package eden_test

import (
	"context"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

var force = eden.NewProcess("force", func(ctx context.Context, f eden.Future[int]) (int, error) { return f.Await(ctx) })

func TestFutureIsAwaitedUntilItMoves(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		name, f := eden.NewChan[int](ctx)
		impatient, cancel := context.WithCancel(ctx)
		cancel()
		wraps(t, errorOf(f.Await(impatient)), context.Canceled)

		check(t, eden.Fill(ctx, name, 4))
		equal(t, await(ctx, t, f), 4)
		f.Close()
		equal(t, await(ctx, t, f), 4)
		equal(t, call(ctx, t, 1, force, f), 4)
		says(t, errorOf(f.Await(ctx)), "already sent or closed")
		says(t, errorOf(force.Run(ctx, f)), "already sent or closed")
		says(t, errorOf(force.Run(ctx, eden.Future[int]{})), "Future is zero")
	})
}

func TestForwardedFutureBringsItsFailure(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		err := errorOf(eden.Instantiate(ctx, force, eden.Instantiate(ctx, failing, none{}, eden.On(1)), eden.On(2)).Await(ctx))
		wraps(t, err, errBoom)
		blames(t, err, "failing", 1)
	})
}

type exchange struct {
	Question eden.Chan[int]
	Answer   eden.Future[int]
}

// ask returns a reply name, and a future that needs the reply.
var ask = eden.NewProcess("ask", func(ctx context.Context, _ none) (exchange, error) {
	name, reply := eden.NewChan[int](ctx)
	return exchange{name, eden.Async(ctx, func(ctx context.Context) (int, error) {
		n, err := reply.Await(ctx)
		return 100 / n, err
	})}, nil
})

func TestAsyncLetsTheRestOfAResultLeaveFirst(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		e := call(ctx, t, 1, ask, none{})
		check(t, eden.Fill(ctx, e.Question, 5))
		equal(t, await(ctx, t, e.Answer), 20)

		e = call(ctx, t, 1, ask, none{})
		check(t, eden.Fill(ctx, e.Question, 0))
		err := errorOf(e.Answer.Await(ctx))
		says(t, err, "divide by zero", "future_test.go")
		blames(t, err, "ask", 1)
	})
}

func TestAsyncEndsWhatItStartedUnlessItSucceeds(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		start := func(outcome error) eden.Future[ints] {
			return eden.Async(ctx, func(ctx context.Context) (ints, error) {
				s, err := eden.Instantiate(ctx, endless, t.Name(), eden.On(1)).Await(ctx)
				if err != nil {
					return s, err
				}
				return s, outcome
			})
		}
		equal(t, len(collect(ctx, t, streams.Take(await(ctx, t, start(nil)), 20000))), 20000)
		wraps(t, errorOf(start(errBoom).Await(ctx)), errBoom)
		start(nil).Close()
		rtstest.Settle(ctx, t)
	})
}

func TestResultsFailsWithoutWaitingForEarlierFutures(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		futures := append(eden.Spawn(ctx, idle, []string{t.Name(), t.Name()}), eden.Instantiate(ctx, failing, none{}))
		wraps(t, errorOf(streams.Collect(ctx, eden.Results(futures))), errBoom)
		rtstest.Settle(ctx, t)
	})
}
