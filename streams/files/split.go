package files

import (
	"context"
	"strings"

	"github.com/goeden/goeden/streams"
)

// A Split is a share of the input: whole records of type T, from one file or
// several. It is plain data, which can be sent to a worker and read again. The
// zero Split is empty.
type Split[T any] struct {
	format format
	pieces []piece
}

// Lines returns the splits of text files. A record is a line without its end,
// which is LF or CRLF. Any other CR is data.
//
// Lines share the memory of the 64 KiB around them. Use [strings.Clone] to keep
// a few out of many.
func Lines(paths []string, options ...Option) streams.Stream[Split[string]] {
	return splits[string](plainLines, paths, options)
}

// Size returns the number of bytes that the split covers, which for a
// compressed file is its size on disk.
func (s Split[T]) Size() (bytes int) {
	for i := range s.pieces {
		bytes += int(s.pieces[i].bytes())
	}
	return bytes
}

// ForEach calls f with each record, in order, until f fails. An error, from f or
// from reading, names the file, the line and the host.
func (s Split[T]) ForEach(ctx context.Context, f func(T) error) error {
	for _, p := range s.pieces {
		if err := p.read(ctx, &s.format, parser(&s.format, &p, f)); err != nil {
			return err
		}
	}
	return nil
}

// Records returns the records as a stream. Given to [streams.FlatMap], it turns
// a stream of splits into one of records.
func (s Split[T]) Records() streams.Stream[T] {
	return streams.New(func(ctx context.Context, yield func(T) bool) error {
		return unlessStopped(s.ForEach(ctx, func(record T) error {
			if !yield(record) {
				return errStopped
			}
			return nil
		}))
	})
}

// parser returns the function that passes the records in a block of p to use.
// Only the constructors make splits, so T is the type that suits the kind.
func parser[T any](f *format, p *piece, use func(T) error) func(block string, line int) error {
	var each func(string) error
	switch f.kind {
	case csvRecords:
		return f.rows(p, recordParser(f, p, any(use).(func(Record) error)))
	case csvStructs:
		return f.rows(p, structParser(p, use))
	case jsonLines:
		each = jsonParser(use)
	default:
		each = any(use).(func(string) error)
	}
	return func(block string, line int) error { return eachLine(block, line, each) }
}

func eachLine(block string, line int, use func(string) error) error {
	for ; block != ""; line++ {
		text := block
		if i := strings.IndexByte(block, '\n'); i >= 0 {
			text, block = block[:i], block[i+1:]
		} else {
			block = ""
		}
		if err := use(strings.TrimSuffix(text, "\r")); err != nil {
			return lineError{line, err}
		}
	}
	return nil
}
