// Package stall tells from the PEs' answers whether a job is stuck, and explains how.
package stall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goeden/goeden/internal/node"
	"github.com/goeden/goeden/internal/probe"
)

// Quiet reports whether no process of a PE works or waits for the outside.
func Quiet(r probe.Report) bool { return r.In[probe.Working] == 0 && r.Outside == 0 }

// A Pose sums up a job that stands still. It changes if anything moves.
type Pose struct {
	PEs                    int
	Started, Moves, Frames int64
}

// Still returns the job's pose if every PE is quiet, some process waits, and no
// frame is on its way.
func Still(answers []node.Answer) (pose Pose, ok bool) {
	waiting, inFlight := 0, map[[2]int]int64{}
	live := map[int]bool{}
	for _, a := range answers {
		live[a.PE] = true
	}
	for _, a := range answers {
		if !Quiet(a.Report) || a.Restless {
			return Pose{}, false
		}
		waiting += a.In[probe.Input] + a.In[probe.Output]
		pose.PEs, pose.Started, pose.Moves = pose.PEs+1, pose.Started+a.Started, pose.Moves+a.Moves
		for _, l := range a.Links {
			if pose.Frames += l.Sent; live[l.Peer] {
				inFlight[[2]int{a.PE, l.Peer}] += l.Sent
				inFlight[[2]int{l.Peer, a.PE}] -= l.Received
			}
		}
	}
	for _, frames := range inFlight {
		if frames > 0 {
			return Pose{}, false
		}
	}
	return pose, waiting > 0
}

// A Line says what one process waits for.
type Line struct {
	PE   int
	Text string
}

type processID struct {
	pe int
	id int64
}

type process struct {
	probe.Status
	pe     int
	awaits []*process // for each wait; nil if the far end has no process
	place  int        // in the cycle, from 1
}

func (p *process) String() string { return fmt.Sprintf("%q on PE %d", p.Name, p.pe) }

// Explain returns a cycle of processes that wait for each other, if there is one,
// and a line for each process that waits: those of the cycle first.
func Explain(answers []node.Answer) (cycle string, lines []Line) {
	processes := connect(answers)
	var names []string
	for i, p := range findCycle(processes) {
		p.place, names = i+1, append(names, p.String())
	}
	if len(names) > 0 {
		if shown := 8; len(names) > shown+1 {
			names = append(names[:shown], fmt.Sprintf("%d more", len(names)-shown))
		}
		cycle = strings.Join(append(names, names[0]), " → ")
	}
	last := len(processes) + 1
	slices.SortStableFunc(processes, func(a, b *process) int { return cmp.Or(a.place, last) - cmp.Or(b.place, last) })
	for _, p := range processes {
		if p.State != probe.Idle {
			lines = append(lines, Line{p.pe, p.String() + " " + p.waits()})
		}
	}
	return cycle, lines
}

func connect(answers []node.Answer) (processes []*process) {
	byID, owners := map[processID]*process{}, map[int]map[probe.Port]int64{}
	for _, a := range answers {
		owners[a.PE] = a.Owners
		for _, status := range a.Processes {
			p := &process{Status: status, pe: a.PE}
			byID[processID{a.PE, status.ID}], processes = p, append(processes, p)
		}
	}
	for _, p := range processes {
		// A channel that is full says more than one that is empty.
		slices.SortFunc(p.Waits, func(a, b probe.Wait) int {
			return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Port.Peer, b.Port.Peer), cmp.Compare(a.Port.ID, b.Port.ID))
		})
		for _, w := range p.Waits {
			owner := owners[w.Port.Peer][probe.Port{Peer: p.pe, ID: -w.Port.ID}]
			p.awaits = append(p.awaits, byID[processID{w.Port.Peer, owner}])
		}
	}
	return processes
}

// findCycle searches depth first, and tries last the way back to where it came
// from: nearly every child waits for its parent's input while the parent waits for it.
func findCycle(processes []*process) []*process {
	var path []*process
	depth := map[*process]int{} // from 1; -1 once it is known to lead to no cycle
	var visit func(p, from *process) []*process
	visit = func(p, from *process) []*process {
		if p == nil || depth[p] < 0 {
			return nil
		} else if depth[p] > 0 {
			return path[depth[p]-1:]
		}
		path = append(path, p)
		depth[p] = len(path)
		for _, back := range []bool{false, true} {
			for _, next := range p.awaits {
				if (next == from) != back {
					continue
				}
				if cycle := visit(next, p); cycle != nil {
					return cycle
				}
			}
		}
		path, depth[p] = path[:len(path)-1], -1
		return nil
	}
	for _, p := range processes {
		if cycle := visit(p, nil); cycle != nil {
			return cycle
		}
	}
	return nil
}

const shownWaits = 4

func (p *process) waits() string {
	var waits []string
	for i, w := range p.Waits[:min(len(p.Waits), shownWaits)] {
		text, preposition := "for "+w.What, " from "
		if w.Kind == probe.ForRoom {
			text, preposition = "for room in "+w.What, " to "
		}
		switch other := p.awaits[i]; {
		case other != nil && w.What == probe.ResultOf(other.Name):
			text = "for the result of " + other.String()
		case other != nil:
			text += preposition + other.String()
		case w.Port.Peer != probe.Nowhere:
			text += fmt.Sprintf("%sPE %d", preposition, w.Port.Peer)
		}
		waits = append(waits, text)
	}
	if more := len(p.Waits) - shownWaits; more > 0 {
		waits = append(waits, fmt.Sprintf("on %d more channels", more))
	}
	if waits == nil {
		return "waits for a stream or future of its own"
	}
	return "waits " + strings.Join(waits, ", and ")
}
