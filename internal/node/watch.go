package node

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goeden/goeden/internal/probe"
	"github.com/goeden/goeden/trans"
)

// opWatch marks a Question and its Answer, which do not count as traffic.
const opWatch Op = 255

// A Watch is a node's probe, and the way to ask those of other PEs.
type Watch struct {
	*probe.Probe
	node *Node
	// OnRetire, if set on PE 0, is called while a PE that is about to retire can still be asked.
	OnRetire atomic.Pointer[func(pe int)]

	mu       sync.Mutex
	counts   map[int][]probe.Count // the last heard from each PE
	scalable map[*scalable]bool
}

func newWatch(n *Node, trace bool) *Watch {
	return &Watch{Probe: probe.New(trace), node: n, counts: map[int][]probe.Count{}, scalable: map[*scalable]bool{}}
}

// sent and received are told of every frame.
func (w *Watch) sent(to int, f *Frame, bytes int64) {
	if to != w.node.self && f.Op != opWatch {
		w.Sent(to, bytes, f.carriesValues())
	}
}

func (w *Watch) received(from int, f *Frame) {
	if from != w.node.self && f.Op != opWatch {
		w.Received(from, f.carriesValues())
	}
}

func (f *Frame) carriesValues() bool { return len(f.Data) > 0 || f.Value != nil }

// A Question asks for a PE's report, and for what its fields name.
type Question struct {
	Processes bool
	Trace     bool
}

// An Answer is a PE's report, and what else was asked for.
type Answer struct {
	probe.Report
	Heard, Answered time.Duration // by the PE's clock
	Trace           *probe.Batch
}

type scalable struct{}

// Ask puts a question to a PE.
func (w *Watch) Ask(ctx context.Context, pe int, q Question) (Answer, error) {
	data, err := trans.Marshal(q)
	if err != nil {
		return Answer{}, err
	}
	reply, err := w.node.ask(ctx, pe, Message{Op: opWatch, Data: data})
	if err != nil {
		return Answer{}, err
	}
	return trans.Unmarshal[Answer](reply.Data)
}

// serve answers a question. It does not block.
func (w *Watch) serve(m Message) {
	heard := probe.Now()
	for _, port := range m.Ports {
		go func() {
			reply := Message{Op: opWatch, Last: true}
			var q Question
			if q, reply.Err = trans.Unmarshal[Question](m.Data); reply.Err == nil {
				reply.Data, reply.Err = trans.Marshal(Answer{Report: w.Report(q.Processes), Heard: heard, Answered: probe.Now()})
			}
			port.Send(reply)
		}()
	}
}

// retiring takes the last figures of a PE.
func (w *Watch) retiring(pe int) {
	if f := w.OnRetire.Load(); f != nil {
		(*f)(pe)
	}
}

// End returns the port as a probe names it.
func (p *Port) End() probe.Port { return probe.Port{Peer: p.key.peer, ID: p.key.id} }
