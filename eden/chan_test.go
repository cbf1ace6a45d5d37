package eden_test

import (
	"context"
	"errors"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

// An errand is passed along Route. The last process does what Then says.
type errand struct {
	Name  eden.Chan[int]
	Route []int
	Then  string
}

var courier = eden.Recursive("courier", func(ctx context.Context, self eden.Process[errand, int], e errand) (int, error) {
	if len(e.Route) > 0 {
		return eden.Instantiate(ctx, self, errand{e.Name, e.Route[1:], e.Then}, eden.On(e.Route[0])).Await(ctx)
	}
	switch e.Then {
	case "fill":
		return 0, eden.Fill(ctx, e.Name, eden.SelfPE(ctx))
	case "return":
		return 0, nil
	case "fail":
		return 0, errBoom
	case "panic":
		panic(errBoom)
	case "close":
		e.Name.Close()
	case "drop":
		streams.Of(e.Name).Close()
	}
	return idle.Run(ctx, e.Then)
})

func sendErrand(ctx context.Context, then string, route ...int) (reply, result eden.Future[int]) {
	name, reply := eden.NewChan[int](ctx)
	return reply, eden.Instantiate(ctx, courier, errand{name, route[1:], then}, eden.On(route[0]))
}

func TestReplyComesBackHoweverFarItsNameWent(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for range 20 {
			for _, route := range [][]int{{0}, {1}, {1, 2}, {1, 0}, {2, 1, 0, 0, 1, 1, 2}} {
				reply, result := sendErrand(ctx, "fill", route...)
				equal(t, await(ctx, t, reply), route[len(route)-1])
				await(ctx, t, result)
			}
		}
		rtstest.Settle(ctx, t)
	})
}

func TestUnfilledReplyFails(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		reasons := map[string]string{
			"return": `"courier" on PE 2 has ended`, "fail": "boom", "panic": "chan_test.go", "close": "closed it", "drop": "dropped it",
		}
		replies := map[string]eden.Future[int]{}
		for then := range reasons {
			replies[then], _ = sendErrand(ctx, then, 1, 2)
		}
		for then, reason := range reasons {
			says(t, errorOf(replies[then].Await(ctx)), "not filled", reason)
		}
	})
}

func TestReplyFailsWhenItsHolderIsKilled(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		held, _ := sendErrand(ctx, t.Name(), 1, 2)
		awaitGauge(ctx, t, 2, t.Name(), 1)
		rtstest.Freeze(ctx, t, 2)
		underWay, _ := sendErrand(ctx, "fill", 1, 2)
		rtstest.Kill(ctx, t, 2)
		late, _ := sendErrand(ctx, "fill", 1, 2)
		for _, reply := range []eden.Future[int]{held, underWay, late} {
			err := errorOf(reply.Await(ctx))
			wraps(t, err, eden.ErrLost)
			says(t, err, "PE 2")
		}
	})
}

type names = streams.Stream[eden.Chan[int]]

// A backlog has names that wait to be sent. It is relayed along Route.
type backlog struct {
	Names names
	Route []int
	Gauge string
}

var hoarder = eden.Recursive("hoarder", func(ctx context.Context, self eden.Process[backlog, int], b backlog) (int, error) {
	if len(b.Route) > 0 {
		eden.Instantiate(ctx, self, backlog{b.Names, b.Route[1:], b.Gauge}, eden.On(b.Route[0]))
	}
	return idle.Run(ctx, b.Gauge)
})

func TestNamesOnTheirWayToALostPEFailWithErrLost(t *testing.T) {
	for way, route := range map[string][]int{"direct": {2}, "relayed": {1, 2}} {
		t.Run(way, func(t *testing.T) {
			rtstest.Run(t, func(ctx context.Context, t *testing.T) {
				queue, writer := streams.Pipe[eden.Chan[int]]()
				var replies []eden.Future[int]
				send := func() {
					name, reply := eden.NewChan[int](ctx)
					writer.Send(name)
					replies = append(replies, reply)
				}
				for range 8 {
					send()
				}
				eden.Instantiate(ctx, hoarder, backlog{queue, route[1:], t.Name()}, eden.On(route[0]))
				awaitGauge(ctx, t, 2, t.Name(), 1)
				rtstest.Kill(ctx, t, 2)
				for _, reply := range replies {
					wraps(t, errorOf(reply.Await(ctx)), eden.ErrLost)
				}
				send()
				wraps(t, errorOf(replies[8].Await(ctx)), eden.ErrLost)
			}, rtstest.Windows(1), rtstest.On(rtstest.Processes))
		})
	}
}

