// Package launch starts the PEs of a job on one machine.
package launch

import (
	"context"
	"crypto/rand"
	"io"
	"sync"
	"time"

	"github.com/goeden/goeden/internal/mesh"
	"github.com/goeden/goeden/internal/node"
)

// Config describes a job.
type Config struct {
	PEs       int
	Window    int
	LostAfter time.Duration

	// For child processes only.
	Args           []string // after the program's name
	Env            []string // beside this process's own
	Stdout, Stderr io.Writer
}

// MaxPEs is the most PEs that may be live at once on one machine.
const MaxPEs = 1024

// DefaultLostAfter is how long a PE may be silent unless a job says otherwise.
const DefaultLostAfter = 8 * time.Second

// A Job is a set of running PEs, as PE 0 holds it.
type Job struct {
	// Node is PE 0.
	Node *node.Node
	// Kill ends another PE as a crash would.
	Kill func(pe int)
	// Close ends all the PEs. It fails if one of them did not end well.
	Close func() error
}

func newJob(n *node.Node, kill func(int), stop func() error) *Job {
	return &Job{Node: n, Kill: kill, Close: sync.OnceValue(func() error {
		defer node.Generation.Add(1)
		return stop()
	})}
}

// Embedded starts PEs that share this OS process's memory, and use no sockets.
func Embedded(_ context.Context, config Config) (*Job, error) {
	nodes, all := make([]*node.Node, config.PEs), make([]int, config.PEs)
	for pe := range nodes {
		nodes[pe], all[pe] = node.New(pe, config.Window, memory{pe, nodes}), pe
	}
	for _, n := range nodes {
		n.Admit(all...)
	}
	kill := func(pe int) {
		nodes[pe].Halt()
		for _, n := range nodes {
			n.Lose(pe, "was killed")
		}
	}
	return newJob(nodes[0], kill, func() error {
		var closing sync.WaitGroup
		for _, n := range nodes {
			closing.Go(n.Close)
		}
		closing.Wait()
		return nil
	}), nil
}

type memory struct {
	self  int
	nodes []*node.Node
}

func (m memory) Send(to int, f node.Frame) { m.nodes[to].Receive(m.self, f) }
func (memory) SharesMemory() bool          { return true }

// Sockets starts PEs in this OS process that talk over TCP. It is for tests:
// the race detector sees both ends of every connection.
func Sockets(ctx context.Context, config Config) (*Job, error) {
	shared := config.mesh("this process")
	host, err := mesh.Host(config.PEs, shared, func(_ int, how string) string { return how })
	if err != nil {
		return nil, err
	}
	var serving sync.WaitGroup
	workers := map[int]*mesh.Mesh{}
	job := newJob(host.Node, func(pe int) { serving.Go(workers[pe].Close) }, func() error {
		host.Dismiss()
		serving.Wait()
		return nil
	})
	for pe := 1; pe < config.PEs && err == nil; pe++ {
		var worker *mesh.Mesh
		if worker, err = mesh.Join(pe, host.Address(), shared); err == nil {
			workers[pe] = worker
			serving.Go(func() { _ = worker.Serve() }) // PE 0 reports what goes wrong
		}
	}
	if err == nil {
		err = host.Gather(ctx)
	}
	if err != nil {
		_ = job.Close()
		return nil, err
	}
	return job, nil
}

func (c Config) mesh(build string) mesh.Config {
	secret := make([]byte, 32)
	rand.Read(secret)
	return mesh.Config{Secret: secret, Build: build, Window: c.Window, LostAfter: c.LostAfter}
}
