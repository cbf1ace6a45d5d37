package monitor

import (
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/internal/probe"
)

const (
	barPeriod = 250 * time.Millisecond
	eraseLine = "\r\x1b[K"
)

// A bar is the last line of a terminal, which it shares with what the program
// prints. So it steps aside whenever the program's main code wakes up.
type bar struct {
	out    io.Writer
	width  func() int
	shared bool // stdout is a terminal too

	mu      sync.Mutex
	line    string
	drawn   time.Time // when it last was
	showing bool
	awake   time.Time // since when main works; zero while it waits
}

// newBar returns nil unless file is a terminal that can erase a line.
func newBar(file *os.File) *bar {
	fd := int(file.Fd())
	if !term.IsTerminal(fd) || os.Getenv("TERM") == "dumb" || runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" {
		return nil
	}
	return &bar{out: file, shared: term.IsTerminal(int(os.Stdout.Fd())), width: func() int {
		if width, _, err := term.GetSize(fd); err == nil && width > 0 {
			return width
		}
		return 80
	}}
}

func (m *Monitor) drawProgress() {
	main, phases := m.node.Watch.Main(), phases{}
	main.OnChange(m.bar.follow)
	defer m.bar.set("", false)
	defer main.OnChange(nil)
	for m.pause(barPeriod * time.Duration(1+len(m.node.Live())/64)) {
		answers, _ := m.node.Watch.Survey(m.ctx, node.Question{}) // it fails only as the job ends
		processes, working := -1, 0                               // main is not one
		if m.bar.mainWorks() {
			working--
		}
		for _, a := range answers {
			processes += a.In[probe.Working] + a.In[probe.Input] + a.In[probe.Output]
			working += a.In[probe.Working]
		}
		now := time.Now()
		phases.look(answers, m.node.Watch.LastCounts(), working > 0, now)
		m.bar.set(phases.line(processes > 0, now, m.bar.width()-1), processes > 0) // a full line would wrap
	}
}

func (b *bar) mainWorks() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.awake.IsZero()
}

// set replaces the line. A main that works on and on is taken to print nothing,
// unless it has processes whose results it may be printing to the terminal.
func (b *bar) set(line string, processes bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.line = line
	b.show(b.awake.IsZero() || time.Since(b.awake) > time.Second && (!processes || !b.shared))
}

func (b *bar) follow(working bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.awake = (time.Time{}); working {
		b.awake = time.Now()
	}
	b.show(!working && time.Since(b.drawn) > time.Millisecond)
}

// aside takes the bar away while write runs. It works on a nil bar.
func (b *bar) aside(write func()) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.show(false)
	}
	write()
}

func (b *bar) show(on bool) {
	on = on && b.line != ""
	if on {
		b.drawn = time.Now()
		_, _ = io.WriteString(b.out, eraseLine+b.line)
	} else if b.showing {
		_, _ = io.WriteString(b.out, eraseLine)
	}
	b.showing = on
}
