package probe

import (
	"maps"
	"sync"
	"sync/atomic"
)

// MaxCounters is how many names a PE counts under. Further ones count as Others.
const MaxCounters = 1000

// A Count is the value of a counter, and the value that it is expected to reach.
type Count struct {
	Name           string
	Done, Expected int64
}

type counter struct{ done, expected atomic.Int64 }

type counters struct {
	mu    sync.Mutex                          // held to add a name
	named atomic.Pointer[map[string]*counter] // replaced rather than changed
}

func (c *counters) all() map[string]*counter {
	if named := c.named.Load(); named != nil {
		return *named
	}
	return nil
}

func (c *counters) find(name string) *counter {
	if found := c.all()[name]; found != nil {
		return found
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.all()[name] == nil && len(c.all()) >= MaxCounters {
		name = Others
	}
	if c.all()[name] == nil {
		named := map[string]*counter{name: {}}
		maps.Copy(named, c.all())
		c.named.Store(&named)
	}
	return c.all()[name]
}

// Count adds to a counter of the process's PE.
func (p *Process) Count(delta Count) {
	if p == nil {
		return
	}
	c := p.probe.counters.find(delta.Name)
	if c.done.Add(delta.Done); delta.Expected != 0 {
		c.expected.Add(delta.Expected)
	}
}
