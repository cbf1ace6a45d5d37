package node

import (
	"time"

	"github.com/goeden/goeden/internal/flow"
)

// An EventKind says what happened.
type EventKind uint8

// The kinds of event.
const (
	ProcessStarted EventKind = iota // Peer is the parent's PE
	ProcessEnded
	WaitBegan
	WaitEnded
	PEJoined
	PELost
)

// An Event is something that happened on a PE.
type Event struct {
	Kind    EventKind
	Time    time.Time
	Process int64 // unique on the PE; 0 outside any process
	Name    string
	Wait    flow.WaitKind
	Peer    int
	Err     error
}

// Observe makes observer the reader of the node's events. It is called from
// many goroutines, and must not block.
func (n *Node) Observe(observer func(Event)) { n.observer.Store(&observer) }

// Observed reports whether events have a reader.
func (n *Node) Observed() bool { return n.observer.Load() != nil }

// Emit is the node's one source of events.
func (n *Node) Emit(e Event) {
	if observer := n.observer.Load(); observer != nil {
		e.Time = time.Now()
		(*observer)(e)
	}
}
