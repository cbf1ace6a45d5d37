package files

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/goeden/goeden/streams"
)

// CSV returns the splits of CSV files, whose records are those that
// [encoding/csv] gives. All records of a file must have as many fields as its
// first. See [Header] and [Separator].
func CSV(paths []string, options ...Option) streams.Stream[Split[Record]] {
	return splits[Record](csvRecords, paths, options)
}

// A Record is one row of a CSV file.
type Record struct {
	Fields []string
	header []string
}

// Columns returns the names in the header of the record's file, or nil without
// the option [Header]. Records share the slice, so it must not be changed.
func (r Record) Columns() []string { return r.header }

// Get returns the field in the named column. If no column has exactly that name,
// case and surrounding spaces are ignored. It fails unless just one matches.
func (r Record) Get(name string) (string, error) {
	if r.header == nil {
		return "", fmt.Errorf("the column %q cannot be found without the option files.Header", name)
	}
	i, err := column(r.header, name)
	if err != nil {
		return "", err
	}
	return r.Fields[i], nil
}

var errNoColumn = errors.New("there is no column")

func column(header []string, name string) (int, error) {
	match := func(s string) bool { return s == name }
	i := slices.IndexFunc(header, match)
	if i < 0 {
		match = func(s string) bool { return strings.EqualFold(strings.TrimSpace(s), name) }
		i = slices.IndexFunc(header, match)
	}
	switch {
	case i < 0:
		return 0, fmt.Errorf("%w %q in the header %s", errNoColumn, name, describe(header))
	case slices.ContainsFunc(header[i+1:], match):
		return 0, fmt.Errorf("more than one column is named %q", name)
	}
	return i, nil
}

// describe shows a first record, with the likely reason if it is one field.
func describe(fields []string) string {
	text := fmt.Sprintf("%.60q", fields[:min(len(fields), 20)])
	if len(fields) > 20 {
		text += fmt.Sprintf(" and %d more", len(fields)-20)
	}
	if len(fields) == 1 {
		if i := strings.IndexAny(fields[0], ",;\t|"); i >= 0 && !strings.HasPrefix(fields[0], "sep=") {
			return fmt.Sprintf("%s: is the separator %q?", text, fields[0][i])
		}
	}
	if len(fields) == 1 || !slices.ContainsFunc(fields[1:], func(s string) bool { return s != "" }) {
		return text + ": is that a title line to skip?"
	}
	return text
}

// begin reads what comes before a file's records. For CSV it returns the first
// record, which is the header or else shows how many fields there are.
func (f *format) begin(s *scanner) (columns []string, _ error) {
	s.refuseCR = true // or the whole file would pass for a header or a title
	defer func() { s.refuseCR = false }()
	if err := s.skipLines(f.skip); err != nil || !f.isCSV() {
		return nil, err
	}
	parse := f.rows(new(piece), func(fields []string) error {
		columns = fields
		for _, name := range f.names {
			if _, err := column(fields, name); err != nil {
				return err
			}
		}
		return nil
	})
	for columns == nil {
		block, err := s.peek(1)
		if err != nil || len(block) == 0 {
			return nil, err
		}
		if f.header && s.holdsCR(bytes.TrimRight(block, "\r\n")) { // an editor has added the final LF
			return nil, errOnlyCR
		}
		if err := parse(string(block), s.lines); err != nil {
			if block[0] == '{' && json.Valid(block) {
				err = lineError{s.lines, errors.New("it is JSON Lines, but is being read as CSV")}
			}
			return nil, err
		}
		if columns == nil || f.header {
			s.drop(block)
		}
	}
	return columns, nil
}

// rows returns the function that passes the rows in a block of p to use.
func (f *format) rows(p *piece, use func(fields []string) error) func(block string, line int) error {
	checked := func(fields []string) error {
		if f.kind == csvStructs && !slices.ContainsFunc(fields, func(text string) bool { return !isBlank(text) }) {
			return nil
		}
		if p.columns != nil && len(fields) != len(p.columns) {
			return fmt.Errorf("%w: %d, after %d in the first record %s", csv.ErrFieldCount, len(fields), len(p.columns), describe(p.columns))
		}
		return use(fields)
	}
	if f.unquoted {
		separator := string(f.separator)
		return func(block string, line int) error {
			return eachLine(block, line, func(text string) error {
				if text == "" {
					return nil
				}
				return checked(strings.Split(text, separator))
			})
		}
	}
	buffer := bufio.NewReader(nil)
	return func(block string, line int) error {
		buffer.Reset(strings.NewReader(block))
		r := csv.NewReader(buffer)
		r.Comma, r.FieldsPerRecord, r.ReuseRecord = f.separator, -1, f.kind == csvStructs
		for {
			fields, err := r.Read()
			if err == io.EOF {
				return nil
			}
			if err != nil {
				return malformed(line, err)
			}
			if err := checked(fields); err != nil {
				start, _ := r.FieldPos(0)
				return lineError{line + start - 1, err}
			}
		}
	}
}

// malformed blames the line where the record began: a quote that is left open
// shows only much later.
func malformed(line int, err error) error {
	if e, ok := errors.AsType[*csv.ParseError](err); ok {
		return lineError{line + e.StartLine - 1, fmt.Errorf("%w: check the separator, or use files.Unquoted if quotes are plain text", e.Err)}
	}
	return err
}

func recordParser(f *format, p *piece, use func(Record) error) func([]string) error {
	return func(fields []string) error {
		if f.header {
			return use(Record{fields, p.columns})
		}
		return use(Record{Fields: fields})
	}
}
