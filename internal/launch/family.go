package launch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/goeden/goeden/internal/mesh"
)

// exitGrace is how long a child has to exit by itself before it is killed.
const exitGrace = 1500 * time.Millisecond

// A family is PEs that run as children of PE 0, or under its children.
type family struct {
	config Config
	host   *mesh.Mesh
	ticket ticket
	// prepare returns a child, not yet started, for the holder of a ticket.
	prepare func(context.Context, ticket) (*child, error)
	output  sync.Mutex // held to write a child's lines

	mu       sync.Mutex
	children map[int]*child
}

// raise starts PE 0 and its first children.
func (f *family) raise(ctx context.Context, job mesh.Job, network mesh.Config) (_ *Job, err error) {
	if network.Build, err = buildID(); err != nil {
		return nil, err
	}
	f.children, job.Explain = map[int]*child{}, f.explain
	if f.host, err = mesh.Host(job, network); err != nil {
		return nil, err
	}
	f.ticket = ticket{Addresses: f.host.Addresses(), Config: network}
	raised := newJob(f.host.Node, f, f.config)
	if err := f.enlist(ctx, f.host.Absent(), f.host.Gather); err != nil {
		_ = raised.Close() // it would only report the children that were killed
		return nil, err
	}
	return raised, nil
}

// enlist starts PEs all at once, and waits for joined. If that fails, it kills them.
func (f *family) enlist(ctx context.Context, pes []int, joined func(context.Context) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var starting sync.WaitGroup
	for _, pe := range pes {
		starting.Go(func() {
			if err := f.start(ctx, pe, fail); err != nil {
				fail(fmt.Errorf("cannot start PE %d: %w", pe, err))
			}
		})
	}
	starting.Wait()
	late := time.AfterFunc(DefaultJoinWithin, func() {
		absent := slices.DeleteFunc(f.host.Absent(), func(pe int) bool { return !slices.Contains(pes, pe) })
		fail(fmt.Errorf("PEs %v did not join within %v: every PE must reach rts.Main or rts.Start", absent, DefaultJoinWithin))
	})
	defer late.Stop()
	err := joined(ctx)
	for _, pe := range pes {
		if c := f.child(pe); err != nil && c != nil {
			c.dismissed.Store(true)
			c.kill()
		}
	}
	return err
}

// start runs a child. When it exits, early is told so in case it had not joined.
func (f *family) start(ctx context.Context, pe int, early func(error)) error {
	t := f.ticket
	t.PE = pe
	c, err := f.prepare(ctx, t)
	if err != nil {
		return err
	}
	c.stdout = &lineWriter{to: f.config.Stdout, lock: &f.output}
	c.stderr = &lineWriter{to: f.config.Stderr, lock: &f.output}
	f.mu.Lock()
	defer f.mu.Unlock()
	err = c.start(func() { early(fmt.Errorf("PE %d%s ended before it joined the job: %s", pe, c.where, c.obituary())) })
	if err == nil {
		f.children[pe] = c
	}
	return err
}

func (f *family) child(pe int) *child {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.children[pe]
}

func (f *family) add(ctx context.Context) (int, error) {
	pe := f.host.Expect()
	return pe, f.enlist(ctx, []int{pe}, func(ctx context.Context) error { return f.host.Node.Await(ctx, pe, false) })
}

func (f *family) Retire(pe int)               { f.host.Retire(pe) }
func (f *family) Kill(pe int)                 { f.child(pe).kill() }
func (f *family) Freeze(pe int) (wake func()) { return suspend(f.child(pe).cmd.Process) }

// explain ends a child that is being evicted. If it was ending anyway, its exit
// status says more than the broken connection does.
func (f *family) explain(pe int, how string) string {
	c := f.child(pe)
	if c == nil { // it joined by itself
		return how
	}
	c.dismissed.Store(true)
	if c.await(time.Now().Add(exitGrace / 3)) {
		return "ended: " + c.obituary()
	}
	return how + c.stderr.lastLines()
}

func (f *family) stop() error {
	f.host.Dismiss()
	var failures []error
	deadline := time.Now().Add(exitGrace)
	for _, pe := range slices.Sorted(maps.Keys(f.children)) {
		// One that was killed, or was too busy to exit, has done the job no harm.
		if c := f.children[pe]; c.await(deadline) && !c.dismissed.Load() && c.failed() {
			failures = append(failures, fmt.Errorf("PE %d%s did not end cleanly: %s", pe, c.where, c.obituary()))
		}
	}
	return errors.Join(failures...)
}
