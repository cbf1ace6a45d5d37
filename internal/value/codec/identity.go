package codec

import (
	"errors"
	"math"
	"reflect"
	"runtime"
)

var (
	plainErrorType = reflect.TypeOf(errors.New(""))
	// Places count from landmark, since each OS process may load the binary at another address.
	landmark byte
)

// anyIdentity is that of an error which may stand for any other of its type and text.
const anyIdentity = math.MaxUint64

// identityOf hashes what tells errors of one type apart under ==, as far as that is the same on every PE.
func identityOf(err error) uint64 {
	v := reflect.ValueOf(err)
	if v.Kind() != reflect.Pointer {
		return addFields(0, v)
	}
	place := placeOf(v)
	if place == 0 && v.Type() != plainErrorType {
		return anyIdentity // it may be a copy of a sentinel, which has travelled in a field of its own type
	}
	return place
}

func mayBeSame(a, b uint64) bool { return a == b || a == anyIdentity || b == anyIdentity }

// isSentinel reports a pointer into the binary's data. The compiler puts &T{} there if it is
// the value of a package-level variable, and errors.New("text") too, unless inlining is off.
func isSentinel(err error) bool {
	v := reflect.ValueOf(err)
	return v.Kind() == reflect.Pointer && placeOf(v) != 0
}

// addFields leaves out what travelling may change, or may differ between PEs that have run the
// same code: pointers, interfaces, addresses and times.
func addFields(h uint64, v reflect.Value) uint64 {
	switch kind := v.Kind(); {
	case kind == reflect.Struct && !definedAs(v.Type(), timeType):
		for i := range v.NumField() {
			h = addFields(mix(h, 1), v.Field(i))
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			h = addFields(mix(h, 1), v.Index(i))
		}
	case kind == reflect.String:
		return addText(h, v.String())
	case kind == reflect.Bool && v.Bool():
		return mix(h, 1)
	case v.CanInt():
		return mix(h, uint64(v.Int()))
	case v.CanUint() && kind != reflect.Uintptr:
		return mix(h, v.Uint())
	case v.CanFloat() && v.Float() != 0:
		return mix(h, math.Float64bits(v.Float()))
	}
	return h
}

// placeOf returns where in the binary's data a pointer points, or 0.
func placeOf(pointer reflect.Value) uint64 {
	if pointer.Type().Elem().Size() == 0 { // Go leaves open whether such pointers are equal
		return 0
	}
	place := int64(pointer.Pointer()) - int64(reflect.ValueOf(&landmark).Pointer())
	if place != int64(int32(place)) || !isStatic(at[byte](target(pointer))) {
		return 0
	}
	return uint64(place)
}

// isStatic reports the memory of a package-level variable, for which the runtime makes no cleanup.
func isStatic(p *byte) bool {
	defer func() { _ = recover() }() // it refuses nil, read-only data and C's memory
	cleanup := runtime.AddCleanup(p, func(struct{}) {}, struct{}{})
	cleanup.Stop()
	return cleanup == runtime.Cleanup{}
}
