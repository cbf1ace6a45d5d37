package dataset

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"time"

	"github.com/goeden/goeden/skeletons/internal/lasting"
	"github.com/goeden/goeden/trans"
)

// A Value is a small result, such as a total or a lookup table. It is copied to every
// worker, where the functions of the operators that come after it in the plan can read it.
type Value[T any] struct{ cell *cell[T] }

// Get returns the value. It is for the functions that are given to later operators, and
// panics anywhere else. They must not change what it refers to; if one does, the job fails.
func (v Value[T]) Get() T {
	c := v.cell
	if c == nil || !c.present {
		c.refuse()
	}
	if !c.read.Load() {
		c.read.Store(true)
	}
	return c.value
}

// Set returns the set whose one record is the value, as for the result of a job.
func (v Value[T]) Set() Set[T] {
	if v.cell == nil {
		v.cell.refuse()
	}
	return v.cell.set
}

// Compute returns what f makes of the values before it, if of any. One worker calls f, and all get
// its result. So it suits what would differ between PEs, such as the time or a random seed.
func Compute[T any](p *Plan, f func() T) Value[T] { return publish(valueOf(computed(p, "Compute", f))) }

// Iterate is [Loop] for a value, such as a model that each round improves from a set outside the loop.
//
// The value can also hold what the job should report, such as the number of rounds.
func Iterate[T any](initial Value[T], limit int, body func(current Value[T]) (next Value[T], done func() bool)) Value[T] {
	only := func(s Set[T]) Value[T] {
		return publish(valueOf(mapEach("Iterate", s, func(value T) T { return value })))
	}
	return only(Loop(initial.Set(), limit, func(current Set[T]) (Set[T], func() bool) {
		next, done := body(only(current))
		return next.Set(), done
	}))
}

// Reduce combines the records with op, which must be associative and commutative. It
// gives ifEmpty if there are none. Op may keep or update its arguments.
func Reduce[T any](s Set[T], op func(T, T) T, ifEmpty T) Value[T] {
	combine := func(records iter.Seq[T]) (sum Maybe[T]) {
		for record := range records {
			if sum.OK {
				record = op(sum.Value, record)
			}
			sum = Maybe[T]{record, true}
		}
		return sum
	}
	partial := summaries("Reduce", s, func(_ context.Context, _ position, records iter.Seq[T], yield func(T) bool) error {
		if sum := combine(records); sum.OK {
			yield(sum.Value)
		}
		return nil
	})
	return publish(gather("Reduce", partial, func(_ context.Context, _ position, sums iter.Seq[T]) (T, error) {
		if sum := combine(sums); sum.OK {
			return sum.Value, nil
		}
		return ifEmpty, nil
	}))
}

// Count counts the records.
func Count[T any](s Set[T]) Value[int] {
	counts := summaries("Count", s, func(_ context.Context, _ position, records iter.Seq[T], yield func(int) bool) error {
		n := 0
		for range records {
			n++
		}
		yield(n)
		return nil
	})
	return publish(total("Count", counts))
}

func total(name string, counts Set[int]) Value[int] {
	return gather(name, counts, func(_ context.Context, _ position, counts iter.Seq[int]) (sum int, _ error) {
		for n := range counts {
			sum += n
		}
		return sum, nil
	})
}

// Collect returns the records, in the order of the set if it has one. The job fails if its
// values together take more than a quarter of a worker's [eden.Memory].
func Collect[T any](s Set[T]) Value[[]T] {
	return publish(gather("Collect", s, func(ctx context.Context, _ position, records iter.Seq[T]) (all []T, _ error) {
		admit := admitting[T](ctx)
		for record := range records {
			all = append(all, record)
			if err := admit(&all[len(all)-1]); err != nil {
				return nil, err
			}
		}
		return all, nil
	}))
}

// Lookup is [Collect] into a map. The job fails if a key occurs twice. It also fails if K holds a
// [time.Time], since a map would not find the same instant in another zone. Use [time.Time.Unix] or [Join].
func Lookup[K comparable, V any](s Keyed[K, V]) Value[map[K]V] {
	keys := keysOf[K](s.node())
	holdsTime := lasting.Mentions(reflect.TypeFor[K](), isTime)
	require(!holdsTime, "Lookup at %s: a map cannot find a time.Time by its instant: use its Unix or UnixNano as the key, or Join", callSite())
	return publish(gather("Lookup", s, func(ctx context.Context, _ position, pairs iter.Seq[Pair[K, V]]) (_ map[K]V, err error) {
		admit, table := admitting[Pair[K, V]](ctx), map[K]V{}
		for p := range pairs {
			if p.Key, err = keys.Normalize(p.Key); err != nil {
				return nil, err
			}
			if _, twice := table[p.Key]; twice {
				return nil, fmt.Errorf("the key %#v occurs twice: use Fold or Distinct first", p.Key)
			}
			table[p.Key] = p.Value
			if err := admit(&p); err != nil {
				return nil, err
			}
		}
		return table, nil
	}))
}

func isTime(t reflect.Type) bool { return t.ConvertibleTo(reflect.TypeFor[time.Time]()) }

// admitting returns a function that fails once it has seen more records than a Value may hold.
func admitting[T any](ctx context.Context) func(*T) error {
	size, _ := trans.Sizer[T]()
	limit, bytes := valueLimit(ctx), 0
	return func(record *T) error {
		bytes += size(record)
		if bytes > limit {
			return tooLarge(limit)
		}
		return nil
	}
}

// inOneTask has one task do an operator of one input, for all its partitions.
func inOneTask[T any](s Set[T]) Set[T] {
	n := s.node()
	n.inputs[0].mustStore = true
	n.place = func(p *planner) *flow {
		in := p.flowOf(n.inputs[0])
		f := fuse(n, in)
		f.pieces = []piece{under(0, span{}, in.stored.whole())}
		return f
	}
	return s
}

// gather returns the value that f makes of all the records.
func gather[T, V any](name string, s Set[T], f func(context.Context, position, iter.Seq[T]) (V, error)) Value[V] {
	return valueOf(inOneTask(summaries(name, s, func(ctx context.Context, at position, records iter.Seq[T], yield func(V) bool) error {
		value, err := f(ctx, at, records)
		if err == nil {
			yield(value)
		}
		return err
	})))
}

// valueOf takes a set of one record, which one task makes.
func valueOf[T any](s Set[T]) Value[T] {
	c := &cell[T]{set: s}
	s.op.value, s.op.mustStore = c, true
	return Value[T]{c}
}

// publish lets the functions of all later operators read a value.
func publish[T any](v Value[T]) Value[T] {
	n := v.Set().node()
	n.plan.values = append(n.plan.values, n)
	return v
}
