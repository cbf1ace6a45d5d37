package flow

import (
	"reflect"
	"testing"
)

// survives reports whether item is still in a segment that has been recycled.
func survives[T any](item T) bool {
	q := newQueue(reflect.TypeFor[[]T]())
	s := q.newSegment(q.largest())
	s.items.([]T)[0] = item
	s.recycle()
	return !s.values.Index(0).IsZero()
}

func TestOnlySparesThatKeepNothingAliveGoUncleared(t *testing.T) {
	type nested struct {
		n     int
		words [1]string
	}
	if !survives(1.5) || !survives([2]struct{ n int }{{1}}) {
		t.Error("a segment of numbers was cleared")
	}
	for kind, kept := range map[string]bool{
		"string": survives("a"), "pointer": survives(new(int)), "slice": survives([]int{1}), "map": survives(map[int]int{}),
		"interface": survives[any](1), "func": survives(func() {}), "struct": survives(nested{1, [1]string{"a"}}),
	} {
		if kept {
			t.Errorf("a spare segment keeps a %s alive", kind)
		}
	}
}
