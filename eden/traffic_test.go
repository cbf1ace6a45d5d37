package eden_test

import (
	"context"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

const (
	payload  = 4 << 20
	overhead = payload / 100
)

type (
	chunks    = streams.Stream[[]byte]
	receiving struct {
		Name  eden.Chan[chunks]
		Bytes eden.Future[int]
	}
)

func makePayload(none) chunks {
	return streams.Map(streams.Range(0, 64), eden.Pure(func(int) []byte { return make([]byte, payload/64) }))
}

func countBytes(ctx context.Context, in chunks) (int, error) {
	return streams.Fold(ctx, in, func(n int, chunk []byte) int { return n + len(chunk) }, 0)
}

func countWhenReady(ctx context.Context, in chunks, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return countBytes(ctx, in)
}

var (
	produce  = eden.NewProcess("produce", eden.Pure(makePayload))
	consume  = eden.NewProcess("consume", countBytes)
	receiver = eden.NewProcess("receiver", func(ctx context.Context, _ none) (receiving, error) {
		name, reply := eden.NewChan[chunks](ctx)
		return receiving{name, eden.Async(ctx, func(ctx context.Context) (int, error) {
			in, err := reply.Await(ctx)
			return countWhenReady(ctx, in, err)
		})}, nil
	})
	filler = eden.NewProcess("filler", func(ctx context.Context, name eden.Chan[chunks]) (none, error) {
		return none{}, eden.Fill(ctx, name, makePayload(none{}))
	})
	releaseStream = eden.NewProcess("releaseStream", func(ctx context.Context, _ none) (eden.Remote[chunks], error) {
		return eden.Release(ctx, makePayload(none{}))
	})
	consumeStream = eden.NewProcess("consumeStream", func(ctx context.Context, r eden.Remote[chunks]) (int, error) {
		in, err := eden.Fetch(ctx, r)
		return countWhenReady(ctx, in, err)
	})
	releaseBytes = eden.NewProcess("releaseBytes", func(ctx context.Context, _ none) (eden.Remote[[]byte], error) {
		return eden.Release(ctx, make([]byte, payload))
	})
	consumeBytes = eden.NewProcess("consumeBytes", func(ctx context.Context, r eden.Remote[[]byte]) (int, error) {
		data, err := eden.Fetch(ctx, r)
		return len(data), err
	})
)

// carries checks that during job the payload crosses each of links once, and no other.
func carries(ctx context.Context, t *testing.T, job func(), links ...rts.Link) {
	t.Helper()
	before, err := rts.Traffic(ctx)
	check(t, err)
	job()
	after, err := rts.Traffic(ctx)
	check(t, err)
	want := map[rts.Link]int64{}
	for _, link := range links {
		want[link] = payload
	}
	for from := range 3 {
		for to := range 3 {
			link := rts.Link{From: from, To: to}
			if got := after[link] - before[link]; got < want[link] || got > want[link]+overhead {
				t.Errorf("PE %d sent PE %d %d bytes, and should send about %d", from, to, got, want[link])
			}
		}
	}
}

var direct = rts.Link{From: 1, To: 2}

func TestForwardedStreamIsRelayed(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		carries(ctx, t, func() {
			equal(t, call(ctx, t, 2, consume, call(ctx, t, 1, produce, none{})), payload)
		}, rts.Link{From: 1, To: 0}, rts.Link{From: 0, To: 2})
	})
}

func TestReplyChannelBypassesPE0(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		carries(ctx, t, func() {
			r := call(ctx, t, 2, receiver, none{})
			call(ctx, t, 1, filler, r.Name)
			equal(t, await(ctx, t, r.Bytes), payload)
		}, direct)
	})
}

func TestRemoteDataBypassesPE0(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		var r eden.Remote[[]byte]
		carries(ctx, t, func() { r = call(ctx, t, 1, releaseBytes, none{}) })
		carries(ctx, t, func() { equal(t, call(ctx, t, 2, consumeBytes, r), payload) }, direct)
		carries(ctx, t, func() {
			equal(t, call(ctx, t, 2, consumeStream, call(ctx, t, 1, releaseStream, none{})), payload)
		}, direct)
	})
}

func TestEnvironmentTravelsOncePerPE(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		carries(ctx, t, func() {
			p := lookup(make([]byte, payload))
			for range 3 {
				equal(t, collect(ctx, t, eden.Results(eden.Spawn(ctx, p, upTo(12)))), make([]int, 12))
				call(ctx, t, 1, collectGarbage, "")
			}
			equal(t, call(ctx, t, 1, twice(p), 0), 0)
		}, rts.Link{From: 0, To: 1}, rts.Link{From: 0, To: 2})
	}, rtstest.On(rtstest.Sockets, rtstest.Processes)) // embedded PEs share it
}
