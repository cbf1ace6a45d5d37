package eden

import (
	"fmt"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/handle"
	"github.com/goeden/goeden/internal/node"
)

// receive returns the future of the one value that port will bring.
func receive[T any](sc *scope, port *node.Port) *future[T] {
	f := newFuture[T](port.Close)
	sc.own(port, func(m node.Message) { f.deliver(sc, m) })
	return f
}

// deliver settles the future with a port's last message.
func (f *future[T]) deliver(sc *scope, m node.Message) {
	if m.Op != opData {
		f.fail(failureOf(m))
		return
	}
	l := sc.keep(m)
	f.settle(func() (value T, err error) {
		plan, err := planOf[T]()
		if err != nil {
			return value, err
		}
		batch, err := l.unpack(plan)
		if l = (letter{}); err != nil { // the future may outlive the message's bytes
			return value, err
		}
		return only[T](batch)
	}, func() { l.drop() })
}

func (*future[T]) arrive(sc *scope, port *node.Port, _ entry) handle.Handle {
	return receive[T](sc, port)
}

func (f *future[T]) depart() (*departure, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.gone {
		return nil, errFutureGone
	}
	f.gone = true
	return &departure{leave: f.leave, drop: func() { f.release(nil) }}, nil
}

func (f *future[T]) leave(o outlet, port *node.Port, _ *entry) (start func()) {
	return o.feeder(port, func() error {
		defer f.release(nil)
		ctx, stop := flow.Evaluation(o.ctx)
		defer stop(true, nil)
		port.Handle(func(m node.Message) {
			o.heard(m)
			stop(true, nil)
		})
		value, err := f.await(ctx, true)
		if flow.Stopped(err) {
			return nil // the reader has left
		} else if err != nil {
			return err
		}
		p, err := snapshot(value)
		if err != nil {
			return fmt.Errorf("a future's value cannot be sent: %w", err)
		}
		return o.send(port.Peer(), p, nil, node.Message{Op: opData, Last: true}, port.Send)
	})
}
