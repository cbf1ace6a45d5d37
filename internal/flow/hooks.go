package flow

import "context"

// Hooks is what a runtime tells the streams that are read under its contexts.
type Hooks struct {
	// Window, if positive, caps the elements in every bounded queue.
	Window int
	// OnWait, if set, is called before an operation blocks. It returns the
	// function to call when the wait is over.
	OnWait func(WaitKind) (over func())
}

// A WaitKind says what a blocked operation waits for.
type WaitKind uint8

// The kinds of wait.
const (
	ForInput   WaitKind = iota // an element or a future's value
	ForRoom                    // the reader of a full queue
	ForOutside                 // something that is not a process, such as a Go channel
)

type hooksKey struct{}

// WithHooks returns a context whose streams follow h.
func WithHooks(ctx context.Context, h Hooks) context.Context {
	return context.WithValue(ctx, hooksKey{}, &h)
}

func hooksOf(ctx context.Context) Hooks {
	if h, ok := ctx.Value(hooksKey{}).(*Hooks); ok {
		return *h
	}
	return Hooks{}
}

// Waiting reports the start of a wait, and returns the function that reports its end.
func Waiting(ctx context.Context, kind WaitKind) (over func()) {
	if onWait := hooksOf(ctx).OnWait; onWait != nil {
		return onWait(kind)
	}
	return func() {}
}

// Wait receives from ready, or returns the cause of ctx's end.
func Wait(ctx context.Context, kind WaitKind, ready <-chan struct{}) error {
	select {
	case <-ready:
		return nil
	default:
	}
	defer Waiting(ctx, kind)()
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// A Signal wakes one waiter, now or when it next waits.
type Signal chan struct{}

// NewSignal returns a signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
