// Package lasting tells whether values that were saved in a checkpoint still mean something in a later run.
package lasting

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
	"github.com/goeden/goeden/trans"
)

// Can reports whether a T may outlast its run. A stream cannot, nor a name such as an eden.Remote.
func Can[T any]() bool {
	return !Mentions(reflect.TypeFor[T](), isOfOneRun)
}

func isOfOneRun(t reflect.Type) bool {
	inEden := t.PkgPath() == reflect.TypeFor[eden.Checkpoint]().PkgPath() && t.Kind() == reflect.Struct
	isStream := t.PkgPath() == reflect.TypeFor[streams.Stream[int]]().PkgPath() && strings.HasPrefix(t.Name(), "Stream[")
	return inEden || isStream
}

var errOfOneRun = errors.New("the values name things that have ended with their run")

// Checker returns a function that fails for values which no longer hold, such as the
// receipts for files that are gone. It is nil if every T holds.
func Checker[T any]() func([]T) error {
	switch {
	case !Can[T]():
		return func([]T) error { return errOfOneRun }
	case !mayLapse(reflect.TypeFor[T]()):
		return nil
	}
	return func(values []T) error {
		w := walk{suspect: map[reflect.Type]bool{}, visited: map[visit]bool{}}
		return w.check(reflect.ValueOf(values))
	}
}

// mayLapse reports whether some values of a type do not hold. An interface can hold anything.
func mayLapse(t reflect.Type) bool {
	return Mentions(t, func(t reflect.Type) bool {
		return t == partType || t.Kind() == reflect.Interface || isOfOneRun(t)
	})
}

// Holds reports whether a value passes its [Checker].
func Holds[T any](value T) bool {
	check := Checker[T]()
	return check == nil || check([]T{value}) == nil
}

// Fingerprint is [trans.Fingerprinter] for one value.
func Fingerprint[T any](value T) (uint64, error) {
	hashes := []uint64{0}
	err := trans.Fingerprinter[T]()([]T{value}, hashes)
	return hashes[0], err
}

// Load returns the one value that was saved under a key, if that is whole and still holds.
func Load[T any](ctx context.Context, c eden.Checkpoint, key string) (value T, ok bool, _ error) {
	one, err := streams.Collect(ctx, eden.Load[T](c, key))
	switch {
	case errors.Is(err, eden.ErrNotSaved):
		return value, false, nil
	case err != nil || len(one) != 1 || !Holds(one[0]):
		return value, false, err
	}
	return one[0], true, nil
}

// Save saves one value. The work is finished, so that is done even if ctx has ended.
func Save[T any](ctx context.Context, c eden.Checkpoint, key string, value T) error {
	return eden.Save(context.WithoutCancel(ctx), c, key, streams.Of(value))
}

var partType = reflect.TypeFor[files.Part]()

// Mentions reports whether t matches, or a type that it is made of or refers to.
func Mentions(t reflect.Type, match func(reflect.Type) bool) bool {
	return mentions(t, map[reflect.Type]bool{}, match)
}

func mentions(t reflect.Type, seen map[reflect.Type]bool, match func(reflect.Type) bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if match(t) {
		return true
	}
	switch t.Kind() {
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return mentions(f.Type, seen, match) })
	case reflect.Map:
		return mentions(t.Key(), seen, match) || mentions(t.Elem(), seen, match)
	case reflect.Slice, reflect.Array, reflect.Pointer:
		return mentions(t.Elem(), seen, match)
	}
	return false
}

// A walk looks for what no longer holds in a decoded value.
type walk struct {
	suspect map[reflect.Type]bool // the answers of mayLapse
	visited map[visit]bool        // since an unmarshaler may build a cycle
}

type visit struct {
	typ     reflect.Type
	pointer uintptr
}

func (w walk) check(v reflect.Value) (err error) {
	t := v.Type()
	if _, known := w.suspect[t]; !known {
		w.suspect[t] = mayLapse(t)
	}
	switch {
	case !w.suspect[t]:
		return nil
	case t == partType:
		return v.Interface().(files.Part).Check()
	case isOfOneRun(t):
		return errOfOneRun
	}
	switch v.Kind() {
	case reflect.Struct:
		own := reflect.New(t).Elem() // whose fields can be read, exported or not
		own.Set(v)
		for i := 0; i < v.NumField() && err == nil; i++ {
			err = w.check(reflect.NewAt(own.Field(i).Type(), own.Field(i).Addr().UnsafePointer()).Elem())
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && err == nil; i++ {
			err = w.check(v.Index(i))
		}
	case reflect.Map:
		for entries := v.MapRange(); err == nil && entries.Next(); {
			err = errors.Join(w.check(entries.Key()), w.check(entries.Value()))
		}
	case reflect.Interface:
		if !v.IsNil() {
			err = w.check(v.Elem())
		}
	case reflect.Pointer:
		if here := (visit{t, v.Pointer()}); !v.IsNil() && !w.visited[here] {
			w.visited[here] = true
			err = w.check(v.Elem())
		}
	}
	return err
}

// Count returns a number and its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
