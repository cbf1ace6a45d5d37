package mapreduce

import (
	"context"
	"iter"
	"slices"

	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/trans"
)

// Sort is [streams.Sort] for more elements than fit in memory. It keeps to the
// option [Memory], with scratch files. The order of equal elements is unspecified.
func Sort[T any](in streams.Stream[T], compare func(a, b T) int, options ...Option) streams.Stream[T] {
	s := configure(options)
	return reading(in, func(ctx context.Context, in streams.Stream[T], yield func(T) bool) error {
		r := runs[T]{disk: newScratch(ctx), memory: s.share(ctx), compare: compare}
		defer r.disk.close()
		size, _ := trans.Sizer[T]()
		var items []T
		held := 0
		spill := func() error {
			slices.SortFunc(items, compare)
			err := r.add(slices.Values(items))
			clear(items)
			items, held = items[:0], 0
			return err
		}
		err := streams.ForEach(ctx, in, func(item T) error {
			items = append(items, item)
			if held += size(&items[len(items)-1]); held > r.memory {
				return spill()
			}
			return nil
		})
		if err != nil {
			return err
		}
		if len(r.sections) == 0 {
			slices.SortFunc(items, compare)
			return pass(ctx, streams.Of(items...), yield)
		}
		if err := spill(); err != nil {
			return err
		}
		items = nil
		m := r.merge(ctx)
		m.all(yield)
		return m.err
	})
}

// runs are sorted sections of a scratch file.
type runs[T any] struct {
	disk     *scratch
	memory   int
	compare  func(a, b T) int
	sections []section
}

// fanIn is how many runs are merged at once. Each has a frame in memory.
const fanIn = 256

func (r *runs[T]) add(sorted iter.Seq[T]) error {
	s, err := writeSection(r.disk, sorted, min(blockBytes, max(1<<10, r.memory/(2*fanIn))))
	if s.from < s.to {
		r.sections = append(r.sections, s)
	}
	return err
}

// merge returns all the elements in order, equal ones in the order of their runs.
func (r *runs[T]) merge(ctx context.Context) *merger[T] {
	for len(r.sections) > fanIn && ctx.Err() == nil {
		sections := r.sections
		r.sections = nil
		for some := range slices.Chunk(sections, fanIn) {
			m := r.open(some)
			if err := r.add(m.all); err != nil {
				m.err = err
			}
			if m.err != nil {
				return &merger[T]{err: m.err}
			}
		}
	}
	return r.open(r.sections)
}

func (r *runs[T]) open(sections []section) *merger[T] {
	m := &merger[T]{runs: r}
	for i, s := range sections {
		if c := (&cursor[T]{number: i, rest: s}); m.load(c) {
			m.heap = append(m.heap, c)
		}
	}
	slices.SortStableFunc(m.heap, func(a, b *cursor[T]) int { return r.compare(a.items[0], b.items[0]) })
	return m
}

type merger[T any] struct {
	*runs[T]
	heap []*cursor[T]
	err  error
}

type cursor[T any] struct {
	number int
	items  []T
	rest   section
}

// peek returns nil at the end, and after an error.
func (m *merger[T]) peek() *T {
	if len(m.heap) == 0 || m.err != nil {
		return nil
	}
	return &m.heap[0].items[0]
}

func (m *merger[T]) all(yield func(T) bool) {
	for m.peek() != nil {
		if !yield(m.pop()) {
			return
		}
	}
}

func (m *merger[T]) pop() T {
	top := m.heap[0]
	item := top.items[0]
	if top.items = top.items[1:]; len(top.items) == 0 && !m.load(top) {
		last := len(m.heap) - 1
		m.heap[0], m.heap = m.heap[last], m.heap[:last]
	}
	for at, child := 0, 1; child < len(m.heap); at, child = child, 2*child+1 {
		if child+1 < len(m.heap) && m.before(child+1, child) {
			child++
		}
		if !m.before(child, at) {
			break
		}
		m.heap[at], m.heap[child] = m.heap[child], m.heap[at]
	}
	return item
}

func (m *merger[T]) before(i, j int) bool {
	a, b := m.heap[i], m.heap[j]
	order := m.compare(a.items[0], b.items[0])
	return order < 0 || order == 0 && a.number < b.number
}

func (m *merger[T]) load(c *cursor[T]) bool {
	if c.rest.from < c.rest.to && m.err == nil {
		c.items, m.err = readFrame[[]T](m.disk, &c.rest)
	}
	return len(c.items) > 0
}
