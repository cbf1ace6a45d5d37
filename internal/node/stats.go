package node

import (
	"context"
	"maps"
	"runtime"

	"github.com/goeden/goeden/trans"
)

// Stats is what a PE has sent, and what it holds now.
type Stats struct {
	Sent    map[int]int64 // bytes, by destination
	Ports   int
	Running int // processes, and the goroutines that send their streams
}

// Stats asks a PE for its figures. With collect, that PE collects garbage first,
// which frees the closures that it no longer uses.
func (n *Node) Stats(ctx context.Context, pe int, collect bool) (Stats, error) {
	port, answer := n.Open(pe), make(chan Message, 1)
	port.Handle(func(m Message) { answer <- m })
	request := Message{Op: opStats, Ports: []*Port{port}}
	if collect {
		request.A = 1
	}
	n.Post(pe, request)
	select {
	case m := <-answer:
		if m.Err != nil {
			return Stats{}, m.Err
		}
		return trans.Unmarshal[Stats](m.Data)
	case <-ctx.Done():
		port.Close(nil)
		return Stats{}, context.Cause(ctx)
	}
}

func (n *Node) report(request Message) {
	if request.A == 1 {
		runtime.GC()
	}
	for _, port := range request.Ports {
		n.mu.Lock()
		// The request's own port and goroutine do not count.
		stats := Stats{Sent: maps.Clone(n.sent), Ports: len(n.ports) - 1, Running: int(n.running.Load()) - 1}
		if port.Peer() == n.self {
			stats.Ports--
		}
		n.mu.Unlock()
		data, err := trans.Marshal(stats)
		port.Send(Message{Data: data, Last: true, Err: err})
	}
}
