package launch

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goeden/goeden/internal/node"
)

// An outage gives embedded PEs the faults of a network, for tests. Frames are
// held back, and timers stand in for the heartbeats that would be missed.
type outage struct {
	any atomic.Bool

	mu       sync.Mutex
	frozen   []int
	cut      [][2]int
	held     map[[2]int][]node.Frame // by sender and receiver; present while frames must queue
	draining map[[2]int]bool
	timers   []*time.Timer
	over     bool
}

func (o *outage) begin() {
	if !o.any.Swap(true) {
		o.held, o.draining = map[[2]int][]node.Frame{}, map[[2]int]bool{}
	}
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.over = true
	for _, timer := range o.timers {
		timer.Stop()
	}
}

func (o *outage) isCut(way [2]int) bool { return slices.Contains(o.cut, way) }

func (o *outage) blocked(way [2]int) bool {
	return o.isCut(way) || slices.Contains(o.frozen, way[0]) || slices.Contains(o.frozen, way[1])
}

// suspect loses pe once it has been silent for long enough. It needs the outage's lock.
func (h *hub) suspect(pe, accuser int) *time.Timer {
	timer := time.AfterFunc(h.lostAfter, func() {
		h.outage.mu.Lock()
		unheard := accuser != 0 && h.outage.blocked([2]int{accuser, 0})
		if pe0 := (*h.nodes.Load())[0]; unheard && pe0.Lost(accuser) == nil && !h.outage.over {
			h.suspect(pe, accuser) // the accuser may yet wake up
		}
		h.outage.mu.Unlock()
		if unheard {
			return
		}
		h.lose(pe, accuser, fmt.Sprintf("could not be reached from PE %d: it was silent for %v", accuser, h.lostAfter))
	})
	h.outage.timers = append(h.outage.timers, timer)
	return timer
}

// hold reports whether it has taken the frame.
func (h *hub) hold(from, to int, f node.Frame) bool {
	o, way := &h.outage, [2]int{from, to}
	if !o.any.Load() {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	waiting, queued := o.held[way]
	if !queued && !o.blocked(way) {
		return false
	}
	if !queued && o.isCut(way) && from != 0 && to != 0 { // workers notice only once they talk
		h.suspect(to, from)
	}
	o.held[way] = append(waiting, f)
	return true
}

func (s spoke) Cut(peer int) {
	o := &s.outage
	o.mu.Lock()
	defer o.mu.Unlock()
	o.begin()
	o.cut = append(o.cut, [2]int{s.self, peer}, [2]int{peer, s.self})
	// A link that has been used is watched, and so is every link to PE 0.
	if low, high := min(s.self, peer), max(s.self, peer); low == 0 || s.talked(low, high) {
		s.suspect(high, low)
	}
}

func (h *hub) talked(a, b int) bool {
	nodes := *h.nodes.Load()
	return nodes[a].Sent(b) > 0 || nodes[b].Sent(a) > 0
}

func (h *hub) Freeze(pe int) (wake func()) {
	o := &h.outage
	o.mu.Lock()
	defer o.mu.Unlock()
	o.begin()
	o.frozen = append(o.frozen, pe)
	timer := h.suspect(pe, 0)
	return func() {
		timer.Stop()
		o.mu.Lock()
		defer o.mu.Unlock()
		o.frozen = slices.DeleteFunc(o.frozen, func(frozen int) bool { return frozen == pe })
		for _, way := range slices.Collect(maps.Keys(o.held)) {
			h.drain(way)
		}
	}
}

// drain delivers held frames in order. It needs the outage's lock, and lets go of it meanwhile.
func (h *hub) drain(way [2]int) {
	o := &h.outage
	if o.draining[way] {
		return
	}
	o.draining[way] = true
	defer delete(o.draining, way)
	for !o.blocked(way) {
		if len(o.held[way]) == 0 {
			delete(o.held, way)
			return
		}
		f := o.held[way][0]
		o.held[way] = o.held[way][1:]
		o.mu.Unlock()
		h.deliver(way[0], way[1], f)
		o.mu.Lock()
	}
}
