package eden_test

import (
	"context"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

type awkward struct {
	hidden     int
	Any        any
	When       time.Time
	Big        *big.Int
	NaN        float64
	Nil, Empty []int
	Next       *awkward
}

var (
	echo     = eden.NewProcess("echo", eden.Pure(func(v awkward) awkward { return v }))
	scribble = eden.NewProcess("scribble", eden.Pure(func(counts map[string]int) map[string]int {
		counts["seen"]++
		return counts
	}))
	knot = eden.NewProcess("knot", eden.Pure(func(none) awkward { return cyclic() }))
	drip = eden.NewProcess("drip", eden.Pure(func(none) streams.Stream[awkward] { return streams.Of(cyclic()) }))
	size = eden.NewProcess("size", eden.Pure(func(parts [][]byte) int { return len(parts) }))
	text = eden.NewProcess("text", eden.Pure(func(s string) int { return len(s) }))
)

func cyclic() awkward {
	v := new(awkward)
	v.Next = v
	return *v
}

func TestValuesArriveEqual(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		sent := awkward{
			hidden: 3, Any: int8(4), When: time.Date(2001, 2, 3, 4, 5, 6, 7, time.FixedZone("NPT", 20700)),
			Big: new(big.Int).Lsh(big.NewInt(-1), 200), NaN: math.NaN(), Empty: []int{},
		}
		for pe := range 2 {
			got := call(ctx, t, pe, echo, sent)
			equal(t, []any{got.hidden, got.Any, got.When.String(), got.Big.String(), math.IsNaN(got.NaN), got.Nil, got.Empty},
				[]any{3, int8(4), sent.When.String(), sent.Big.String(), true, []int(nil), []int{}})
		}
	})
}

func TestSendingCopies(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		counts := map[string]int{"seen": 0}
		results := eden.Spawn(ctx, scribble, []map[string]int{counts, counts, counts})
		name, reply := eden.NewChan[map[string]int](ctx)
		check(t, eden.Fill(ctx, name, counts))
		remote, err := eden.Release(ctx, counts)
		check(t, err)
		counts["seen"] = 100

		equal(t, collect(ctx, t, eden.Results(results)), []map[string]int{{"seen": 1}, {"seen": 1}, {"seen": 1}})
		equal(t, await(ctx, t, reply), map[string]int{"seen": 0})
		for range 2 {
			fetched, err := eden.Fetch(ctx, remote)
			check(t, err)
			equal(t, fetched, map[string]int{"seen": 0})
			fetched["seen"]++
		}
		equal(t, counts["seen"], 100)
	})
}

func TestRefusalDoesNotDependOnPlacement(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for pe := range 2 {
			on := eden.On(pe)
			says(t, errorOf(eden.Instantiate(ctx, echo, cyclic(), on).Await(ctx)), `argument of "echo"`, "awkward", "Next", "cycle")
			says(t, errorOf(eden.Instantiate(ctx, echo, awkward{Any: func() {}}, on).Await(ctx)), "awkward.Any", "func()")
			says(t, errorOf(eden.Instantiate(ctx, knot, none{}, on).Await(ctx)), `"knot"`, "result cannot be sent", "cycle")
			says(t, errorOf(streams.Collect(ctx, call(ctx, t, pe, drip, none{}))), `"drip"`, "element cannot be sent", "cycle")
		}
	})
}

func TestLargeValues(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		equal(t, call(ctx, t, 1, text, string(make([]byte, 20<<20))), 20<<20)
	})
}

func TestValueOfThreeGiBIsRefused(t *testing.T) {
	part := make([]byte, 1<<30) // never touched, so it takes no memory
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for pe := range 2 {
			says(t, errorOf(eden.Instantiate(ctx, size, [][]byte{part, part, part}, eden.On(pe)).Await(ctx)), "too large", "1 GiB")
		}
	}, rtstest.On(rtstest.Embedded, rtstest.Sockets))
}
