package files

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goeden/goeden/streams"
)

// CSVOf returns the splits of CSV files with a header, whose rows are decoded
// into the struct T.
//
// Each exported field needs a column, found as by [Record.Get] from its name or
// its `csv:"name"` tag. The tag "-" leaves a field out. A field is a string,
// bool, number or [time.Duration], or an [encoding.TextUnmarshaler] such as
// [time.Time]. A pointer to one of those is optional: it is nil if the cell is
// empty or the column is absent. Rows with only empty cells are skipped.
func CSVOf[T any](paths []string, options ...Option) streams.Stream[Split[T]] {
	cells, err := cellsOf(reflect.TypeFor[T]())
	if err != nil {
		return streams.Fail[Split[T]](fmt.Errorf("files.CSVOf: %w", err))
	}
	return splits[T](csvStructs, paths, append(slices.Clip(options), func(s *settings) error {
		s.names = slices.Clone(s.names)
		for _, c := range cells {
			if !c.optional {
				s.names = append(s.names, c.name)
			}
		}
		return nil
	}))
}

// A cell joins a struct's field to a column.
type cell struct {
	name     string
	field    []int
	column   int
	optional bool
	set      func(field reflect.Value, text string) error
}

func cellsOf(t reflect.Type) (cells []cell, _ error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct", t)
	}
	for field := range t.Fields() {
		tag, set := field.Tag.Get("csv"), setter(field.Type)
		switch {
		case tag == "-":
		case field.Anonymous && field.Type.Kind() == reflect.Struct && set == nil:
			inner, err := cellsOf(field.Type)
			if err != nil {
				return nil, err
			}
			for _, c := range inner {
				c.field = slices.Concat(field.Index, c.field)
				cells = append(cells, c)
			}
		case !field.IsExported():
		case set == nil:
			return nil, fmt.Errorf("a cell cannot fill the field %s of %v, whose type is %v: tag it `csv:\"-\"`", field.Name, t, field.Type)
		default:
			cells = append(cells, cell{name: cmp.Or(tag, field.Name), field: field.Index, optional: field.Type.Kind() == reflect.Pointer, set: set})
		}
	}
	if len(cells) == 0 {
		return nil, fmt.Errorf("%v has no exported field to fill", t)
	}
	return cells, nil
}

// setter returns nil if text cannot become a t.
func setter(t reflect.Type) func(reflect.Value, string) error {
	switch zero := reflect.Zero(t); {
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return func(v reflect.Value, text string) error {
			return v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(strings.TrimSpace(text)))
		}
	case t.Kind() == reflect.String:
		return func(v reflect.Value, text string) error {
			v.SetString(text)
			return nil
		}
	case t == reflect.TypeFor[time.Duration]():
		return parsed("a duration such as 1.5s", time.ParseDuration, func(v reflect.Value, d time.Duration) { v.SetInt(int64(d)) })
	case t.Kind() == reflect.Bool:
		return parsed("true or false", strconv.ParseBool, reflect.Value.SetBool)
	case zero.CanInt():
		return parsed("a whole number in plain digits", func(s string) (int64, error) { return strconv.ParseInt(s, 10, t.Bits()) }, reflect.Value.SetInt)
	case zero.CanUint():
		return parsed("a whole number in plain digits, with no sign", func(s string) (uint64, error) { return strconv.ParseUint(s, 10, t.Bits()) }, reflect.Value.SetUint)
	case zero.CanFloat():
		return parsed("a number such as 1234.5", func(s string) (float64, error) { return strconv.ParseFloat(s, t.Bits()) }, reflect.Value.SetFloat)
	case t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		if set := setter(t.Elem()); set != nil {
			return func(v reflect.Value, text string) error {
				if isBlank(text) {
					return nil
				}
				v.Set(reflect.New(t.Elem()))
				return set(v.Elem(), text)
			}
		}
	}
	return nil
}

func parsed[V any](want string, parse func(string) (V, error), set func(reflect.Value, V)) func(reflect.Value, string) error {
	return func(v reflect.Value, text string) error {
		value, err := parse(strings.TrimSpace(text))
		switch {
		case errors.Is(err, strconv.ErrRange):
			return fmt.Errorf("it does not fit in %v", v.Type())
		case err != nil:
			return errors.New("it must be " + want)
		}
		set(v, value)
		return nil
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// bind returns the cells of t that header has.
func bind(t reflect.Type, header []string) (bound []cell, _ error) {
	cells, err := cellsOf(t)
	for _, c := range cells {
		switch c.column, err = column(header, c.name); {
		case err == nil:
			bound = append(bound, c)
		case !c.optional || !errors.Is(err, errNoColumn):
			return nil, err
		}
	}
	if bound == nil {
		return nil, err
	}
	return bound, nil
}

func structParser[T any](p *piece, use func(T) error) func([]string) error {
	var cells []cell
	var record, zero T
	value := reflect.ValueOf(&record).Elem()
	return func(fields []string) (err error) {
		if cells == nil {
			if cells, err = bind(value.Type(), p.columns); err != nil {
				return err
			}
		}
		record = zero
		for _, c := range cells {
			if err := c.set(value.FieldByIndex(c.field), fields[c.column]); err != nil {
				return fmt.Errorf("the column %q holds %.60q: %w", p.columns[c.column], fields[c.column], err)
			}
		}
		return use(record)
	}
}
