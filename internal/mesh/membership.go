package mesh

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/trans"
)

// Host starts PE 0 of a job of n PEs. When a PE is about to be declared lost,
// explain ends it if it can, and improves on how: it may take a moment.
func Host(n int, config Config, explain func(pe int, how string) string) (*Mesh, error) {
	m, err := listen(0, config)
	if err != nil {
		return nil, err
	}
	if m.expected, m.explain = n, explain; n == 1 {
		close(m.joined)
	}
	m.workers.Go(m.accept)
	return m, nil
}

// Gather waits on PE 0 until all the PEs have joined, and introduces them.
func (m *Mesh) Gather(ctx context.Context) error {
	select {
	case <-m.joined:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	m.mu.Lock()
	pes := slices.Sorted(maps.Keys(m.addresses))
	roster, err := trans.Marshal(m.addresses)
	for _, l := range m.links {
		// On the data lane, so that it is ahead of any process that asks who is there.
		l.data.send(frame{kindRoster, node.Frame{Data: roster}})
	}
	m.mu.Unlock()
	m.Node.Admit(pes...)
	return err
}

// Absent returns the PEs that have not joined yet.
func (m *Mesh) Absent() (pes []int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for pe := 1; pe < m.expected; pe++ {
		if m.addresses[pe] == "" {
			pes = append(pes, pe)
		}
	}
	return pes
}

// Join starts PE self, and connects it to the PE 0 at address.
func Join(self int, address string, config Config) (*Mesh, error) {
	m, err := listen(self, config)
	if err != nil {
		return nil, err
	}
	l := newLink(0)
	m.mu.Lock()
	m.links[0] = l
	m.mu.Unlock()
	m.Node.Admit(0)
	if err := m.dial(l, address); err != nil {
		m.Close()
		return nil, fmt.Errorf("PE %d cannot join the job at %s: %w", self, address, err)
	}
	return m, nil
}

// Serve waits on a worker until the job is over or PE 0 is lost, and closes the mesh.
func (m *Mesh) Serve() (err error) {
	select {
	case err = <-m.over:
	case <-m.ctx.Done():
	}
	m.Close()
	return err
}

// byeGrace is how long PE 0 waits for the workers to hang up.
const byeGrace = 2 * time.Second

// Dismiss ends the job from PE 0. It waits for the workers to hang up, because
// closing a connection first could lose the goodbye.
func (m *Mesh) Dismiss() {
	m.Node.Halt()
	m.mu.Lock()
	m.leaving = true
	links := slices.Collect(maps.Values(m.links))
	m.mu.Unlock()
	patience, cancel := context.WithTimeout(context.Background(), byeGrace)
	defer cancel()
	for _, l := range links {
		l.control.send(frame{kind: kindBye})
	}
	for _, l := range links {
		select {
		case <-l.ended:
		case <-patience.Done():
		}
	}
	m.Close()
}

func (m *Mesh) receive(from int, f frame) error {
	switch self := m.Node.Self(); {
	case f.kind == kindMessage:
		m.Node.Receive(from, f.Frame)
	case f.kind == kindHeartbeat:
	case f.kind == kindSuspect && self == 0:
		m.evict(int(f.A), from, fmt.Sprintf("could not be reached from PE %d: %s", from, f.Data))
	case f.kind == kindLost && from == 0:
		m.cutOff(int(f.A))
		m.Node.Lose(int(f.A), string(f.Data))
	case f.kind == kindRoster && from == 0:
		return m.meet(f.Data)
	case f.kind == kindBye && from == 0:
		m.end(nil)
	default:
		return fmt.Errorf("PE %d sent PE %d a frame of kind %d", from, self, f.kind)
	}
	return nil
}

// meet takes the roster. Only then does a worker accept connections from the others.
func (m *Mesh) meet(roster []byte) error {
	addresses, err := trans.Unmarshal[map[int]string](roster)
	if err != nil {
		return err
	}
	m.mu.Lock()
	m.addresses = addresses
	m.mu.Unlock()
	m.Node.Admit(slices.Sorted(maps.Keys(addresses))...)
	m.workers.Go(m.accept)
	return nil
}

func (m *Mesh) end(err error) {
	select {
	case m.over <- err:
	default:
	}
}
