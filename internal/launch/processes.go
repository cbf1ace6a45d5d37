package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/goeden/goeden/internal/mesh"
)

const (
	// joinLimit is how long the children have to reach rts.Main.
	joinLimit = time.Minute
	// exitGrace is how long a child has to exit by itself before it is killed.
	exitGrace = 1500 * time.Millisecond
)

// Processes starts PEs 1 and up as children that run this same program.
func Processes(ctx context.Context, config Config) (*Job, error) {
	if runtime.GOOS == "windows" && config.PEs > 1 {
		return nil, errors.New("PEs as OS processes need Linux or macOS; on Windows use the embedded mode")
	}
	build, err := buildID()
	if err != nil {
		return nil, err
	}
	family := &family{config: config, children: map[int]*child{}}
	shared := config.mesh(build)
	host, err := mesh.Host(config.PEs, shared, family.explain)
	if err != nil {
		return nil, err
	}
	job := newJob(host.Node, func(pe int) { family.child(pe).kill() }, func() error {
		host.Dismiss()
		return family.wait()
	})

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	late := time.AfterFunc(joinLimit, func() {
		fail(fmt.Errorf("PEs %v did not join within %v: every PE must reach rts.Main or rts.Start", host.Absent(), joinLimit))
	})
	defer late.Stop()
	for pe := 1; pe < config.PEs && ctx.Err() == nil; pe++ {
		ticket := ticket{PE: pe, Address: host.Address(), Config: shared}
		if err := family.start(ticket, fail); err != nil {
			fail(fmt.Errorf("cannot start PE %d: %w", pe, err))
		}
	}
	if err := host.Gather(ctx); err != nil {
		for _, c := range family.all() {
			c.kill()
		}
		_ = job.Close() // it would report those kills
		return nil, err
	}
	return job, nil
}

// A family is the children of PE 0.
type family struct {
	config Config
	output sync.Mutex // held to write a child's lines

	mu       sync.Mutex
	children map[int]*child
}

type child struct {
	pe     int
	cmd    *exec.Cmd
	stderr *lineWriter
	exited chan struct{} // closed once its output is forwarded too
	lost   bool          // guarded by the family's lock
}

// start runs a child. When it exits, early is told so in case it had not joined.
func (f *family) start(t ticket, early func(error)) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(t)
	if err != nil {
		return err
	}
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer lifeline.Close()
	stdout := &lineWriter{to: f.config.Stdout, lock: &f.output}
	c := &child{pe: t.PE, stderr: &lineWriter{to: f.config.Stderr, lock: &f.output}, exited: make(chan struct{})}
	c.cmd = &exec.Cmd{
		Path:       program,
		Args:       append([]string{os.Args[0]}, f.config.Args...),
		Dir:        startDir(),
		Env:        slices.Concat(os.Environ(), f.config.Env, []string{ticketVariable + "=" + string(encoded)}),
		Stdout:     stdout,
		Stderr:     c.stderr,
		ExtraFiles: []*os.File{lifeline},
		WaitDelay:  exitGrace, // for output pipes that a grandchild keeps open
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := c.cmd.Start(); err != nil {
		held.Close()
		return err
	}
	f.children[t.PE] = c
	go func() {
		defer close(c.exited)
		defer held.Close()
		_ = c.cmd.Wait() // the outcome is in ProcessState
		stdout.finish()
		c.stderr.finish()
		early(fmt.Errorf("PE %d ended before it joined the job: %s", c.pe, c.obituary()))
	}()
	return nil
}

func (f *family) child(pe int) *child {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.children[pe]
}

func (f *family) all() (children []*child) {
	for pe := 1; pe < f.config.PEs; pe++ {
		if c := f.child(pe); c != nil {
			children = append(children, c)
		}
	}
	return children
}

// explain ends a child that is being evicted. If it was ending anyway, its exit
// status says more than the broken connection does.
func (f *family) explain(pe int, how string) string {
	c := f.child(pe)
	f.mu.Lock()
	c.lost = true
	f.mu.Unlock()
	if c.await(time.Now().Add(exitGrace / 3)) {
		return "ended: " + c.obituary()
	}
	return how + c.stderr.lastLines()
}

func (f *family) wait() error {
	var failures []error
	deadline := time.Now().Add(exitGrace)
	for _, c := range f.all() {
		// One that was killed, or was too busy to exit, has done the job no harm.
		if c.await(deadline) && !c.lost && c.cmd.ProcessState.ExitCode() > 0 {
			failures = append(failures, fmt.Errorf("PE %d did not end cleanly: %s", c.pe, c.obituary()))
		}
	}
	return errors.Join(failures...)
}

// await reports whether the child exits by itself in time. If not, it is killed.
func (c *child) await(deadline time.Time) bool {
	timer := time.AfterFunc(time.Until(deadline), c.kill)
	<-c.exited
	return timer.Stop() || c.cmd.ProcessState.Exited()
}

func (c *child) kill() { _ = c.cmd.Process.Kill() } // it fails only if the child is gone

func (c *child) obituary() string { return c.cmd.ProcessState.String() + c.stderr.lastLines() }
