package monitor

import (
	"fmt"
	"slices"
	"time"

	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/internal/stall"
)

const (
	stallLooks = 5  // at a job that stands still, before it counts as stalled
	stallLines = 20 // in a report
)

// reportStalls sends no message while PE 0 is busy, and one a look while another PE is.
func (m *Monitor) reportStalls(after time.Duration) {
	var (
		last       stall.Pose
		looks, due int
		busy       int // the PE that was last seen to be
		said       []stall.Line
	)
	for m.pause(after / stallLooks) {
		pose, still := m.pose(&busy)
		if looks++; !still || pose != last {
			last, looks, due = pose, 0, stallLooks
		}
		if looks < due {
			continue
		}
		due *= 2 // the close look stops every PE for a moment
		answers, err := m.node.Watch.Survey(m.ctx, node.Question{Processes: true, Stall: true})
		if pose, still := stall.Still(answers); err != nil || !still || pose != last {
			continue
		}
		if cycle, lines := stall.Explain(answers); !slices.Equal(lines, said) {
			said = lines
			m.sayStall(after, cycle, lines)
		}
	}
}

func (m *Monitor) pose(busy *int) (_ stall.Pose, still bool) {
	if !stall.Quiet(m.node.Watch.Report(false)) {
		return stall.Pose{}, false
	}
	if a, err := m.node.Watch.Ask(m.ctx, *busy, node.Question{}); err == nil && !stall.Quiet(a.Report) {
		return stall.Pose{}, false
	}
	answers, err := m.node.Watch.Survey(m.ctx, node.Question{})
	if i := slices.IndexFunc(answers, func(a node.Answer) bool { return !stall.Quiet(a.Report) }); i >= 0 {
		*busy = answers[i].PE
	}
	pose, still := stall.Still(answers)
	return pose, still && err == nil
}

func (m *Monitor) sayStall(after time.Duration, cycle string, lines []stall.Line) {
	m.warn(0, fmt.Sprintf("the job has stalled: every process waits on a channel, and nothing has moved for %v", after))
	if cycle != "" {
		m.warn(lines[0].PE, "a cycle of waits: "+cycle)
	}
	for _, line := range lines[:min(len(lines), stallLines)] {
		m.warn(line.PE, line.Text)
	}
	if more := len(lines) - stallLines; more > 0 {
		m.warn(0, fmt.Sprintf("%d more processes wait", more))
	}
}
