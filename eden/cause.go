package eden

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/internal/shape"
)

// A failure has consequences, which reach the caller by other routes and may get
// there first. Where it can, the runtime has them wrap the failure. But a close
// gives no reason: a panic that unwinds through a reader just closes its stream,
// and the producer ends as if all were well. So what is left undone by an end
// with no fault is reported late, which gives any real cause a head start.
const headStart = 250 * time.Millisecond

// cutShort closes a port whose work is left undone.
func cutShort(port *node.Port, why error) {
	if is(why, flow.ErrUnwanted) {
		time.AfterFunc(headStart, func() { port.Close(why) })
	} else {
		port.Close(why)
	}
}

// A faultless error is an end that nothing is known to have caused.
type faultless string

func (f faultless) Error() string { return string(f) }
func (faultless) Unwrap() error   { return flow.ErrUnwanted }

// note remembers why an output ended, as the likely reason for what the process leaves undone.
func (sc *scope) note(err error) {
	if err != nil && sc.cancel != nil && !is(err, flow.ErrUnwanted) {
		sc.failure.CompareAndSwap(nil, &err)
	}
}

// cutOff hears why values of a type can no longer be sent. The reply names among
// them are discarded, by operators that know no reason. So if it is a lost PE, that
// is taken as the reason for each name that the process drops from now on.
func (sc *scope) cutOff(carries reflect.Type, why error) {
	if is(why, ErrLost) && holdsNames(carries) {
		loss := fmt.Errorf("its holder dropped it, having lost a receiver of reply names: %w", why)
		sc.bereft.Store(&loss)
	}
}

// whyDropped returns the loss for which the process drops reply names, or nil.
func (sc *scope) whyDropped() error {
	if loss := sc.bereft.Load(); loss != nil {
		return *loss
	}
	return nil
}

func holdsNames(t reflect.Type) bool {
	return shape.Mentions(t, func(t reflect.Type) bool { return t.Implements(reflect.TypeFor[interface{ replyName() }]()) })
}

// failed returns the failure that was noted, if any.
func (sc *scope) failed() error {
	if failure := sc.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// reason says why a process with no outputs left has ended.
func (sc *scope) reason() error {
	if failure := sc.failed(); failure != nil {
		return failure
	}
	if !sc.returned.Load() {
		return faultless(fmt.Sprintf("process %q on PE %d was stopped, because its future was closed", sc.name, sc.node.Self()))
	}
	return faultless(fmt.Sprintf("process %q on PE %d has ended", sc.name, sc.node.Self()))
}

// explain puts the cause of ctx's end in place of an error that only echoes it.
func explain(ctx context.Context, err error) error {
	if ended := ctx.Err(); ended != nil && is(err, ended) && !is(err, context.Cause(ctx)) {
		return context.Cause(ctx)
	}
	return err
}
