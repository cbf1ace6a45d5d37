package eden

import (
	"context"
	"fmt"
	"reflect"

	"github.com/goeden/goeden/internal/shape"
)

// A Process is a function from A to B that can run on any PE. Process values
// can themselves be sent.
type Process[A, B any] struct{ def *definition }

// NewProcess defines a process. Call it before the runtime starts, on every PE:
// at package level, in main before rts.Main, or inside a [Closure].
//
// It panics if the name is taken, or if A or B cannot travel.
func NewProcess[A, B any](name string, body func(context.Context, A) (B, error)) Process[A, B] {
	return Recursive(name, func(ctx context.Context, _ Process[A, B], in A) (B, error) { return body(ctx, in) })
}

// Recursive is [NewProcess] for a process that spawns itself, which Go would
// otherwise refuse as an initialisation cycle.
func Recursive[A, B any](name string, body func(ctx context.Context, self Process[A, B], in A) (B, error)) Process[A, B] {
	def := &definition{input: mustTravel[A](name, "argument"), handsOut: mentionsRemote[A]() || mentionsRemote[B]()}
	mustTravel[B](name, "result")
	def.run = func(ctx context.Context, batch any) (parcel, error) {
		in, err := only[A](batch)
		if err != nil {
			return parcel{}, err
		}
		out, err := body(ctx, Process[A, B]{def}, in)
		if err != nil {
			shape.Discard([]B{out})
			return parcel{}, err
		}
		p, err := snapshot(out)
		if err != nil {
			err = fmt.Errorf("its result cannot be sent: %w", err)
		}
		return p, err
	}
	define(name, def)
	return Process[A, B]{def}
}

// Pure gives a function that cannot fail the shape of a worker function.
func Pure[A, B any](f func(A) B) func(context.Context, A) (B, error) {
	return func(_ context.Context, in A) (B, error) { return f(in), nil }
}

// Run runs the process on the caller's PE, and waits for its result. It has the
// shape of a worker function, so one skeleton can be the worker of another.
func (p Process[A, B]) Run(ctx context.Context, in A) (B, error) {
	return start(ctx, p, in, SelfPE(ctx)).once(ctx)
}

func mentionsRemote[T any]() bool {
	return shape.Mentions(reflect.TypeFor[T](), func(t reflect.Type) bool { return t == reflect.TypeFor[remoteName]() })
}
