package mesh

import (
	"bufio"
	"io"
	"math"
	"slices"
	"sync"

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
	ended         chan struct{}

	// Guarded by the mesh's lock.
	conn    *wire // nil while connecting
	told    int   // how much of the roster the peer is sure to have
	mourned int   // and how many of its losses
	silent  int   // ticks since anything was heard
}

func newLink(peer, told int) *link {
	return &link{
		peer:    peer,
		told:    told,
		data:    lane{ready: flow.NewSignal(), bufferBytes: 64 << 10},
		control: lane{ready: flow.NewSignal(), bufferBytes: 1 << 10},
		ended:   make(chan struct{}),
	}
}

// run carries frames both ways until the connection fails or is closed.
func (l *link) run(conn *wire, dialled bool, receive func(frame) error) error {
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
	session, err := begin(conn, config)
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
	w := bufio.NewWriterSize(pieces{stream}, l.bufferBytes)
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
			frames[i].Release()
		}
		if clear(frames); cap(frames) > 256 {
			frames = nil // a burst should not cost memory for good
		}
		if err := w.Flush(); err != nil {
			return err
		}
	}
}

// pieces cuts up large writes, since yamux copies each into a buffer that it keeps.
type pieces struct{ stream io.Writer }

func (p pieces) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, 1<<20) {
		n, err := p.stream.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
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
