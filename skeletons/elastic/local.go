package elastic

import (
	"context"
	"reflect"
	"sync"
)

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
