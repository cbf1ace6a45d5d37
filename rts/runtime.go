package rts

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/goeden/goeden/internal/launch"
)

// Config chooses a runtime. A field left at zero is taken from the environment.
type Config struct {
	// PEs is the number of PEs, at most 1,024. The default is EDEN_PES, which
	// also sets Processes, or else the number of usable cores.
	PEs int
	// Processes makes each PE an OS process.
	Processes bool
	// Window caps how many elements a stream runs ahead of its reader. The
	// default is EDEN_WINDOW, or else a window that adapts. One finds deadlocks.
	Window int
	// LostAfter is how long a PE may be silent before it is declared lost. The
	// default is EDEN_LOST_AFTER, or else 8 seconds.
	LostAfter time.Duration
	// Memory is how many bytes of data a skeleton should keep on one PE, at least
	// 1 MiB. The default is EDEN_MEMORY, or else an equal share of half the memory
	// of the machine or its cgroup.
	Memory int
}

func (c *Config) complete() (err error) {
	if c.PEs == 0 {
		if c.PEs, err = setting("EDEN_PES", "a positive number", strconv.Atoi); err != nil {
			return err
		}
		c.Processes = c.Processes || c.PEs > 0
	}
	if c.Window == 0 {
		if c.Window, err = setting("EDEN_WINDOW", "a positive number", strconv.Atoi); err != nil {
			return err
		}
	}
	if c.LostAfter == 0 {
		if c.LostAfter, err = setting("EDEN_LOST_AFTER", "a duration such as 30s", time.ParseDuration); err != nil {
			return err
		}
	}
	if c.Memory == 0 {
		if c.Memory, err = setting("EDEN_MEMORY", "a size such as 64MiB", parseSize); err != nil {
			return err
		}
	}
	c.PEs = cmp.Or(c.PEs, min(runtime.GOMAXPROCS(0), launch.MaxPEs))
	c.LostAfter = cmp.Or(c.LostAfter, launch.DefaultLostAfter)
	switch {
	case c.PEs < 1 || c.PEs > launch.MaxPEs:
		return fmt.Errorf("%d PEs were asked for: one machine runs from 1 to %d", c.PEs, launch.MaxPEs)
	case c.Window < 0:
		return fmt.Errorf("the window is %d elements: it cannot be negative", c.Window)
	case c.Memory != 0 && c.Memory < launch.MinMemory:
		return fmt.Errorf("the memory for each PE is %d bytes: the least is 1MiB", c.Memory)
	case c.LostAfter < launch.MinLostAfter:
		return fmt.Errorf("PEs would be lost after %v of silence: the least is 100ms", c.LostAfter)
	}
	return nil
}

func parseSize(text string) (int, error) {
	bytes, err := humanize.ParseBytes(text)
	return int(min(bytes, math.MaxInt)), err
}

func setting[T int | time.Duration](name, wanted string, parse func(string) (T, error)) (T, error) {
	text := os.Getenv(name)
	if text == "" {
		return 0, nil
	}
	value, err := parse(text)
	if err != nil || value <= 0 {
		return 0, fmt.Errorf("%s is %q: it must be %s", name, text, wanted)
	}
	return value, nil
}

// A Runtime is a set of running PEs. Many calls can use it at once.
type Runtime struct{ job *launch.Job }

// Start starts a runtime, in which the caller is PE 0. It knows the processes
// that are defined by now. The context bounds only the start.
//
// If the PEs are OS processes, each runs main up to its first call of Start,
// and serves there until the runtime is closed: in them, Start does not return.
func Start(ctx context.Context, config Config) (*Runtime, error) {
	if launch.IsWorker() {
		launch.Serve()
	}
	if err := config.complete(); err != nil {
		return nil, err
	}
	start := launch.Embedded
	if config.Processes {
		start = launch.Processes
	}
	job, err := start(ctx, launch.Config{
		PEs: config.PEs, Window: config.Window, LostAfter: config.LostAfter, Memory: config.Memory,
		Args: arguments, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	if err != nil {
		return nil, err
	}
	return &Runtime{job}, nil
}

// arguments are kept from the start, because a main may rewrite os.Args.
var arguments = append([]string(nil), os.Args[min(1, len(os.Args)):]...)

// Context returns a context in which processes can be started. When parent
// ends, so does everything that was started under it.
func (r *Runtime) Context(parent context.Context) context.Context { return r.job.Node.Context(parent) }

// Close cancels all processes and ends the PEs. It reports a PE that exited with
// an error as the job ended. Closing twice is harmless.
func (r *Runtime) Close() error { return r.job.Close() }
