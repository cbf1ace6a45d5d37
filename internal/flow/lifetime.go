package flow

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// ErrUnwanted is wrapped by the end of work whose results are read or closed.
var ErrUnwanted = errors.New("the work is no longer wanted")

// A stream that is evaluated in the background gets a context of its own, so
// that it can be interrupted. But what the evaluation started may have to go
// on after it: a child process whose output went to the reader as an element,
// or a fan-out that has other readers. So the end of an evaluation is a cause
// that names the context outside it, and those things move out to that one.

type stopped struct {
	outer   context.Context
	spare   bool  // whether the processes started by the evaluation go on
	shared  bool  // they serve other readers too, and outlive the evaluations further out
	failure error // of the evaluation, if any
}

func (s *stopped) Error() string {
	if s.failure != nil {
		return fmt.Sprint(s.failure)
	}
	return "the stream's reader has stopped"
}

func (s *stopped) Unwrap() []error {
	if s.failure != nil {
		return []error{s.failure}
	}
	return []error{context.Canceled, ErrUnwanted}
}

// Evaluation returns a context for background work, and the function that ends
// it. If spare is false, the processes that the work started end too, with its
// failure as the cause. The context ends with ctx, unless that is an evaluation
// that spares it.
func Evaluation(ctx context.Context) (_ context.Context, stop func(spare bool, failure error)) {
	inner, cancel := detach(ctx)
	unfollow := Follow(ctx, cancel)
	return inner, func(spare bool, failure error) {
		unfollow()
		cancel(&stopped{outer: ctx, spare: spare, failure: failure})
	}
}

// detach returns a context with ctx's values and deadline, which does not end with it.
func detach(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	base, release := context.WithoutCancel(ctx), func() {}
	if deadline, ok := ctx.Deadline(); ok {
		base, release = context.WithDeadline(base, deadline)
	}
	inner, cancel := context.WithCancelCause(base)
	return inner, func(cause error) {
		cancel(cause)
		release()
	}
}

// Follow calls end, in a goroutine of its own, when the work that was started
// under ctx has to end.
func Follow(ctx context.Context, end func(cause error)) (unfollow func()) {
	return follow(ctx, false, end)
}

// follow moves out of the evaluations that spare it, or out of all of them.
func follow(ctx context.Context, always bool, end func(error)) (unfollow func()) {
	var (
		mu   sync.Mutex
		stop func() bool // nil once unfollowed
		move func()
	)
	move = func() {
		mu.Lock()
		cause, following := context.Cause(ctx), stop != nil
		s, ok := cause.(*stopped) //nolint:errorlint // a wrapped one is another context's cause
		if following && ok && (always || s.spare) {
			ctx, always, following = s.outer, always || s.shared, false
			stop = context.AfterFunc(ctx, move)
		}
		mu.Unlock()
		if following {
			end(cause)
		}
	}
	mu.Lock()
	defer mu.Unlock()
	stop = context.AfterFunc(ctx, move)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if stop != nil {
			stop()
			stop = nil
		}
	}
}

// Interruptible returns a context for work in the caller's own goroutine, which
// fail interrupts. After finish, what the work started goes on under ctx.
func Interruptible(ctx context.Context) (_ context.Context, fail func(error), finish func()) {
	inner, cancel := context.WithCancelCause(ctx)
	return inner, cancel, func() { cancel(&stopped{outer: ctx, spare: true}) }
}

// Stopped reports whether err is just the end of an evaluation.
func Stopped(err error) bool {
	s, ok := err.(*stopped) //nolint:errorlint // a wrapped one is another context's cause
	return ok && s.failure == nil
}
