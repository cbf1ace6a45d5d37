package dataset

import (
	"context"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/goeden/goeden/skeletons/internal/executor"
	"github.com/goeden/goeden/skeletons/internal/shuffle"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// A Plan is the operators of one run of a job. The job's function gets an empty one, and
// starts its sets from it.
type Plan struct {
	nodes   []*node
	values  []*node // those that the functions of the next operator can read
	loop    *node   // whose body is being built
	sources []*node
	writes  []*write
	closed  bool

	labels     []string             // a line for each call of Label
	turns      map[callStack]uint64 // the hash of the latest value at each place that calls it
	identities map[string]bool      // of the operators

	worker   context.Context      // of the worker whose plan this is
	panicked atomic.Pointer[node] // the innermost operator that a panic has left, in this task
}

// A Set is a partitioned collection of records. It is a step of a plan, and holds no data.
// Its records have no order, unless they come of [Sort] or [Top], or straight from the
// input; the operators that take one record at a time keep that order.
//
// A set can be used any number of times. All uses see the same records, and each has its own copy.
type Set[T any] struct{ op *operator[T] }

// A Pair is a Key and a Value.
type Pair[K, V any] = streams.Pair[K, V]

// Keyed is a set of pairs. A key may occur in it any number of times.
type Keyed[K comparable, V any] = Set[Pair[K, V]]

// A node is the part of an operator that knows no types.
type node struct {
	plan       *Plan
	id         int
	name, site string
	detail     string // what else must be the same on every PE
	inputs     []*node
	values     []*node // that its functions can read
	loop       *node   // whose body made it

	// place plans the node's work. It runs the stages that have to come before.
	place func(*planner) *flow
	// write and scatter do a task whose last operator this is.
	write, scatter func(*task, func(shuffle.Block) bool) error
	check          func() error // that its records can be stored

	holds func() executor.Check // that saved records still mean something

	source *source  // if its records come from the caller
	value  variable // if it is a Value
	body   []*node  // of a loop: what each round computes

	uses       int
	isRound    bool
	rereadable bool // it is as cheap to compute again as to store, and sure to give the same
	mustStore  bool
	usedInLoop bool // by a loop that it is outside of
}

func (n *node) String() string { return n.name + " at " + n.site }

// shared reports whether the node is computed once, and stored for its uses.
func (n *node) shared() bool { return n.usedInLoop || n.mustStore || n.uses > 1 && !n.rereadable }

// An operator makes records of type T. It is defined twice. It and Set have few methods,
// since Go compiles each again for every T, used or not.
type operator[T any] struct {
	node
	// open prepares the operator for one task. It opens its inputs, in order.
	open func(t *task, out sink[T]) run
	// specify says what the operator means, as plainly as it can.
	specify func(*twin) ([]T, error)
	byKey   Set[T] // its shuffle, once an operator has asked for that
}

// newOperator adds an operator to the plan of its inputs.
func newOperator[T any](name string, inputs ...*node) *operator[T] {
	return newSource[T](inputs[0].plan, name, inputs...)
}

func newSource[T any](p *Plan, name string, inputs ...*node) *operator[T] {
	op := new(operator[T])
	op.node = node{name: name, detail: reflect.TypeFor[T]().String(), inputs: inputs, check: trans.CheckReplayable[T], holds: executor.CheckOf[T]}
	op.write = func(t *task, yield func(shuffle.Block) bool) error { return writeSet(t, Set[T]{op}, yield) }
	p.add(&op.node)
	return op
}

func (p *Plan) add(n *node) {
	n.site = callSite()
	require(p != nil && p.turns != nil && !p.closed, "%v: operators can be added only while the job's function runs, to its own plan; "+
		"for a Value such as Round, make it there, and call only its Get in a function or a loop's test", n)
	n.plan, n.id, n.loop, n.values = p, len(p.nodes), p.loop, slices.Clip(p.values)
	for _, input := range n.inputs {
		p.mustReach(n, input)
	}
	p.mustBeDistinct(n)
	p.nodes = append(p.nodes, n)
}

// mustReach panics unless the operator that is being added can use input.
func (p *Plan) mustReach(user fmt.Stringer, input *node) {
	require(input.plan == p, "%v uses a set of another job, or of another run: %v", user, input)
	loop := p.loop
	for loop != nil && loop != input.loop {
		loop = loop.loop
	}
	require(loop == input.loop, "%v uses a set from inside a loop that has ended: %v; only the loop's result lasts", user, input)
}

func (s Set[T]) node() *node {
	if s.op == nil {
		panic(planError("the Set at " + callSite() + " is zero: get one from an operator"))
	}
	return &s.op.node
}

// callSite returns the file and line from which this package was called.
func callSite() string {
	own := reflect.TypeFor[Plan]().PkgPath() + "."
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, own) {
			return fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		}
	}
}

// finish counts the uses of what the outputs need, and checks that all can be stored that may be.
func (p *Plan) finish(result *node) error {
	p.closed = true
	p.mustReach(result, result)
	for _, output := range p.outputs(result) {
		output.mustStore = true
		use(output, nil)
	}
	for _, n := range p.nodes {
		if n.uses == 0 || !n.shared() && n.scatter == nil && n.source == nil {
			continue
		}
		if err := n.check(); err != nil {
			return fmt.Errorf("%v: its records have to be stored or sent, but: %w", n, err)
		}
	}
	return nil
}

func (p *Plan) outputs(result *node) (outputs []*node) {
	for _, w := range p.writes {
		outputs = append(outputs, w.receipts.node())
	}
	return append(outputs, result)
}

// use counts a use of n from the body of a loop, or from outside any.
func use(n, loop *node) {
	n.usedInLoop = n.usedInLoop || n.loop != loop
	n.uses++
	if n.uses > 1 {
		return
	}
	for _, input := range slices.Concat(n.inputs, n.values) {
		use(input, n.loop)
	}
	for _, part := range n.body {
		use(part, n)
	}
}

// fingerprint describes each operator and label, for PEs to compare their plans.
func (p *Plan) fingerprint() (lines []string) {
	for _, n := range p.nodes {
		var inputs []int
		for _, input := range slices.Concat(n.inputs, n.body) {
			inputs = append(inputs, input.id)
		}
		lines = append(lines, fmt.Sprintf("%v (%s, from steps %v, used %d times)", n, n.detail, inputs, n.uses))
	}
	return append(lines, p.labels...)
}

// closeSources closes the streams that nothing has read.
func (p *Plan) closeSources() {
	for _, n := range p.sources {
		n.source.close()
	}
}
