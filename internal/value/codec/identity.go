package codec

import (
	"math"
	"reflect"
	"runtime"
)

// Places count from landmark, since each OS process may load the binary at another address.
var landmark byte

// anyIdentity is that of an error whose own Is method may accept others of its type.
const anyIdentity = math.MaxUint64

// identityOf hashes what tells errors of one type apart under ==, as far as that is the same on
// every PE. It is 0 for a pointer into the heap.
func identityOf(err error) uint64 {
	if _, ok := err.(interface{ Is(error) bool }); ok && !isSentinel(err) {
		return anyIdentity
	}
	return addIdentity(0, reflect.ValueOf(err))
}

func mayBeSame(a, b uint64) bool { return a == b || a == anyIdentity || b == anyIdentity }

// isSentinel reports a pointer that lies in the binary's data. The compiler puts &T{} there if it
// is the value of a package-level variable, and errors.New("text") too, unless inlining is off.
func isSentinel(err error) bool {
	v := reflect.ValueOf(err)
	return v.Kind() == reflect.Pointer && placeOf(v) != 0
}

// addIdentity follows no pointer. It leaves out what may differ between PEs that have run the
// same code: addresses and times.
func addIdentity(h uint64, v reflect.Value) uint64 {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return h ^ placeOf(v)
	case kind == reflect.Interface:
		return addIdentity(h, v.Elem())
	case kind == reflect.Struct && !definedAs(v.Type(), timeType):
		for i := range v.NumField() {
			h = addIdentity(mix(h, 1), v.Field(i))
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			h = addIdentity(mix(h, 1), v.Index(i))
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
