package skeletons_test

import (
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
)

// A chore tells [obey] what to do, wherever a skeleton calls it. It is an act plus
// acts times the witness's port: a type of its own would compile every skeleton again.
type chore = int

type act = int

const (
	succeed act = iota
	fail
	explode
	block
	acts
)

var loopback = net.IPv4(127, 0, 0, 1)

var errChore = errors.New("the chore failed")

func obey(ctx context.Context, c chore) (chore, error) {
	switch c % acts {
	case fail:
		return c, errChore
	case explode:
		panic("the chore exploded")
	case block:
		conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: loopback, Port: c / acts})
		if err != nil {
			return c, err
		}
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		defer conn.Close()
		if _, err = conn.Write([]byte{byte(eden.SelfPE(ctx))}); err == nil {
			_, _ = io.Copy(io.Discard, conn) // until either end gives up
		}
		return succeed, context.Cause(ctx)
	}
	return c, nil
}

// A witness hears from the blocked chores, in whichever OS process they run.
type witness struct {
	*net.TCPListener
	blocked []net.Conn
}

func newWitness(t *testing.T) *witness {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return &witness{TCPListener: listener}
}

func (w *witness) chores(act act, n int) []chore {
	return slices.Repeat([]chore{act + acts*w.Addr().(*net.TCPAddr).Port}, n)
}

// await waits for n more chores to block, and returns their PEs.
func (w *witness) await(t *testing.T, n int) (pes []int) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for range n {
		err := w.SetDeadline(deadline)
		conn, refused := w.Accept()
		if err = errors.Join(err, refused); err != nil {
			t.Fatalf("only %d of %d chores began: %v", len(pes), n, err)
		}
		var pe [1]byte
		err = conn.SetDeadline(deadline)
		if _, unread := io.ReadFull(conn, pe[:]); errors.Join(err, unread) != nil {
			t.Fatal(err, unread)
		}
		w.blocked, pes = append(w.blocked, conn), append(pes, int(pe[0]))
	}
	return pes
}

// release lets the blocked chores succeed.
func (w *witness) release() {
	for _, conn := range w.blocked {
		conn.Close()
	}
	w.blocked = nil
}

// ended checks that the skeleton's functions were cancelled, and that nothing else is left.
func (w *witness) ended(ctx context.Context, t *testing.T, s subject) {
	t.Helper()
	for _, conn := range w.blocked {
		if !s.deaf {
			if _, err := io.Copy(io.Discard, conn); err != nil {
				t.Errorf("a function was not cancelled: %v", err)
			}
		}
	}
	w.release()
	w.Close()
	rtstest.Settle(ctx, t)
}

// finish reads a call's result. The skeleton must end it, since no blocked chore will.
func finish(ctx context.Context, t *testing.T, c call) error {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := c.read(ctx)
	if ctx.Err() != nil {
		t.Fatalf("the call hangs: %v", err)
	}
	return err
}

// culprit makes each of three chores go wrong in turn, while the other two block.
func culprit(ctx context.Context, t *testing.T, s subject, wrong act, check func(error) bool) {
	for at := range 3 {
		w := newWitness(t)
		chores := w.chores(block, 3)
		if s.serial {
			chores = w.chores(succeed, 3)
		}
		chores[at] = wrong
		if err := finish(ctx, t, s.start(ctx, chores)); !check(err) {
			t.Errorf("chore %d went wrong, and the error is: %v", at, err)
		}
		w.ended(ctx, t, s)
	}
}

var mishaps = map[string]func(ctx context.Context, t *testing.T, s subject){
	"nothing": func(ctx context.Context, t *testing.T, s subject) {
		if err := finish(ctx, t, s.start(ctx, make([]chore, 3))); err != nil {
			t.Error(err)
		}
		rtstest.Settle(ctx, t)
	},
	"error": func(ctx context.Context, t *testing.T, s subject) {
		if !s.deaf {
			culprit(ctx, t, s, fail, func(err error) bool { return errors.Is(err, errChore) })
		}
	},
	"panic": func(ctx context.Context, t *testing.T, s subject) {
		culprit(ctx, t, s, explode, func(err error) bool {
			e, ok := errors.AsType[*eden.Error](err)
			return ok && strings.Contains(e.Error(), "the chore exploded") && strings.Contains(e.Stack, "skeletons_test.obey")
		})
	},
	"cancellation": func(ctx context.Context, t *testing.T, s subject) {
		w := newWitness(t)
		inner, cancel := context.WithCancel(ctx)
		c := s.start(inner, w.chores(block, 3))
		w.await(t, s.atOnce())
		cancel()
		if err := finish(ctx, t, c); !errors.Is(err, context.Canceled) {
			t.Errorf("the error is: %v", err)
		}
		w.ended(ctx, t, s)
	},
	"reader stops": func(ctx context.Context, t *testing.T, s subject) {
		w := newWitness(t)
		c := s.start(ctx, w.chores(block, 3))
		w.await(t, s.atOnce())
		c.stop(ctx)
		w.ended(ctx, t, s)
	},
}

func TestFailuresEndASkeletonAndLeaveNothing(t *testing.T) {
	body := func(ctx context.Context, t *testing.T) {
		for name, s := range subjects {
			for mishap, try := range mishaps {
				t.Run(name+"/"+mishap, func(t *testing.T) {
					before := runtime.NumGoroutine()
					try(ctx, t, s)
					if strings.Contains(t.Name(), string(rtstest.Embedded)) { // elsewhere, new connections stay
						goroutinesFallTo(t, before)
					}
				})
			}
		}
	}
	rtstest.Run(t, body, rtstest.On(rtstest.Embedded, rtstest.Processes))
	rtstest.Run(t, body, rtstest.On(rtstest.Sockets), rtstest.Windows(1))
}

func TestALostPEEndsASkeletonAndLeavesNothing(t *testing.T) {
	for name, s := range subjects {
		t.Run(name, func(t *testing.T) {
			rtstest.Run(t, func(ctx context.Context, t *testing.T) {
				w := newWitness(t)
				c := s.start(eden.Within(ctx, 1, 2), w.chores(block, 3))
				victim := slices.Max(w.await(t, s.atOnce()))
				if s.deaf { // it cannot say where it runs, but three workers occupy both PEs
					victim = 2
				}
				rtstest.Kill(ctx, t, victim)
				if err := finish(ctx, t, c); !errors.Is(err, eden.ErrLost) {
					t.Errorf("the error is: %v", err)
				}
				w.ended(ctx, t, s)
			}, rtstest.On(rtstest.Embedded, rtstest.Processes))
		})
	}
}
