package files

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goeden/goeden/streams"
)

// WriteLines writes one partition of a folder as text, and yields its [Part]. It
// adds the line ends, and refuses a line that holds a line feed.
//
// Like the other writers it runs when its result is read, and suits a map-reduce
// finisher. It is harmless to run it again for the same partition, even at once,
// but only one of the receipts may go to [Folder.Commit].
func WriteLines(folder Folder, partition int, lines streams.Stream[string]) streams.Stream[Part] {
	return write(folder, partition, "txt", lines, func(w *bufio.Writer) (func(string) error, error) {
		return func(line string) error { return writeLine(w, line) }, nil
	})
}

func writeLine(w *bufio.Writer, line string) error {
	if strings.Contains(line, "\n") {
		return fmt.Errorf("%.60q holds a line feed: write it as quoted CSV or as JSON Lines", line)
	}
	_, _ = w.WriteString(line) // the next call repeats any error
	return w.WriteByte('\n')
}

// WriteCSV is [WriteLines] for rows, which must all have the same number of
// fields. The options that apply are [Header], [Separator] and [Unquoted].
func WriteCSV(folder Folder, partition int, rows streams.Stream[[]string], options ...Option) streams.Stream[Part] {
	s, err := configure(csvRecords, options)
	switch {
	case err != nil:
	case s.header && len(s.names) == 0:
		err = errors.New("files.WriteCSV: give files.Header the names to write")
	case s.inline || s.skip != 0 || s.splitSize != defaultSplitSize || s.maxRecord != defaultMaxRecord:
		err = errors.New("files.WriteCSV: only Header, Separator and Unquoted apply to writing")
	}
	if err != nil {
		rows.Close()
		return streams.Fail[Part](err)
	}
	extension := "csv"
	if s.separator == '\t' {
		extension = "tsv"
	}
	return write(folder, partition, extension, rows, func(w *bufio.Writer) (func([]string) error, error) {
		put := s.rowWriter(w)
		if s.header {
			return put, put(s.names)
		}
		return put, nil
	})
}

func (f *format) rowWriter(w *bufio.Writer) func([]string) error {
	quoted, separator, width := csv.NewWriter(w), string(f.separator), 0 // it writes straight to w
	quoted.Comma = f.separator
	needsQuotes := func(field string) bool {
		return strings.Contains(field, separator) || strings.ContainsAny(field, "\r\n")
	}
	return func(row []string) error {
		if len(row) == 0 {
			return errors.New("the row has no fields")
		}
		if width != 0 && len(row) != width {
			return fmt.Errorf("%w: %d, after %d in the first row", csv.ErrFieldCount, len(row), width)
		}
		width = len(row)
		switch blank := width == 1 && row[0] == ""; {
		case f.unquoted && (blank || slices.ContainsFunc(row, needsQuotes)):
			return fmt.Errorf("the row %.60q cannot be written without quotes", row)
		case f.unquoted:
			return writeLine(w, strings.Join(row, separator))
		case blank: // package csv would write an empty line, which readers skip
			return writeLine(w, `""`)
		}
		return quoted.Write(row)
	}
}

// WriteJSONLines is [WriteLines] for values, which [encoding/json] encodes. It
// refuses a string that is not valid UTF-8.
func WriteJSONLines[T any](folder Folder, partition int, values streams.Stream[T]) streams.Stream[Part] {
	return write(folder, partition, "jsonl", values, func(w *bufio.Writer) (func(T) error, error) {
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		return func(value T) error {
			if err := encoder.Encode(&value); err != nil {
				return err
			}
			if replacedBytes(line.Bytes()) {
				return fmt.Errorf("%.60q: %w", line.Bytes(), errNotUTF8)
			}
			_, err := line.WriteTo(w)
			return err
		}, nil
	})
}

// replacedBytes looks for the escape that package json puts in place of an
// invalid byte. A real U+FFFD it writes as it is.
func replacedBytes(line []byte) bool {
	escape := []byte(`\ufffd`)
	return bytes.Contains(line, escape) && bytes.Contains(bytes.ReplaceAll(line, []byte(`\\`), nil), escape)
}
