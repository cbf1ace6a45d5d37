package skeletons_test

import (
	"context"
	"errors"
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
	stop string
}

var errEnough = errors.New("enough")

var quitter = eden.NewProcess("quitter", func(ctx context.Context, q quota) (done []int, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if q.most == 0 {
		q.hand.Tasks().Close()
		return nil, nil
	}
	if q.stop == "take" {
		return streams.Collect(ctx, streams.Take(q.hand.Tasks(), q.most))
	}
	defer func() { _ = recover() }()
	err := streams.ForEach(ctx, q.hand.Tasks(), func(task int) error {
		done = append(done, task)
		switch {
		case len(done) < q.most:
		case q.stop == "cancel":
			cancel()
		case q.stop == "panic":
			panic(errEnough)
		default:
			return errEnough
		}
		return nil
	})
	if len(done) < q.most {
		return done, err
	}
	return done, nil
})

func TestTheTasksOfAHandThatStopsGoToTheOthers(t *testing.T) {
	const tasks = 2000
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		for _, stop := range []string{"take", "cancel", "panic", "error"} {
			quotas := func() (all []quota) {
				mosts := []int{0, 1, 2, 100, 500, tasks + 1}
				for i, hand := range skeletons.Deal(ctx, streams.Range(0, tasks), len(mosts)) {
					all = append(all, quota{hand, mosts[i], stop})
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
				if !slices.Equal(done, collect(ctx, t, streams.Range(0, tasks))) {
					t.Errorf("%s: %d tasks were read, of which %d are distinct", stop, len(done), len(slices.Compact(done)))
				}
			}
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
