package eden_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/streams"
)

func TestSpawnGivesResultsInOrder(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for _, n := range []int{0, 1, 2, 50} {
			var want []int
			for i := range n {
				want = append(want, i*i)
			}
			equal(t, collect(ctx, t, eden.Results(eden.Spawn(ctx, square, upTo(n)))), want)
		}
	}, rtstest.PEs(1, 3))
}

var fibonacci = eden.Recursive("fibonacci", func(ctx context.Context, self eden.Process[int, int], n int) (int, error) {
	if n < 2 {
		return n, nil
	}
	return total.Run(ctx, eden.Results(eden.Spawn(ctx, self, []int{n - 1, n - 2})))
})

func TestProcessSpawnsItself(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		equal(t, call(ctx, t, 0, fibonacci, 12), 144)
	}, rtstest.PEs(1, 3))
}

type application struct {
	P eden.Process[int, int]
	N int
}

var apply = eden.NewProcess("apply", func(ctx context.Context, a application) (int, error) {
	return eden.Instantiate(ctx, a.P, a.N).Await(ctx)
})

func TestProcessTravelsAsAValue(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		equal(t, call(ctx, t, 1, apply, application{square, 7}), 49)
		says(t, errorOf(apply.Run(ctx, application{})), "Process is zero")
	})
}

func panicOf(f func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%v", value)
		}
	}()
	f()
	return nil
}

func TestBadDefinitionsAreReportedAtOnce(t *testing.T) {
	type callback struct{ Inner struct{ F func() } }
	says(t, panicOf(func() { eden.NewProcess("square", eden.Pure(func(n int) int { return n })) }), `"square"`, "defined twice", "eden.Closure")
	says(t, panicOf(func() { eden.NewProcess("func", eden.Pure(func(callback) int { return 0 })) }), `argument of "func"`, "callback", "Inner.F")
	says(t, panicOf(func() { eden.NewProcess("chan", eden.Pure(func(int) chan int { return nil })) }), `result of "chan"`, "chan int")
	says(t, panicOf(func() {
		eden.NewProcess("nested", eden.Pure(func(streams.Stream[callback]) int { return 0 }))
	}), `argument of "nested"`, "Inner.F")
}

func TestProcessDefinedDuringTheRunIsRefused(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		late := eden.NewProcess(fmt.Sprint("late", gauge("late").Add(1)), eden.Pure(func(n int) int { return n }))
		says(t, errorOf(late.Run(ctx, 1)), `"late`, "too late", "before the runtime starts")
		says(t, errorOf(apply.Run(ctx, application{late, 1})), `"late`, "too late")
		says(t, errorOf(ignoring(late).Run(ctx, 1)), `"late`, "too late")
	})
}

func TestContextWithoutRuntimeNamesTheFix(t *testing.T) {
	ctx := t.Context()
	name, reply := eden.NewChan[int](ctx)
	says(t, errorOf(square.Run(ctx, 2)), "rts.Main")
	says(t, errorOf(eden.Instantiate(ctx, square, 2).Await(ctx)), "rts.Main")
	says(t, errorOf(reply.Await(ctx)), "rts.Main")
	says(t, eden.Fill(ctx, name, 1), "NewChan")
	says(t, errorOf(eden.Release(ctx, 1)), "rts.Main")
	says(t, errorOf(eden.Fetch(ctx, eden.Remote[int]{})), "rts.Main")
	says(t, errorOf(streams.Collect(ctx, eden.Membership(ctx))), "rts.Main")
	equal(t, eden.PEs(ctx), []int{0})
}
