package codec

import (
	"reflect"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/goeden/goeden/internal/value/intern"
)

func addBytes(h uint64, data []byte) uint64 { return mix(h, xxhash.Sum64(data)) }

func addInterned(h uint64, a address) uint64 { return addText(h, at[intern.Strings](a).Key()) }

func addTime(h uint64, a address) uint64 {
	t := *at[time.Time](a)
	return addZone(mix(mix(h, uint64(t.Unix())), uint64(t.Nanosecond())), t)
}

func addLocation(h uint64, a address) uint64 {
	loc := *at[*time.Location](a)
	if loc == nil {
		return mix(h, 0)
	}
	return addZone(mix(h, 1), probe.In(loc))
}

// addZone takes the local zone for a fixed one, since that is how it may arrive on another host.
func addZone(h uint64, t time.Time) uint64 {
	loc := t.Location()
	if loc == time.UTC {
		return mix(h, zoneUTC)
	}
	kind := uint64(zoneFixed)
	name, offset := t.Zone()
	if loc != time.Local && hasRules(t, name) {
		kind, name = zoneNamed, loc.String()
	}
	return addText(mix(h, kind|uint64(offset)<<8), name)
}

// hasRules reports whether the zone of t, which is called name at that time, is more than an offset.
func hasRules(t time.Time, name string) bool {
	start, end := t.ZoneBounds()
	return !start.IsZero() || !end.IsZero() || name != t.Location().String()
}

// encoding returns a value's encoding, which is good until the next call.
func (s *hashing) encoding(n *node, a address) []byte {
	e := newEncoder(s.scratch[:0], subject{node: n, first: a})
	data, _, err := e.finish(nil, n.typ, e.whole.encode(e))
	s.fail(err)
	if cap(data) <= countingBuffer {
		s.scratch = data
	}
	return data
}

// arrival returns what a receiver decodes from data. After a failure that may be incomplete.
func (s *hashing) arrival(n *node, data []byte) address {
	to := target(reflect.New(n.typ))
	d := newDecoder(data, nil)
	s.fail(d.finish(n.typ, n.decode(d, to)))
	return to
}

// marshaled hashes what a type's own marshaler writes. If the type holds a map, that may
// come in any order. So such a value is unmarshaled again, and hashed by its structure.
func (s *hashing) marshaled(n *node) hashFunc {
	if !holdsMap(n.typ, map[reflect.Type]bool{}) || !partsTravel(n.typ) {
		return func(h uint64, a address) uint64 { return addBytes(h, s.encoding(n, a)) }
	}
	var parts []hashPart // made at first use, since the type may refer to itself
	return func(h uint64, a address) uint64 {
		if parts == nil {
			parts = s.byStructure(n, 0)
		}
		if s.inMarshaled {
			return s.value(h, parts, a)
		}
		data := s.encoding(n, a)
		asBytes, arrival := addBytes(h, data), s.arrival(n, data)
		if s.failure != nil {
			return h
		}
		walk := s.walk
		s.inMarshaled = true
		h = s.value(h, parts, arrival)
		s.inMarshaled = false
		if s.failure != nil { // the marshaler is there for a reason, such as a cycle
			s.walk, s.failure = walk, nil
			return asBytes
		}
		return h
	}
}

// inside returns the types that t is made of.
func inside(t reflect.Type) (types []reflect.Type) {
	switch t.Kind() {
	case reflect.Struct:
		for _, f := range fieldsOf(t) {
			types = append(types, f.Type)
		}
	case reflect.Map:
		types = append(types, t.Key(), t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Array:
		types = append(types, t.Elem())
	}
	return types
}

func holdsMap(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	return t.Kind() == reflect.Map || slices.ContainsFunc(inside(t), func(t reflect.Type) bool { return holdsMap(t, seen) })
}

func partsTravel(t reflect.Type) bool {
	return !slices.ContainsFunc(inside(t), func(t reflect.Type) bool {
		_, err := For(t)
		return err != nil
	})
}

// error hashes an error as it arrives, since only encoding it tells whether that is as a stand-in.
func (s *hashing) error(h uint64, err error) uint64 {
	if err == nil {
		return mix(h, 0)
	}
	if i := slices.Index(sentinels, err); i >= 0 {
		return mix(h, 2+uint64(i))
	}
	if !s.inError {
		n := nodeOf(errorType)
		arrival := s.arrival(n, s.encoding(n, addressOf(&err)))
		s.inError = true
		h = s.error(h, *at[error](arrival))
		s.inError = false
		return h
	}
	d, standsIn := err.(describer)
	if !standsIn {
		return s.dynamic(h, reflect.ValueOf(err))
	}
	in := d.described()
	causes, joined := causesOf(err)
	h = mix(addText(addText(mix(h, 1), in.typ), in.text), in.aliases)
	h = mix(h, in.identity)
	if joined {
		h = mix(h, 1)
	}
	h = mix(h, uint64(len(causes))<<1)
	for _, cause := range causes {
		h = s.error(h, cause)
	}
	return h
}
