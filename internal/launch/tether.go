package launch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/goeden/goeden/trans"
)

// A tether carries notes between PE 0 and a steward, over ssh's input and
// output. Each is a 4-byte length and msgpack.
type tether struct {
	r  io.Reader
	mu sync.Mutex // held to write
	w  io.Writer
}

// A note that is empty is a sign of life.
type note struct {
	PE int

	// To the steward.
	Patience time.Duration
	Start    *order
	Kill     bool

	// From the steward.
	Stdout, Stderr []byte
	Ended          *ending
}

type order struct {
	Command command
	Ticket  ticket
}

// maxNoteBytes is above what any system allows for arguments.
const maxNoteBytes = 16 << 20

// send leaves a broken connection for listen to find.
func (t *tether) send(n note) {
	data, _ := trans.Marshal(n) // numbers and strings always encode
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), data...))
}

func (t *tether) receive() (note, error) {
	var size uint32
	if err := binary.Read(t.r, binary.BigEndian, &size); err != nil {
		return note{}, err
	}
	if size > maxNoteBytes {
		return note{}, errors.New("something other than goeden writes to the ssh connection")
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(t.r, data); err != nil {
		return note{}, err
	}
	return trans.Unmarshal[note](data)
}

// listen handles notes until the other side hangs up, or is silent for a time:
// ssh itself outlives a cut network by hours. Like the mesh, it counts its own
// ticks, and none while handle is held up.
func (t *tether) listen(limit time.Duration, handle func(note)) error {
	const ticks = 10
	var silent atomic.Int64
	failed, done := make(chan error, 2), make(chan struct{})
	defer close(done)
	every := func(f func()) {
		for {
			select {
			case <-time.After(limit / ticks):
				f()
			case <-done:
				return
			}
		}
	}
	go every(func() { t.send(note{}) })
	go every(func() {
		if silent.Add(1) == ticks {
			failed <- fmt.Errorf("the ssh connection was silent for %v", limit)
		}
	})
	go func() {
		for {
			n, err := t.receive()
			if err != nil {
				failed <- err
				return
			}
			silent.Store(ticks) // the count passes the limit by
			handle(n)
			silent.Store(0)
		}
	}()
	return <-failed
}

func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.EPIPE)
}
