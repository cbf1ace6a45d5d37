package files

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/goeden/goeden/streams/files/internal/columnar"
	"github.com/goeden/goeden/streams/files/internal/mapping"
)

// Where keeps only the records whose field compares so with a value. The operator is
// "=", "!=", "<", "<=", ">" or ">=". With several values, "=" asks for one of them and
// "!=" for none.
//
//	files.Where("day", ">=", march), files.Where("shop", "=", "north", "east")
//
// All the conditions that are given must hold. A field with no value meets none, and nor does NaN.
// The values must fit the field's type.
//
// Data is left unread only if it cannot hold a wanted record. That is a Parquet row group whose
// statistics rule it out, or a CSV or Parquet file whose field comes from a folder such as
// day=2025-03-04. To know that, the caller reads the file's header or footer, since a file's own
// column counts before its folder. JSON Lines are always read, since any record may have the key.
// [WhereFolder] skips files without opening them.
func Where[V cmp.Ordered | ~bool | time.Time](column, operator string, values ...V) Option {
	w, err := newWhere(column, operator, values)
	return func(s *settings) error {
		if err != nil {
			return fmt.Errorf("files.Where: %w", err)
		}
		s.wheres = append(s.wheres, w)
		return nil
	}
}

type where struct {
	column, operator string
	values           []reflect.Value
	field            columnar.Field // what is compared; for a folder, a value like those given
	condition        condition
}

func newWhere[V any](column, operator string, values []V) (where, error) {
	w := where{column: column, operator: operator}
	for _, v := range values {
		w.values = append(w.values, reflect.ValueOf(v))
	}
	_, known := operators[operator]
	switch {
	case !known:
		return w, fmt.Errorf("%q is not one of =, !=, <, <=, > and >=", operator)
	case len(values) == 0:
		return w, fmt.Errorf("there is no value to compare %q with", column)
	case len(values) > 1 && operator != "=" && operator != "!=":
		return w, fmt.Errorf("%s takes one value, not %d", operator, len(values))
	}
	return w, nil
}

// resolveWheres finds the field of each, and makes the conditions.
func (s *settings) resolveWheres(record reflect.Type) error {
	if s.wheres == nil {
		return nil
	}
	fields := s.fieldsOf(record)
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
	}
	for i := range s.wheres {
		w := &s.wheres[i]
		found, _, tied := mapping.Closest(names, w.column)
		switch {
		case tied:
			return fmt.Errorf("files.Where: more than one field of %v is named %q", record, w.column)
		case found < 0:
			return fmt.Errorf("files.Where: %v has no field %q: add one, or use files.WhereFolder for folders such as %[2]s=value", record, w.column)
		}
		if err := w.bind(fields[found]); err != nil {
			return fmt.Errorf("files.Where: %w", err)
		}
		s.conditions = append(s.conditions, w.condition)
	}
	return nil
}

// fieldsOf is for a type that the reader has accepted.
func (f *format) fieldsOf(record reflect.Type) (all []columnar.Field) {
	switch f.kind {
	case inColumns:
		found, _ := columnar.Find(f.columnar)
		all, _ = found.Fields(record)
	case csvStructs:
		fields, _ := csvFields(record)
		for _, f := range fields {
			all = append(all, columnar.Field{Name: f.name, Index: f.index, Type: record.FieldByIndex(f.index).Type, Layout: f.layout})
		}
	case jsonLines:
		for _, key := range jsonKeys(mapping.Unwrapped(record)) {
			all = append(all, columnar.Field{Name: key.name, Index: key.index, Type: key.typ, Layout: key.layout})
		}
	}
	return all
}

// bind makes the condition for a field.
func (w *where) bind(field columnar.Field) error {
	c := condition{index: field.Index, operator: operators[w.operator]}
	t := mapping.Unwrapped(field.Type)
	for _, v := range w.values {
		converted, ok := convertExactly(v, t)
		if !ok {
			return fmt.Errorf("the %v %v cannot be compared with %q, whose type is %v", v.Type(), v, w.column, t)
		}
		c.values = append(c.values, scalarOf(converted))
	}
	slices.SortFunc(c.values, scalar.compare)
	w.field, w.condition = field, c
	return nil
}

// convertExactly lets a constant stand for any type of number that holds it. A float32
// is the nearest one, as it is when it is read.
func convertExactly(v reflect.Value, t reflect.Type) (reflect.Value, bool) {
	isNumber := func(v reflect.Value) bool { return v.CanInt() || v.CanUint() || v.CanFloat() }
	isNegative := func(v reflect.Value) bool { return v.CanInt() && v.Int() < 0 || v.CanFloat() && v.Float() < 0 }
	zero := reflect.Zero(t)
	if !isNumber(v) || !isNumber(zero) {
		if v.Kind() != t.Kind() || !v.CanConvert(t) {
			return v, false
		}
		return v.Convert(t), true
	}
	converted := v.Convert(t)
	if v.CanFloat() && zero.CanFloat() {
		return converted, !scalarOf(v).isNaN() && !zero.OverflowFloat(v.Float())
	}
	return converted, converted.Convert(v.Type()).Equal(v) && isNegative(v) == isNegative(converted)
}
