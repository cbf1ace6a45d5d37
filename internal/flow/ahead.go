package flow

import (
	"cmp"
	"context"
	"reflect"
)

// A feed is a source that is ready to be run into a queue.
type feed struct {
	list    reflect.Type
	run     func(context.Context, *queue) error
	release func() // in place of run; may be nil
	length  int    // the source's Len
	err     error  // its Err
}

//go:noinline
func feedOf[T any](s Source[T]) feed {
	return feed{reflect.TypeFor[[]T](), func(ctx context.Context, q *queue) error {
		return Run(ctx, s, func(chunk []T) bool { return push(ctx, q, chunk) })
	}, s.Release, s.Len, s.Err}
}

// evaluate runs f into q in the background, until it ends or stop is called.
func (q *queue) evaluate(ctx context.Context, f feed, window Load) (stop func()) {
	q.onward = target(ctx)
	ctx, finish := Evaluation(ctx)
	ctx = context.WithValue(ctx, targetKey{}, q)
	q.grant(window)
	Go(ctx, func() error {
		err := f.run(ctx, q)
		return cmp.Or(q.failure, err)
	}, func(err error) {
		complete := err == nil && !q.closed.Load() // now: a reader that sees the end closes the queue
		q.end(err)
		finish(complete || q.holds, err)
	})
	return func() {
		if q.ended.Load() == nil {
			finish(q.holds, nil)
		}
		q.close()
	}
}

// Ahead evaluates s in the background, as far as window ahead of its reader.
func Ahead[T any](ctx context.Context, s Source[T], window Load) Source[T] {
	f := feedOf(s)
	q := newQueue(f.list)
	ahead := pulling[T](q.pull, q.evaluate(ctx, f, window))
	ahead.OnFail, ahead.Len = s.OnFail, s.Len
	return ahead
}
