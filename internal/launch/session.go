package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// A session is the one ssh connection to a host, opened when the host gets its
// first PE. It installs this program there, and runs it as the host's steward.
type session struct {
	config  Config
	client  *exec.Cmd
	dismiss func()        // asks the client to end, and soon kills it
	logins  chan struct{} // holds a token for each session that is logging in
	stderr  *lineWriter   // the client's, kept to explain a failure
	begin   sync.Once
	ready   chan struct{} // closed once the tether is set
	gone    chan struct{} // closed once the client has exited
	closing chan struct{}
	tether  *tether

	mu       sync.Mutex
	children map[int]*child
	failure  error // why the session is over
}

func newSession(config Config, client, host string, logins chan struct{}) *session {
	ctx, dismiss := context.WithCancel(context.Background())
	s := &session{
		config: config,
		logins: logins,
		// A terminal interrupts the client too, and it is for PE 0 to end the job.
		// In a process group of its own, the client could not ask for a password.
		client:  exec.CommandContext(ctx, "sh", "-c", "trap '' INT; exec env "+client+` "$@"`, "ssh", host),
		dismiss: dismiss,
		stderr:  &lineWriter{to: io.Discard, lock: new(sync.Mutex)},
		ready:   make(chan struct{}), gone: make(chan struct{}), closing: make(chan struct{}),
		children: map[int]*child{},
	}
	s.client.Stderr, s.client.WaitDelay = s.stderr, exitGrace/3
	// Killed at a password prompt, ssh would leave the terminal without echo.
	s.client.Cancel = func() error { return s.client.Process.Signal(syscall.SIGTERM) }
	return s
}

func (s *session) spawn(ctx context.Context, t ticket, c *child) error {
	s.begin.Do(func() { go s.run() })
	select {
	case <-s.ready:
	case <-s.gone:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	s.mu.Lock()
	failure := s.failure
	if failure == nil {
		s.children[t.PE] = c
	}
	s.mu.Unlock()
	if failure != nil {
		return failure
	}
	c.kill = func() { s.tether.send(note{PE: t.PE, Kill: true}) }
	s.tether.send(note{PE: t.PE, Start: &order{s.config.command(), t}})
	return nil
}

func (s *session) run() {
	defer close(s.gone)
	failure := s.converse()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = failure
	for _, c := range s.children {
		c.end(ending{Text: failure.Error(), Status: -1})
	}
}

// converse runs the client, and returns why it has ended.
func (s *session) converse() error {
	select {
	case s.logins <- struct{}{}:
	case <-s.closing:
		return errors.New("the job has ended")
	}
	makeWay := sync.OnceFunc(func() { <-s.logins })
	defer makeWay()
	binary, err := statExecutable()
	if err != nil {
		return err
	}
	s.client.Args = append(s.client.Args, installScript(binary.Size()))
	in, err := s.client.StdinPipe()
	if err != nil {
		return err
	}
	out, err := s.client.StdoutPipe()
	if err == nil {
		err = s.client.Start()
	}
	if err != nil {
		return err
	}

	outcome := make(chan error, 2)
	late := time.AfterFunc(s.config.JoinWithin, func() {
		outcome <- fmt.Errorf("the program was not copied and started within %v (EDEN_JOIN_WITHIN)", s.config.JoinWithin)
	})
	defer late.Stop()
	go func() {
		notes, err := install(in, out, makeWay)
		if !late.Stop() {
			return
		}
		if err == nil {
			s.tether = &tether{r: notes, w: in}
			s.tether.send(note{Patience: s.config.LostAfter})
			close(s.ready)
			err = s.tether.listen(s.config.LostAfter, s.handle)
		}
		outcome <- err
	}()
	select {
	case err = <-outcome:
	case <-s.closing:
	}

	in.Close() // the steward ends its children, and the script removes the program
	impatient := time.AfterFunc(exitGrace, s.dismiss)
	defer impatient.Stop()
	_ = s.client.Wait() // the outcome is in ProcessState
	s.stderr.finish()
	if err == nil || isHangUp(err) {
		err = fmt.Errorf("ssh ended with %v", s.client.ProcessState)
	}
	return fmt.Errorf("%w%s", err, s.stderr.lastLines())
}

func (s *session) handle(n note) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.children[n.PE]
	if c == nil || s.failure != nil {
		return
	}
	_, _ = c.stdout.Write(n.Stdout)
	_, _ = c.stderr.Write(n.Stderr)
	if n.Ended != nil {
		delete(s.children, n.PE)
		c.slot.free()
		c.end(*n.Ended)
	}
}

func (s *session) close() {
	s.begin.Do(func() { close(s.gone) })
	close(s.closing)
	<-s.gone
}
