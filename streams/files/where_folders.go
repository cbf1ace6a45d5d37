package files

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/goeden/goeden/internal/objects"
	"github.com/goeden/goeden/streams/files/internal/columnar"
	"github.com/goeden/goeden/streams/files/internal/mapping"
)

// WhereFolder keeps only the files whose folder compares so with a value, and opens no other.
// It takes the operators of [Where], and works with every reader. This reads the
// folders month=10 to month=12, whatever their files hold:
//
//	files.WhereFolder("month", ">", 9)
//
// The folder's value is read as the type of the values, so month=9 is less than 10. For a
// time.Time, a date is its midnight in UTC. A file that is in no such folder is an error.
func WhereFolder[V cmp.Ordered | ~bool | time.Time](name, operator string, values ...V) Option {
	w, err := newWhere(name, operator, values)
	if err == nil {
		err = w.bind(columnar.Field{Name: name, Type: reflect.TypeFor[V]()})
	}
	return func(s *settings) error {
		if err != nil {
			return fmt.Errorf("files.WhereFolder: %w", err)
		}
		s.whereFolders = append(s.whereFolders, w)
		return nil
	}
}

// admitsFile reports whether a file meets every WhereFolder.
func (s *settings) admitsFile(name string) (bool, error) {
	for _, w := range s.whereFolders {
		text, found := folderColumns(name).lookup(w.column)
		if !found {
			return false, fmt.Errorf("files.WhereFolder: its path has no folder such as %s=value", w.column)
		}
		if admitted, err := w.admitsFolder(text, notation{}); !admitted {
			return false, err
		}
	}
	return true, nil
}

func (w *where) admitsFolder(text string, numbers notation) (bool, error) {
	t := mapping.Unwrapped(w.field.Type)
	value, isField := reflect.New(t).Elem(), w.field.Index != nil
	if text == "" { // which in a field may be no value or a zero
		return (isField || t.Kind() == reflect.String) && w.condition.admitsValues(value, value), nil
	}
	cell := field{value: t, cell: cellTypeOf(t), layout: w.field.Layout}
	if err := cell.parser(numbers)(value, []byte(text)); err != nil {
		return false, fmt.Errorf("its folder gives %s the value %.60q: %w", w.column, text, err)
	}
	return w.condition.admitsValues(value, value), nil
}

// skipPartitions drops the files in which a folder fills a field with a value that fails a Where.
func (s *settings) skipPartitions(ctx context.Context, inputs []input) ([]input, error) {
	if s.wheres == nil || s.kind == jsonLines {
		return inputs, nil
	}
	unwanted := make([][]string, len(inputs))
	for i, in := range inputs {
		unwanted[i] = s.unwantedFolders(in.name)
	}
	skipped := make([]bool, len(inputs))
	err := objects.Each(len(inputs), func(i int) (err error) {
		skipped[i], err = s.lacksAny(ctx, inputs[i], unwanted[i])
		return err
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; files.WhereFolder would skip this file by its folder, without opening it", err)
	}
	var kept []input
	for i, in := range inputs {
		if !skipped[i] {
			kept = append(kept, in)
		}
	}
	return kept, nil
}

// lacksAny reports whether a file has no column for one of the fields, which its folder then fills.
func (s *settings) lacksAny(ctx context.Context, in input, fields []string) (bool, error) {
	switch {
	case fields == nil || in.local || ctx.Err() != nil:
		return false, nil
	case in.size == 0:
		return true, nil
	}
	columns, err := s.columnsOf(ctx, in)
	if err != nil {
		whole := piece{input: in, whole: true, line: 1}
		return false, whole.locate(ctx, err)
	}
	return slices.ContainsFunc(fields, func(name string) bool {
		i, _, _ := mapping.Closest(columns, name)
		return i < 0
	}), nil
}

// unwantedFolders returns the fields for which a file's folders have a value that fails a Where.
func (s *settings) unwantedFolders(path string) (fields []string) {
	folders := folderColumns(path)
	for _, w := range s.wheres {
		text, found := folders.lookup(w.field.Name)
		if !found {
			continue
		}
		admitted, err := w.admitsFolder(text, notation{mark: s.decimalMark})
		if !admitted && err == nil { // a reader reports a value that does not fit
			fields = append(fields, w.field.Name)
		}
	}
	return fields
}

// columnsOf returns the names in a file's header or footer.
func (s *settings) columnsOf(ctx context.Context, in input) (columns []string, err error) {
	fromHeader := func(text io.Reader) error {
		top, err := s.begin(newScanner(cancellable{ctx, text}, s.dialect()), in.name)
		columns = top.columns
		return err
	}
	err = in.open(ctx, func(file opened) error {
		if s.kind != inColumns {
			return s.decode(in.name, file.section(0, in.size), fromHeader)
		}
		format, _ := columnar.Find(s.columnar) // as Splits has
		columns, err = format.Columns(&columnar.File{ReaderAt: file, Size: in.size, MaxRecord: s.maxRecord})
		return err
	})
	return columns, err
}
