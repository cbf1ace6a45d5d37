package eden

import (
	"fmt"
	"runtime"
	"sync"
	"weak"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/node"
)

// A process of a closure instance travels as the instance's id, with a port on
// which the receiver can ask for the environment. If it has the instance it just
// closes the port. If not, the port stays open after the answer, and keeps the
// receiver's copy alive until the supplier's own is collected. So an environment
// crosses to a PE once, and no ring of PEs can keep one alive.

// A shelf holds the instances that this PE has, without keeping them alive.
type shelf struct {
	mu        sync.Mutex
	instances map[uint64]weak.Pointer[instance]
	coming    map[uint64]chan struct{} // closed when an attempt to get one is over
}

func (s *shelf) put(inst *instance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.instances[inst.id].Value() != nil {
		return
	}
	s.instances[inst.id] = weak.Make(inst)
	runtime.AddCleanup(inst, func(id uint64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.instances[id].Value() == nil {
			delete(s.instances, id)
		}
	}, inst.id)
}

// take returns the instance; or a channel to wait on; or, if the caller is the
// one to fetch it, the function to call afterwards.
func (s *shelf) take(id uint64) (_ *instance, coming <-chan struct{}, done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if inst := s.instances[id].Value(); inst != nil {
		return inst, nil, nil
	}
	if coming := s.coming[id]; coming != nil {
		return nil, coming, nil
	}
	over := make(chan struct{})
	s.coming[id] = over
	return nil, nil, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.coming, id)
		close(over)
	}
}

// offer supplies inst on port, if the far end asks.
func (s *service) offer(inst *instance, port *node.Port) {
	s.shelf.put(inst)
	port.Handle(func(m node.Message) {
		wanted := inst
		if inst = nil; wanted == nil || m.Last {
			return
		}
		runtime.AddCleanup(wanted, func(port *node.Port) { port.Close(nil) }, port)
		s.node.Fork(func() {
			o := outlet{service: s} // an environment holds nothing that needs a process
			if err := o.send(port.Peer(), wanted.env.with(wanted.closure), nil, node.Message{Op: opData}, port.Send); err != nil {
				port.Close(err)
			}
			runtime.KeepAlive(wanted)
		})
	})
}

// obtain returns the instance that the far end of port offers.
func (sc *scope) obtain(id uint64, port *node.Port) (*instance, error) {
	for {
		inst, coming, done := sc.shelf.take(id)
		if inst != nil {
			port.Close(nil)
			return inst, nil
		}
		if done != nil {
			defer done()
			return sc.request(id, port)
		}
		if err := flow.Wait(sc.ctx, flow.ForInput, coming); err != nil {
			return nil, err
		}
	}
}

func (sc *scope) request(id uint64, port *node.Port) (*instance, error) {
	var kept struct{ *instance } // by the port's handler, until the supplier closes the port
	answer, arrived := node.Message{}, make(chan struct{})
	first := sync.OnceFunc(func() { close(arrived) })
	answered := false
	port.Handle(func(m node.Message) {
		if !answered {
			answer, answered = m, true
		}
		first()
		runtime.KeepAlive(&kept)
	})
	port.Send(node.Message{Op: opWant})
	if err := flow.Wait(sc.ctx, flow.ForInput, arrived); err != nil {
		port.Close(nil)
		go func() {
			<-arrived
			answer.Drop(nil)
		}()
		return nil, err
	}
	inst, err := sc.rebuild(id, answer)
	if err != nil {
		answer.Drop(nil)
		return nil, err
	}
	kept.instance, answer = inst, node.Message{}
	sc.shelf.put(inst)
	return inst, nil
}

func (sc *scope) rebuild(id uint64, m node.Message) (*instance, error) {
	if m.Last {
		return nil, fmt.Errorf("a closure's environment did not arrive: %w", failureOf(m))
	}
	d, err := sc.open(m)
	if err != nil {
		return nil, err
	}
	closure, err := d.last()
	if err != nil {
		return nil, err
	}
	// The environment stays packed, so that this PE can supply it in turn.
	env := parcel{plan: closure.input, data: m.Data}
	for i := range len(d.Entries) - 1 {
		def, err := d.definition(i)
		if err != nil {
			return nil, err
		}
		env.handles = append(env.handles, def)
	}
	inst, _, err := closure.instantiate(id, env)
	return inst, err
}
