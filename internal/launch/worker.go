package launch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/goeden/goeden/internal/mesh"
)

// ticketVariable holds a child's ticket. Unlike its arguments, a process's
// environment is private to its owner.
const ticketVariable = "EDEN_TICKET"

// lifelineFD is a pipe that PE 0 holds open, and that the system closes when PE 0 ends.
const lifelineFD = 3

// A ticket is what a child needs to join its job.
type ticket struct {
	PE        int
	Addresses []string
	Config    mesh.Config
}

// variable returns the ticket as an entry of an environment.
func (t ticket) variable() string {
	encoded, _ := json.Marshal(t) // numbers and strings always encode
	return ticketVariable + "=" + string(encoded)
}

var (
	ownTicket = os.Getenv(ticketVariable)
	ownDir, _ = os.Getwd()
)

// startDir is where this process began, so that a child's main gets to the same place.
func startDir() string {
	if _, err := os.Stat(ownDir); err != nil {
		return ""
	}
	return ownDir
}

// A child follows its parent from its first moment, however long its main takes
// to reach Serve.
func init() {
	if !IsWorker() {
		return
	}
	os.Unsetenv(ticketVariable) // programs that a process runs are not PEs
	closeOnExec(lifelineFD)
	// A terminal interrupts the whole process group, and it is for PE 0 to end the job.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		os.Exit(1)
	}()
}

// IsWorker reports whether this OS process was started as a PE other than 0.
func IsWorker() bool { return ownTicket != "" }

// Serve runs this OS process as a PE until the job ends, and exits.
func Serve() {
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, "goeden:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve() error {
	var t ticket
	if err := json.Unmarshal([]byte(ownTicket), &t); err != nil {
		return fmt.Errorf("%s is set by the runtime, and this is not its value: unset it", ticketVariable)
	}
	var err error
	if t.Config.Build, err = buildID(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), DefaultJoinWithin)
	defer cancel()
	m, err := mesh.Join(ctx, t.PE, t.Addresses, t.Config)
	if err != nil {
		return fmt.Errorf("PE %d cannot join PE 0: %w", t.PE, err)
	}
	return m.Serve()
}