func TestOnlyNamesThatALossStrandsFailWithErrLost(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		rtstest.Kill(ctx, t, 2)
		wraps(t, errorOf(eden.Instantiate(ctx, total, naturals(t.Name()), eden.On(2)).Await(ctx)), eden.ErrLost)
		name, reply := eden.NewChan[int](ctx)
		streams.Of(name).Close()
		if _, err := reply.Await(ctx); err == nil || errors.Is(err, eden.ErrLost) {
			t.Errorf("a name that was just dropped gave %v", err)
		}
		name, reply = eden.NewChan[int](ctx)
		eden.Instantiate(eden.Within(ctx, 2), handBack, name)
		wraps(t, errorOf(reply.Await(ctx)), eden.ErrLost)
	}, rtstest.On(rtstest.Embedded))
}

var handBack = eden.NewProcess("handBack", eden.Pure(func(name eden.Chan[int]) eden.Chan[int] { return name }))

func TestReplyNameOutlivesItsFormerHolder(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		name, reply := eden.NewChan[int](ctx)
		name = call(ctx, t, 1, handBack, name)
		rtstest.Kill(ctx, t, 1)
		wraps(t, errorOf(eden.Instantiate(ctx, idle, t.Name(), eden.On(1)).Await(ctx)), eden.ErrLost)
		check(t, eden.Fill(ctx, name, 3))
		equal(t, await(ctx, t, reply), 3)

		name, reply = eden.NewChan[int](ctx)
		eden.Instantiate(ctx, handBack, name, eden.On(2)).Close()
		says(t, errorOf(reply.Await(ctx)), "not filled")
	})
}

func TestReplyChannelIsFilledOnce(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		name, reply := eden.NewChan[int](ctx)
		check(t, eden.Fill(ctx, name, 1))
		says(t, eden.Fill(ctx, name, 2), "already filled")
		says(t, errorOf(handBack.Run(ctx, name)), "already filled")
		equal(t, await(ctx, t, reply), 1)

		unwanted, gone := eden.NewChan[ints](ctx)
		gone.Close()
		check(t, eden.Fill(ctx, unwanted, naturals(t.Name())))

		bad, refused := eden.NewChan[awkward](ctx)
		says(t, eden.Fill(ctx, bad, cyclic()), "cycle")
		says(t, errorOf(refused.Await(ctx)), "cycle")

		_, impossible := eden.NewChan[func()](ctx)
		says(t, errorOf(impossible.Await(ctx)), "func()")
		rtstest.Settle(ctx, t)
	})
}

type peer struct {
	Index, Of int
	Others    eden.Future[[]eden.Chan[ints]]
}

type peerResult struct {
	Names []eden.Chan[ints]
	Sum   eden.Future[int]
}

// exchanger sends its index to every peer, and adds up what they send.
var exchanger = eden.NewProcess("exchanger", func(ctx context.Context, p peer) (peerResult, error) {
	names, inputs := make([]eden.Chan[ints], p.Of), make([]eden.Future[ints], p.Of)
	for i := range names {
		names[i], inputs[i] = eden.NewChan[ints](ctx)
	}
	return peerResult{names, eden.Async(ctx, func(ctx context.Context) (int, error) {
		others, err := p.Others.Await(ctx)
		if err != nil {
			return 0, err
		}
		for _, name := range others {
			if err := eden.Fill(ctx, name, streams.Of(p.Index, p.Index)); err != nil {
				return 0, err
			}
		}
		return total.Run(ctx, eden.MergeAll(eden.Results(inputs)))
	})}, nil
})

func TestSixtyFourProcessesAllToAllOnTwoPEs(t *testing.T) {
	n := max(scaled(64), 16)
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		peers, tell := make([]peer, n), make([]eden.Chan[[]eden.Chan[ints]], n)
		for i := range peers {
			peers[i] = peer{Index: i, Of: n}
			tell[i], peers[i].Others = eden.NewChan[[]eden.Chan[ints]](ctx)
		}
		results := collect(ctx, t, eden.Results(eden.Spawn(ctx, exchanger, peers)))
		var names [][]eden.Chan[ints]
		for _, r := range results {
			names = append(names, r.Names)
		}
		for i, column := range streams.Transpose(names) {
			check(t, eden.Fill(ctx, tell[i], column))
		}
		for _, r := range results {
			equal(t, await(ctx, t, r.Sum), n*(n-1))
		}
	}, rtstest.PEs(2), rtstest.Windows(1), rtstest.On(rtstest.Embedded, rtstest.Processes))
}

var neverFills = eden.NewProcess("neverFills", func(ctx context.Context, _ eden.Chan[int]) (none, error) {
	<-ctx.Done()
	return none{}, context.Cause(ctx)
})

func TestClosingAHoldersFutureExplainsItsReply(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		name, reply := eden.NewChan[int](ctx)
		eden.Instantiate(ctx, neverFills, name).Close()
		says(t, errorOf(reply.Await(ctx)), "not filled", `"neverFills" on PE 1 was stopped, because its future was closed`)
	})
}
