package main

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
)

// A solution is an answer and its cost.
type solution[S any] struct {
	answer S
	cost   int64
}

// A search explores one problem. It offers the solutions that it finds, and may
// skip whatever cannot cost less than bound, the lowest cost known so far.
type search[P, S any] = func(ctx context.Context, problem P, bound func() int64, offer func(solution[S])) error

// A post is a worker's end of the conversation.
type post[S any] struct {
	offers streams.Stream[solution[S]]
	bounds eden.Chan[streams.Stream[int64]]
}

// branchAndBound searches the problems in parallel, and returns the cheapest
// solution. What one worker finds lowers the bound of all the others. If there
// is no solution, the cost is math.MaxInt64.
//
// The cost is that of a sequential search. Of several cheapest answers, any may come.
func branchAndBound[P, S any](name string, explore search[P, S]) eden.Process[streams.Stream[P], solution[S]] {
	worker := eden.NewProcess(name+"/worker", func(ctx context.Context, problems streams.Stream[P]) (post[S], error) {
		reply, news := eden.NewChan[streams.Stream[int64]](ctx)
		bound := follow(ctx, news)
		offers := streams.New(func(ctx context.Context, yield func(solution[S]) bool) error {
			own := int64(math.MaxInt64)
			lowest := func() int64 { return min(own, bound.Load()) }
			return streams.ForEach(ctx, problems, func(problem P) error {
				return explore(ctx, problem, lowest, func(s solution[S]) {
					if s.cost < lowest() && yield(s) {
						own = s.cost
					}
				})
			})
		})
		return post[S]{offers, reply}, nil
	})

	return eden.NewProcess(name, func(ctx context.Context, problems streams.Stream[P]) (none solution[S], err error) {
		posts, err := streams.Collect(ctx, eden.Results(eden.Spawn(ctx, worker, streams.Unshuffle(problems, eden.NumPE(ctx)))))
		if err != nil {
			return none, err
		}
		var offers []streams.Stream[solution[S]]
		var listeners []streams.Writer[int64]
		for _, p := range posts {
			bounds, listener := streams.Pipe[int64]()
			defer listener.Close(nil) // an open fill would keep this process alive
			if err := eden.Fill(ctx, p.bounds, bounds); err != nil {
				return none, err
			}
			offers, listeners = append(offers, p.offers), append(listeners, listener)
		}
		return streams.Fold(ctx, eden.Merge(offers...), func(best, s solution[S]) solution[S] {
			if s.cost >= best.cost {
				return best
			}
			for _, listener := range listeners {
				listener.Send(s.cost)
			}
			return s
		}, solution[S]{cost: math.MaxInt64})
	})
}

// follow keeps the latest bound at hand, while the search goes on.
func follow(ctx context.Context, news eden.Future[streams.Stream[int64]]) *atomic.Int64 {
	bound := new(atomic.Int64)
	bound.Store(math.MaxInt64)
	eden.Async(ctx, func(ctx context.Context) (none struct{}, err error) {
		bounds, err := news.Await(ctx)
		if err != nil {
			return none, err
		}
		return none, streams.ForEach(ctx, bounds, func(cost int64) error {
			bound.Store(cost)
			return nil
		})
	})
	return bound
}
