package dataset

import (
	"fmt"
	"slices"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/skeletons/internal/executor"
	"github.com/goeden/goeden/skeletons/internal/ownership"
	"github.com/goeden/goeden/streams"
)

const (
	// sealEvery is how many rounds a loss may cost. After so many, a loop's set is copied to a second PE.
	sealEvery = 8
	// It is copied sooner if the rounds have stored sealRatio times its size, and at least sealBytes.
	// The copy then costs less than fresh memory, or disk, for the rounds to come.
	sealRatio, sealBytes = 4, 32 << 20
)

// Loop replaces a set by what body makes of it, for at most limit rounds, and returns the last one.
//
// Body is called once, to plan what every round does. It returns the next set, and a test that ends the loop
// after this round, or nil. The test can read the values that were made in the body or before it.
//
// With no test, the loop runs all its rounds. With one, the job fails if it is still false after the last
// round, since the result would be unfinished. To accept that result, let the test hold once [Round] is limit-1.
//
// A set from outside the loop is computed once, and stays on the workers. If the body joins or
// groups it, it is shuffled once too. What the body makes lasts for one round.
//
// Loops can be nested. Sources and writes belong outside the body. The test runs on a worker, so it
// must keep no state from round to round.
//
// After every 8 rounds the loop's set is copied to a second PE, and the earlier rounds are freed.
// With one worker, that PE is the caller's. This happens sooner if the rounds have stored four
// times as much as the set, and at least 32 MiB.
func Loop[T any](initial Set[T], limit int, body func(current Set[T]) (next Set[T], done func() bool)) Set[T] {
	op := newOperator[T]("Loop", initial.node())
	require(limit >= 0, "%v: the limit is %d: it must not be negative", op, limit)
	op.values = nil
	op.detail += fmt.Sprint(", limit ", limit)

	p := op.plan
	outer, values := p.loop, p.values
	p.loop = &op.node
	current := Set[T]{newSource[T](p, "Loop")}
	current.op.values = nil
	next, done := body(current)
	l := loop{&op.node, limit, current.node(), next.node(), nil}
	p.mustReach(op, l.next)
	op.body = []*node{l.next}
	var test Set[bool]
	if done != nil {
		test = computed(p, "Loop", done)
		l.test = test.node()
		l.test.site = op.site
		op.body = append(op.body, l.test)
	}
	p.loop, p.values = outer, slices.Clip(values)
	initial.op.mustStore, next.op.mustStore = true, true

	op.place = l.place
	op.specify = func(w *twin) ([]T, error) {
		defer w.endLoop(l.node)
		records, err := recordsOf(w, initial)
		for round, over := 0, false; round < limit && !over && err == nil; round++ {
			w.beginRound(l.node, round)
			w.known[l.current] = records
			records, err = recordsOf(w, next)
			if err == nil && done != nil {
				var answer []bool
				answer, err = recordsOf(w, test)
				over = slices.Contains(answer, true)
			}
			if err == nil {
				err = l.checkLimit(round+1, over)
			}
		}
		return records, err
	}
	return Set[T]{op}
}

// Round is the number of the round, from 0. It is for the body of a [Loop].
func Round(p *Plan) Value[int] {
	op := newSource[int](p, "Round")
	require(p.loop != nil, "%v is not in the body of a loop", op)
	op.values = nil
	op.specify = func(w *twin) ([]int, error) { return []int{w.rounds[op.loop]}, nil }
	round := publish(valueOf(Set[int]{op}))
	op.isRound = true
	op.place = func(*planner) *flow { return single(&op.node, []*node{&op.node}) }
	op.open = func(_ *task, out sink[int]) run {
		return func(span) error { return out([]int{round.Get()}) }
	}
	return round
}

func setRound(n *node, round int) {
	c := n.value.(*cell[int])
	c.value, c.present = round, true
}

// computed returns the set whose one record is what f makes of the values so far.
func computed[T any](p *Plan, name string, f func() T) Set[T] {
	op := newSource[T](p, name)
	op.mustStore = true
	op.place = func(*planner) *flow { return single(&op.node, op.values) }
	own := ownership.Copier[T](false)
	op.open = func(_ *task, out sink[T]) run {
		return func(span) error { return out([]T{own(f())}) }
	}
	op.specify = func(*twin) ([]T, error) { return []T{f()}, nil }
	return Set[T]{op}
}

