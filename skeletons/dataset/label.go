package dataset

import (
	"fmt"
	"runtime"

	"github.com/goeden/goeden/skeletons/internal/lasting"
)

// Label names the present turn of a Go loop that adds operators. Call it in each turn, with the loop's variable:
//
//	for _, region := range regions {
//		dataset.Label(p, region)
//		parts = append(parts, dataset.Filter(sales, func(s Sale) bool { return s.Region == region }))
//	}
//
// What a function has captured cannot be compared between PEs. So without labels, a loop over a
// map would give each worker its functions in another order, unnoticed. Such a loop is refused.
//
// The job fails if a label differs between PEs, and a checkpoint is not used if one has changed.
// So a label also checks any other value that the functions capture. It must be able to travel.
func Label[T any](p *Plan, value T) {
	site := callSite()
	require(p.turns != nil, "Label at %s takes the plan that the job's function was given", site)
	hash, err := lasting.Fingerprint(value)
	require(err == nil, "Label at %s: give it a name or an index instead: %v", site, err)
	p.turns[stackHere()] = hash
	p.labels = append(p.labels, fmt.Sprintf("Label at %s (after %d operators, of a value with the hash %x)", site, len(p.nodes), hash))
}

// A callStack tells the calls of one line apart, unless they come of a Go loop.
type callStack = string

func stackHere() callStack {
	callers := make([]uintptr, 128)
	return fmt.Sprint(callers[:runtime.Callers(2, callers)])
}

// mustBeDistinct refuses an operator that only its turn in a Go loop tells from an earlier one.
func (p *Plan) mustBeDistinct(n *node) {
	identity := stackHere() + fmt.Sprint(p.turns)
	require(!p.identities[identity], "%v is added more than once by a Go loop: call dataset.Label(p, x) in each turn, with the loop's variable, "+
		"so that the PEs can check that they all take the turns in one order; for a map, go over its sorted keys", n)
	p.identities[identity] = true
}
