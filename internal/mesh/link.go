package mesh

import (
	"bufio"
	"io"
	"math"
	"net"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/yamux"
	"github.com/goeden/goeden/internal/flow"
)

// A link is the connection to one other PE. Ports keep their own credit, and a
// yamux stream costs a round trip to open, so all ports share one standing
// stream. A second carries heartbeats and verdicts, which must not queue
// behind data.
type link struct {
	peer          int
	data, control lane
	heard         atomic.Bool // bytes arrived since the last tick
	ended         chan struct{}

	// Guarded by the mesh's lock.
	conn   net.Conn // nil while connecting
	silent int      // ticks since anything was heard
}

func newLink(peer int) *link {
	return &link{
		peer:    peer,
		data:    lane{ready: flow.NewSignal(), bufferBytes: 64 << 10},
		control: lane{ready: flow.NewSignal(), bufferBytes: 1 << 10},
		ended:   make(chan struct{}),
	}
}

// run carries frames both ways until the connection fails or is closed.
func (l *link) run(conn net.Conn, dialled bool, receive func(frame) error) error {
	config := yamux.DefaultConfig()
	config.EnableKeepAlive = false // one late answer would be fatal
	config.MaxStreamWindowSize = 16 << 20
	config.LogOutput = io.Discard
	// After any of these timeouts, bytes could be lost or sent from a reused buffer.
	config.ConnectionWriteTimeout, config.StreamOpenTimeout, config.StreamCloseTimeout = math.MaxInt64, 0, 0

	begin, open := yamux.Server, (*yamux.Session).AcceptStream
	if dialled {
		begin, open = yamux.Client, (*yamux.Session).OpenStream
	}
	session, err := begin(&wire{Conn: conn, heard: &l.heard}, config)
	if err != nil {
		return err
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	defer session.Close()
	failed := make(chan error, 4)
	for _, lane := range []*lane{&l.control, &l.data} {
		stream, err := open(session)
		if err != nil {
			return cutShort(err)
		}
		workers.Go(func() { failed <- lane.write(stream, session.CloseChan()) })
		workers.Go(func() { failed <- lane.read(stream, receive) })
	}
	return <-failed
}

// A lane is one yamux stream, and the frames that wait for it.
type lane struct {
	bufferBytes int
	ready       flow.Signal

	mu      sync.Mutex
	waiting []frame
}

func (l *lane) send(f frame) {
	l.mu.Lock()
	l.waiting = append(l.waiting, f)
	l.mu.Unlock()
	l.ready.Raise()
}

// write sends whatever has piled up in one write.
func (l *lane) write(stream io.Writer, closed <-chan struct{}) error {
	w := bufio.NewWriterSize(stream, l.bufferBytes)
	var frames []frame
	for {
		select {
		case <-l.ready:
		case <-closed:
			return errCutShort
		}
		l.mu.Lock()
		frames, l.waiting = l.waiting, frames[:0]
		l.mu.Unlock()
		for i := range frames {
			frames[i].write(w)
		}
		clear(frames)
		if err := w.Flush(); err != nil {
			return err
		}
	}
}

func (l *lane) read(stream io.Reader, receive func(frame) error) error {
	r := bufio.NewReaderSize(stream, l.bufferBytes/4)
	for {
		f, err := readFrame(r)
		if err == nil {
			err = receive(f)
		}
		if err != nil {
			return err
		}
	}
}

// A wire is the connection as yamux sees it. Any bytes at all count as a sign
// of life, so a connection that is full cannot starve the heartbeat.
type wire struct {
	net.Conn
	heard  *atomic.Bool
	header []byte // of a data frame whose body comes next
}

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	w.heard.Store(true)
	return n, err
}

// Write joins the header and the body, which yamux writes apart, into one system call.
func (w *wire) Write(p []byte) (int, error) {
	const headerBytes, typeData = 12, 0
	switch {
	case len(w.header) > 0:
		both := net.Buffers{w.header, p}
		w.header = w.header[:0]
		if _, err := both.WriteTo(w.Conn); err != nil {
			return 0, err
		}
	case len(p) == headerBytes && p[1] == typeData && order.Uint32(p[8:]) != 0:
		w.header = append(w.header, p...)
	default:
		return w.Conn.Write(p)
	}
	return len(p), nil
}