// single places an operator that has one task, and reads only values.
func single(n *node, values []*node) *flow {
	f := fuse(n)
	f.pieces, f.values = []piece{under(0, span{})}, values
	return f
}

// A loop is the part of [Loop] that knows no types.
type loop struct {
	node          *node
	limit         int
	current, next *node
	test          *node // may be nil
}

func (l loop) place(p *planner) *flow {
	state, outer := p.flowOf(l.node.inputs[0]), p.scope
	if p.job == nil {
		l.planOutside(p)
		p.note("%v, in each of at most %d rounds:", l.node, l.limit)
	}
	var live []*stage // since the last seal
	keeper, state, at := l.resume(p, state)
	count, end := l.show(p, at)
	defer end()
	round, over := at.rounds, at.over
	for ; round < l.limit && !over && p.err == nil; round++ {
		if round > at.rounds && (round%sealEvery == 0 || outweigh(live, state.bytes)) {
			live = p.seal(state.stored, live)
		}
		p.scope = &scope{outer: outer, loop: l.node, round: round, flows: map[*node]*flow{l.current: state}, onlySave: keeper.onlySave}
		earlier := state
		state = p.flowOf(l.next)
		if l.test != nil {
			over = p.holds(l.test)
		}
		if p.job == nil {
			p.note("the next round has %v in place of %v", state.stored, earlier.stored)
			over = true
		}
		keeper.save(p, state.stored, round+1, over)
		count()
		live = append(live, p.scope.stages...)
		p.scope = outer
	}
	if p.err == nil {
		p.err = l.checkLimit(round, over)
	}
	outer.stages = append(outer.stages, live...)
	return state
}

// checkLimit fails if the loop has had all its rounds, and its test wants another.
func (l loop) checkLimit(rounds int, over bool) error {
	if l.test == nil || over || rounds < l.limit || l.limit == 0 {
		return nil
	}
	return l.node.blame(fmt.Errorf("its test is still false after %d rounds: raise the limit, "+
		"or to accept the last set, let the test hold when dataset.Round is %d", rounds, rounds-1))
}

// show keeps a counter of the rounds. It has a total unless a test may end them.
func (l loop) show(p *planner, at progress) (count, end func()) {
	counter := eden.Counter(fmt.Sprint("rounds of ", l.node))
	done, expected := 0, 0
	if l.test == nil {
		expected = l.limit - at.rounds
	}
	counter.Expect(p.ctx, expected)
	count = func() {
		if p.err == nil {
			done++
			counter.Add(p.ctx, 1)
		}
	}
	return count, func() { counter.End(p.ctx, done, expected) }
}

// planOutside plans what the body uses from outside, so that it is written down before the loop.
func (l loop) planOutside(p *planner) {
	for _, n := range l.node.plan.nodes {
		if n.loop != l.node || n.uses == 0 {
			continue
		}
		for _, input := range slices.Concat(n.inputs, n.values) {
			if input.loop == l.node.loop && !input.isRound {
				p.flowOf(input)
			}
		}
	}
}

// holds runs a loop's test.
func (p *planner) holds(test *node) bool {
	collected := p.collect(test)
	if collected == nil || p.err != nil {
		return false
	}
	var answer []bool
	answer, p.err = streams.Collect(p.ctx, executor.Records[bool](p.job.Observe(collected), executor.Whole))
	return slices.Contains(answer, true)
}

// outweigh reports whether some stages are worth freeing, at the price of copying a set of so many bytes.
func outweigh(stages []*stage, bytes int) bool {
	total := 0
	for _, s := range stages {
		total += s.size(everything).Bytes
	}
	return total >= max(sealBytes, sealRatio*bytes)
}

// seal lets go of all that a loop has made but its current set. It returns the stages that are left.
func (p *planner) seal(state *stage, live []*stage) []*stage {
	own := slices.Contains(live, state) // or else the body has returned a set from outside
	if own && !state.sealed {
		state.sealed = true
		p.err = p.job.Seal(state.ran)
	}
	var spent []*executor.Stage
	for _, s := range live {
		if s != state {
			spent = append(spent, s.ran)
		}
	}
	p.job.Release(spent...)
	if own {
		return []*stage{state}
	}
	return nil
}
