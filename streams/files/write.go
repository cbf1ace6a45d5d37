package files

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/goeden/goeden/streams"
)

var isPartName = regexp.MustCompile(`^` + partPrefix + `\d{5,}\.(txt|csv|tsv|jsonl)$`).MatchString

// WriteLines writes one partition of a folder as text, and yields its [Part]. It
// adds the line ends, and refuses a line that holds a line feed.
//
// Like the other writers it runs when its result is read, and suits a map-reduce
// finisher. It is harmless to run it again for the same partition, even at once.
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

// write makes one attempt at a partition. Begin returns what writes a record.
func write[T any](f Folder, partition int, extension string, in streams.Stream[T], begin func(*bufio.Writer) (func(T) error, error)) streams.Stream[Part] {
	return streams.Transform(in, func(_ context.Context, records iter.Seq[T], yield func(Part) bool) error {
		if err := f.validate(); err != nil {
			return err
		}
		if partition < 0 {
			return located(f.path, 0, fmt.Errorf("there is no partition %d", partition))
		}
		p := Part{name: fmt.Sprintf("%s%05d.%s", partPrefix, partition, extension), host: host()}
		p.path = filepath.Join(f.work(), p.name+"."+rand.Text())
		err := f.create(&p, func(w *bufio.Writer) error {
			put, err := begin(w)
			if err != nil {
				return err
			}
			for record := range records {
				p.records++
				if err := put(record); err != nil {
					return fmt.Errorf("record %d: %w", p.records, err)
				}
			}
			return nil
		})
		if err != nil {
			err = located(filepath.Join(f.path, p.name), 0, err)
		} else if yield(p) { // false if the records were cut short
			return nil
		}
		_ = os.Remove(p.path)
		f.tidy() // the job may be over, with nobody left to sweep
		return err
	})
}

// create makes the file of p, and returns when what fill wrote is on disk.
func (f Folder) create(p *Part, fill func(*bufio.Writer) error) error {
	var file *os.File
	err := f.inWork(func() (err error) {
		file, err = os.OpenFile(p.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return err
	}
	defer file.Close()
	w := bufio.NewWriterSize(file, blockSize)
	if err := fill(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	if p.bytes, err = file.Seek(0, io.SeekCurrent); err != nil {
		return err
	}
	return errors.Join(syncFile(file), file.Close())
}

// syncFile accepts a file system that has no such call.
func syncFile(file *os.File) error {
	err := file.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
