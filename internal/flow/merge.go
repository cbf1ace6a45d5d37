package flow

import (
	"context"
	"sync"
)

// turnItems is the most that one input of a merge passes on before the others get their turn.
const turnItems = 256

// A merger keeps the inputs that have news in the order in which they got it.
type merger struct {
	mu      sync.Mutex
	waiting []*input
	signal  Signal
	inputs  map[*input]bool // the reader's own
}

type input struct {
	listed bool // in waiting
	stop   func()
	// turn passes on one chunk, and says what became of the input.
	turn func() (more, idle bool, ended *error)
}

// Merge interleaves the sources that outer yields, as their elements arrive.
// It opens an input only while it is being read, so a stalled reader bounds it.
func Merge[T, S any](outer Source[S], open func(S) Source[T], eager []Source[T]) Source[T] {
	started := false
	return Source[T]{
		Push: func(ctx context.Context, yield func([]T) bool) error {
			started = true
			m := &merger{signal: NewSignal(), inputs: map[*input]bool{}}
			defer m.stop()
			for _, s := range eager {
				addInput(ctx, m, s, turnItems, yield)
			}
			addInput(ctx, m, outer, 1, func(next []S) bool {
				addInput(ctx, m, open(next[0]), turnItems, yield)
				return true
			})
			return m.run(ctx)
		},
		Release: func() {
			if started {
				return
			}
			outer.Close()
			for _, s := range eager {
				s.Close()
			}
		},
	}
}

func addInput[T any](ctx context.Context, m *merger, s Source[T], limit int64, yield func([]T) bool) {
	q, in := newQueue[T](), new(input)
	in.turn = func() (more, idle bool, ended *error) {
		chunk, load, ended := q.poll(limit)
		if chunk == nil {
			return true, true, ended
		}
		q.grant(load)
		return yield(chunk), false, nil
	}
	q.wake = func() { m.list(in) }
	q.armed.Store(true)
	in.stop = q.evaluate(ctx, s, Window(ctx, LocalWindow))
	m.inputs[in] = true
}

func (m *merger) list(in *input) {
	m.mu.Lock()
	if !in.listed {
		in.listed = true
		m.waiting = append(m.waiting, in)
	}
	m.mu.Unlock()
	m.signal.Raise()
}

func (m *merger) first() *input {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.waiting) == 0 {
		return nil
	}
	in := m.waiting[0]
	in.listed, m.waiting[0], m.waiting = false, nil, m.waiting[1:]
	return in
}

func (m *merger) run(ctx context.Context) error {
	for len(m.inputs) > 0 {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		in := m.first()
		if in == nil {
			if err := Wait(ctx, ForInput, m.signal); err != nil {
				return err
			}
			continue
		}
		switch more, idle, ended := in.turn(); {
		case !more:
			return nil
		case ended != nil && *ended != nil:
			return *ended
		case ended != nil:
			delete(m.inputs, in)
		case !idle:
			m.list(in)
		}
	}
	return nil
}

func (m *merger) stop() {
	for in := range m.inputs {
		in.stop()
	}
}
