package skeletons_test

import (
	"context"
	"slices"
	"testing"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
)

type quota struct {
	hand skeletons.Hand[int]
	most int
}

var quitter = eden.NewProcess("quitter", func(ctx context.Context, q quota) ([]int, error) {
	return streams.Collect(ctx, streams.Take(q.hand.Tasks(), q.most))
})

func TestTheTasksOfAHandThatStopsGoToTheOthers(t *testing.T) {
	const tasks = 5000
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		quotas := func() (all []quota) {
			mosts := []int{1, 2, 100, 1000, tasks}
			for i, hand := range skeletons.Deal(ctx, streams.Range(0, tasks), len(mosts)) {
				all = append(all, quota{hand, mosts[i]})
			}
			return all
		}
		var inTurn []int
		for _, q := range quotas() {
			inTurn = append(inTurn, run(ctx, t, quitter, q)...)
		}
		atOnce := slices.Concat(collect(ctx, t, eden.Results(eden.Spawn(ctx, quitter, quotas())))...)
		for _, done := range [][]int{inTurn, atOnce} {
			slices.Sort(done)
			equal(t, collect(ctx, t, streams.Range(0, tasks)), done)
		}
		rtstest.Settle(ctx, t)
	})
}

var sampler = eden.NewProcess("sampler", func(ctx context.Context, hand skeletons.Hand[ints]) ([]int, error) {
	return streams.Collect(ctx, streams.FlatMap(streams.Take(hand.Tasks(), 40), same))
})

func TestAHandThatStopsGivesBackStreams(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		tasks := streams.Of(each(collect(ctx, t, streams.Range(0, 100)), func(i int) ints { return streams.Of(i) })...)
		var done []int
		for _, hand := range skeletons.Deal(ctx, tasks, 3) {
			done = append(done, run(ctx, t, sampler, hand)...)
		}
		slices.Sort(done)
		equal(t, collect(ctx, t, streams.Range(0, 100)), done)
		rtstest.Settle(ctx, t)
	})
}
