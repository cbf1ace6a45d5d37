package files

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/goeden/goeden/streams/files/internal/mapping"
)

// A condition is a [Where] as plain data.
type condition struct {
	index    []int // of the field
	operator operator
	values   []scalar // in order
}

type operator uint8

const (
	equalTo operator = iota
	otherThan
	lessThan
	atMost
	moreThan
	atLeast
)

var operators = map[string]operator{"=": equalTo, "!=": otherThan, "<": lessThan, "<=": atMost, ">": moreThan, ">=": atLeast}

// A scalar is a number, string, bool or time. Only those of one type are compared.
type scalar struct {
	whole    int64  // or a time's seconds
	unsigned uint64 // or its nanoseconds
	float    float64
	text     string
}

func scalarOf(v reflect.Value) (s scalar) {
	switch {
	case v.CanInt():
		s.whole = v.Int()
	case v.CanUint():
		s.unsigned = v.Uint()
	case v.CanFloat():
		s.float = v.Float()
	case v.Kind() == reflect.String:
		s.text = v.String()
	case v.Kind() == reflect.Struct:
		t, _ := reflect.TypeAssert[time.Time](v.Convert(timeType))
		s.whole, s.unsigned = t.Unix(), uint64(t.Nanosecond())
	case v.Bool():
		s.whole = 1
	}
	return s
}

func (s scalar) compare(other scalar) int {
	return cmp.Or(
		cmp.Compare(s.whole, other.whole), cmp.Compare(s.unsigned, other.unsigned),
		cmp.Compare(s.float, other.float), strings.Compare(s.text, other.text),
	)
}

func (s scalar) isNaN() bool { return math.IsNaN(s.float) }

// admits reports whether some value from least to most meets the condition. NaN meets
// none, since statistics leave it out.
func (c *condition) admits(least, most scalar) bool {
	if least.isNaN() {
		return false
	}
	switch c.operator {
	case lessThan:
		return least.compare(c.values[0]) < 0
	case atMost:
		return least.compare(c.values[0]) <= 0
	case moreThan:
		return most.compare(c.values[0]) > 0
	case atLeast:
		return most.compare(c.values[0]) >= 0
	}
	next, found := slices.BinarySearchFunc(c.values, least, scalar.compare)
	if c.operator == otherThan {
		return !found || least != most
	}
	return next < len(c.values) && c.values[next].compare(most) <= 0
}

func (c *condition) admitsValues(least, most reflect.Value) bool {
	return c.admits(scalarOf(least), scalarOf(most))
}

func (c *condition) isMetBy(record reflect.Value) bool {
	record, ok := mapping.Held(record)
	if !ok {
		return false
	}
	v, err := record.FieldByIndexErr(c.index)
	if err != nil { // an embedded pointer is nil
		return false
	}
	if v, ok = mapping.Held(v); !ok {
		return false
	}
	value := scalarOf(v)
	return c.admits(value, value)
}

// applyConditions drops the records that fail one. A bad record cannot be judged, and is kept.
func (r *reading) applyConditions() {
	for _, c := range r.conditions {
		use := r.use
		r.useBatch = nil
		r.use = func(bad error) error {
			if bad == nil && !c.isMetBy(r.target) {
				return nil
			}
			return use(bad)
		}
	}
}
