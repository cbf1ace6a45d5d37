// Package mesh joins PEs over TCP: one authenticated, yamux-multiplexed
// connection for each pair that talks, and PE 0 deciding who is in the job.
package mesh

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/goeden/goeden/internal/node"
)

// Config is what the PEs of a job agree on.
type Config struct {
	Secret    []byte
	Build     string
	Window    int
	LostAfter time.Duration // of silence
}

// A Mesh is one PE's connections.
type Mesh struct {
	Node *node.Node

	config   Config
	listener net.Listener
	explain  func(pe int, how string) string
	workers  sync.WaitGroup
	ctx      context.Context // ends when the mesh closes, and with it every connection
	cancel   context.CancelFunc
	over     chan error // on a worker: nil after a goodbye, or how PE 0 was lost

	mu        sync.Mutex
	links     map[int]*link
	addresses map[int]string
	expected  int // on PE 0: the size of the job
	joined    chan struct{}
	evicted   map[int]bool
	leaving   bool
}

func listen(self int, config Config) (*Mesh, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("PE %d cannot listen on loopback: %w", self, err)
	}
	m := &Mesh{
		config:    config,
		listener:  listener,
		over:      make(chan error, 1),
		links:     map[int]*link{},
		addresses: map[int]string{},
		joined:    make(chan struct{}),
		evicted:   map[int]bool{},
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.Node = node.New(self, config.Window, m)
	m.workers.Go(m.watch)
	return m, nil
}

// Address returns where the PE listens.
func (m *Mesh) Address() string { return m.listener.Addr().String() }

// SharesMemory implements node.Network.
func (*Mesh) SharesMemory() bool { return false }

// Send implements node.Network. The first frame for a PE dials it.
func (m *Mesh) Send(to int, f node.Frame) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.evicted[to] || m.ctx.Err() != nil {
		return
	}
	l := m.links[to]
	if l == nil {
		l = newLink(to)
		m.links[to] = l
		address := m.addresses[to]
		m.workers.Go(func() {
			if err := m.dial(l, address); err != nil {
				m.broke(to, err)
			}
		})
	}
	l.data.send(frame{Frame: f})
}

func (m *Mesh) dial(l *link, address string) error {
	dialer := net.Dialer{Timeout: m.config.LostAfter}
	conn, err := dialer.DialContext(m.ctx, "tcp", address)
	if err != nil {
		return err
	}
	return m.adopt(conn, true, func() (*link, error) {
		answer, err := greet(conn, m.config.Secret, hello{m.config.Build, m.Node.Self(), l.peer, m.Address()})
		switch {
		case err != nil:
			return nil, err
		case answer.Refusal != "":
			return nil, errors.New(answer.Refusal)
		case answer.Crossed:
			return nil, nil
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.evicted[l.peer] {
			return nil, nil
		}
		l.conn = conn
		return l, nil
	})
}

func (m *Mesh) accept() {
	for m.ctx.Err() == nil {
		conn, err := m.listener.Accept()
		if err != nil { // closed, or out of file descriptors for now
			select {
			case <-m.ctx.Done():
			case <-time.After(m.config.LostAfter / ticks):
			}
			continue
		}
		m.workers.Go(func() {
			// A stranger is dropped, and is no concern of the job's.
			_ = m.adopt(conn, false, func() (*link, error) { return m.welcome(conn) })
		})
	}
}

// adopt runs a handshake in bounded time, and then the link that it yields, if any.
func (m *Mesh) adopt(conn net.Conn, dialled bool, handshake func() (*link, error)) error {
	unwatch := context.AfterFunc(m.ctx, func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(m.config.LostAfter))
	l, err := handshake()
	if l == nil {
		unwatch()
		conn.Close()
		return err
	}
	_ = conn.SetDeadline(time.Time{})
	m.workers.Go(func() {
		defer close(l.ended)
		defer unwatch()
		m.broke(l.peer, l.run(conn, dialled, func(f frame) error { return m.receive(l.peer, f) }))
	})
	return nil
}

func (m *Mesh) welcome(conn net.Conn) (*link, error) {
	h, err := challenge(conn, m.config.Secret)
	if err != nil {
		return nil, err
	}
	l, answer := m.admit(h, conn)
	_ = writeRecord(conn, answer) // if this fails, so will the link
	return l, nil
}

// admit decides on a connection that has proved the secret.
func (m *Mesh) admit(h hello, conn net.Conn) (*link, verdict) {
	m.mu.Lock()
	defer m.mu.Unlock()
	self, l := m.Node.Self(), m.links[h.From]
	refuse := func(format string, args ...any) (*link, verdict) {
		return nil, verdict{Refusal: fmt.Sprintf("PE %d refused PE %d: ", self, h.From) + fmt.Sprintf(format, args...)}
	}
	switch {
	case h.Build != m.config.Build:
		return refuse("it runs build %s, and the job runs build %s; every PE must run the same binary", h.Build, m.config.Build)
	case h.To != self:
		return refuse("it wanted PE %d", h.To)
	case m.evicted[h.From] || m.leaving:
		return refuse("the job has gone on without it")
	case self == 0 && (l != nil || h.From < 1 || h.From >= m.expected):
		return refuse("the job has no place for it")
	case l != nil && (l.conn != nil || self > h.From):
		return nil, verdict{Crossed: true} // of two crossing dials, the higher PE's wins
	case l == nil:
		l = newLink(h.From)
		m.links[h.From] = l
	}
	l.conn = conn
	if self == 0 {
		if m.addresses[h.From] = h.Address; len(m.addresses) == m.expected-1 {
			close(m.joined)
		}
	}
	return l, verdict{}
}

// Close drops every connection at once, as a crash would, and then closes the node.
func (m *Mesh) Close() {
	m.mu.Lock()
	m.leaving = true
	m.cancel()
	m.mu.Unlock()
	m.listener.Close()
	m.workers.Wait()
	m.Node.Close()
}
