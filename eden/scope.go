package eden

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/internal/probe"
)

// A scope is a running process, or the code outside any process. It owns what
// has arrived for it, and its context ends all of that.
type scope struct {
	*service
	ctx     context.Context
	name    string
	process *probe.Process
	bereft  atomic.Pointer[error] // see cutOff
	call    func() callName       // the outermost call that it is part of

	// These are unset outside a process.
	cancel   context.CancelCauseFunc
	lifeline *node.Port
	pinnable bool
	holds    atomic.Int64
	returned atomic.Bool // its body has
	failure  atomic.Pointer[error]

	mu   sync.Mutex
	pins int
}

type scopeKey struct{}

func scopeOf(ctx context.Context) (*scope, error) {
	sc, ok := ctx.Value(scopeKey{}).(*scope)
	if !ok {
		return nil, node.ErrNoRuntime
	}
	return sc, nil
}

// liveScope is scopeOf for an operation that must not begin after ctx has ended.
func liveScope(ctx context.Context) (*scope, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return scopeOf(ctx)
}

func (s *service) Context(parent context.Context) context.Context {
	sc := &scope{service: s, process: s.node.Watch.Main()}
	sc.ctx = sc.attach(parent)
	sc.call = sync.OnceValue(func() callName {
		call := s.beginCall(sc.ctx)
		context.AfterFunc(sc.ctx, func() { s.calls.remove(call.ID) })
		return call
	})
	return sc.ctx
}

func (sc *scope) attach(ctx context.Context) context.Context {
	ctx = flow.WithHolder(ctx, flow.Holder{PE: sc.node.Self(), Process: sc.process.ID()})
	return flow.WithHooks(context.WithValue(ctx, scopeKey{}, sc), flow.Hooks{Window: sc.node.Window, Process: sc.process})
}

// own handles port, and closes it if the scope ends first.
func (sc *scope) own(port *node.Port, handler func(node.Message)) {
	port.Owner.Store(sc.process.ID())
	unwatch := context.AfterFunc(sc.ctx, func() { port.Close(context.Cause(sc.ctx)) })
	port.Handle(func(m node.Message) {
		if m.Last {
			unwatch()
		}
		handler(m)
	})
}

// outputs returns the outlet for what keeps the process alive: its results and its fills.
func (sc *scope) outputs(ctx context.Context) outlet {
	return outlet{service: sc.service, sc: sc, ctx: ctx, hold: sc.hold}
}

// hold counts the unfinished outputs. The process ends with the last of them.
func (sc *scope) hold(delta int) {
	if sc.cancel != nil && sc.holds.Add(int64(delta)) <= 0 {
		sc.cancel(sc.reason())
	}
}

// pin is a hold for the sake of a Remote. The stream in one may depend on the
// process's inputs, so a pin holds its ancestors too.
func (sc *scope) pin(delta int) {
	if !sc.pinnable {
		return
	}
	sc.mu.Lock()
	defer sc.mu.Unlock()
	before := sc.pins
	if sc.pins += delta; before == 0 || sc.pins == 0 {
		sc.lifeline.Send(node.Message{Op: opPin, A: int64(delta)})
		sc.hold(delta)
	}
}
