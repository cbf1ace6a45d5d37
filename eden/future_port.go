package eden

import (
	"fmt"
	"reflect"

	"github.com/goeden/goeden/internal/codec"
	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/node"
)

// receive returns the future of the one value that port will bring.
func receive(sc *scope, port *node.Port, carries reflect.Type) *future {
	f := newFuture(carries, port.Close)
	f.from = newChannel("a future", carries, port)
	sc.own(port, func(m node.Message) { f.deliver(sc, m) })
	return f
}

// deliver settles the future with a port's last message.
func (f *future) deliver(sc *scope, m node.Message) {
	if m.Op != opData {
		f.fail(failureOf(m))
		return
	}
	l := sc.keep(m)
	f.settle(func() (any, error) {
		plan, err := codec.For(f.carries)
		if err != nil {
			return nil, err
		}
		defer func() { l = letter{} }() // the future may outlive the message's bytes
		return l.unpack(plan, nil)
	}, func() { l.drop() })
}

func (f *future) depart() (*departure, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.gone {
		return nil, errFutureGone
	}
	f.gone = true
	return &departure{leave: f.leave, drop: func() { f.release(nil) }}, nil
}

func (f *future) leave(o outlet, port *node.Port, _ *entry) (start func()) {
	return o.feeder(port, func() error {
		defer f.release(nil)
		ctx, stop := flow.Evaluation(o.ctx)
		defer stop(true, nil)
		port.Handle(func(m node.Message) {
			o.heard(m, f.carries)
			stop(true, nil)
		})
		batch, err := f.await(ctx, true)
		if flow.Stopped(err) {
			return nil // the reader has left
		} else if err != nil {
			return err
		}
		p, err := snapshot(batch)
		if err != nil {
			return fmt.Errorf("a future's value cannot be sent: %w", err)
		}
		return o.send(port.Peer(), p, nil, node.Message{Op: opData, Last: true}, port.Send)
	})
}
