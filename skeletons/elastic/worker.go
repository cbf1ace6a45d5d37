package elastic

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// An order gives a worker a sub-bag, or takes one back.
type order[A any] struct {
	ticket int
	items  []A
	recall bool
}

// A reply answers each order that is not a recall, in turn.
type reply[R any] struct {
	outcome
	result R
	bytes  int // of the result
}

type outcome struct {
	done int // items, from the first; the others go back in the queue
	took time.Duration
	lost error // the function failed because a PE that it used was lost
}

type job struct {
	ctx    context.Context
	finish context.CancelFunc
}

// serve is a worker. It reads its orders ahead, so that it sees a recall while it works.
func (k kernel[A, R]) serve(ctx context.Context, orders streams.Stream[order[A]]) (streams.Stream[reply[R]], error) {
	type work = func() (reply[R], error)
	ctx = context.WithValue(ctx, localsKey{}, &locals{ctx: ctx})
	inHand := map[int]job{}
	todo := streams.FlatMap(orders, func(o order[A]) streams.Stream[work] {
		for ticket, j := range inHand {
			if ticket == o.ticket || j.ctx.Err() != nil {
				j.finish()
				delete(inHand, ticket)
			}
		}
		if o.recall {
			return streams.Of[work]()
		}
		ctx, finish := context.WithCancel(ctx)
		inHand[o.ticket] = job{ctx, finish}
		return streams.Of(func() (reply[R], error) {
			defer func() { o.items = nil }() // the buffer cannot weigh a function, and may keep many
			return k.work(job{ctx, finish}, o.items)
		})
	})
	return streams.Map(streams.Buffer(ctx, todo), func(_ context.Context, w work) (reply[R], error) { return w() }), nil
}

// work stops early when it runs late or its results grow large. So a wrong guess
// at the cost is soon undone, and a crash or a resize finds little in hand.
func (k kernel[A, R]) work(j job, items []A) (r reply[R], err error) {
	defer j.finish()
	var late atomic.Bool // cheaper than the clock, for tiny items
	stop := func() { late.Store(true) }
	defer time.AfterFunc(overtime, stop).Stop()
	defer context.AfterFunc(j.ctx, stop)()
	gauge := func(R) int { return 0 }
	if k.gauge != nil {
		gauge = k.gauge()
	}
	ctx, began := offCoordinator(j.ctx), time.Now()
	r.result, err = k.zero()
	for more := ctx.Err() == nil; more && err == nil && r.done < len(items); more = !late.Load() && r.bytes < subBagBytes {
		if r.result, err = k.step(ctx, r.result, items[r.done]); err == nil {
			r.done, r.bytes = r.done+1, r.bytes+gauge(r.result)
		}
	}
	switch r.took = time.Since(began); {
	case ctx.Err() != nil:
		return reply[R]{outcome: outcome{took: r.took}}, nil
	case errors.Is(err, eden.ErrLost):
		r.lost, err = err, nil
	case err != nil && r.done < len(items):
		return r, fmt.Errorf("%s: %w", brief(items[r.done]), err)
	}
	if k.gauge == nil {
		size, _ := trans.Sizer[R]()
		r.bytes = size(&r.result)
	}
	return r, err
}

func offCoordinator(ctx context.Context) context.Context {
	if eden.SelfPE(ctx) == 0 {
		return ctx
	}
	return eden.Within(ctx, slices.DeleteFunc(eden.PEs(ctx), func(pe int) bool { return pe == 0 })...)
}

type localsKey struct{}

type locals struct {
	ctx    context.Context
	values sync.Map // reflect.Type to func() (T, error)
}

// Local returns the T of the worker that is applying the caller, such as a
// connection or a scratch file. The first call for a T makes it with open, whose
// context lasts as long as the worker. Under [Skeleton.Sequential], each call opens one.
func Local[T any](ctx context.Context, open func(context.Context) (T, error)) (T, error) {
	l, ok := ctx.Value(localsKey{}).(*locals)
	if !ok {
		return open(ctx)
	}
	key := reflect.TypeFor[T]()
	get, ok := l.values.Load(key)
	if !ok {
		get, _ = l.values.LoadOrStore(key, sync.OnceValues(func() (T, error) { return open(offCoordinator(l.ctx)) }))
	}
	value, err := get.(func() (T, error))()
	if err != nil {
		l.values.Delete(key)
	}
	return value, err
}
