package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

var (
	lf    = []byte("\n")
	cr    = []byte("\r")
	quote = []byte(`"`)

	errOnlyCR = errors.New(`its lines end in CR alone, not LF or CRLF: convert it with tr '\r' '\n'`)
)

// A scanner cuts text into blocks of whole records. Where it cuts depends on
// the text alone, not on how the reads return it.
//
// A CSV record ends at a line feed that has an even number of quotes before it.
// That is exact up to the first malformed record, which the parser then refuses.
type scanner struct {
	source   io.Reader
	limit    int  // of a record
	quotes   bool // whether they count
	refuseCR bool // as the only line end of the next record
	ended    bool

	buffer, unread []byte
	lines          int   // before unread
	offset         int64 // of unread
}

func newScanner(source io.Reader, f *format) *scanner {
	return &scanner{source: source, limit: f.maxRecord, quotes: f.quotes()}
}

// peek returns the fewest records that make size bytes, or nothing at the end.
// They are good until the next call.
func (s *scanner) peek(size int) ([]byte, error) {
	size = min(size, s.limit) // so only the last record can be too long
	for len(s.unread) < size && !s.ended {
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
	if len(s.unread) == 0 {
		return nil, nil
	}
	end, err := s.recordEnd(s.recordStart(min(size, len(s.unread)) - 1))
	return s.unread[:end], err
}

// drop moves past a block that peek returned.
func (s *scanner) drop(block []byte) {
	s.lines += bytes.Count(block, lf)
	s.offset += int64(len(block))
	s.unread = s.unread[len(block):]
}

// blocks passes all the rest to use, while lines and offset say where each begins.
func (s *scanner) blocks(size int, use func(block []byte) error) error {
	for {
		block, err := s.peek(size)
		if err != nil || len(block) == 0 {
			return err
		}
		if err := use(block); err != nil {
			return err
		}
		s.drop(block)
	}
}

func (s *scanner) skipLines(n int) error {
	defer func(quotes bool) { s.quotes = quotes }(s.quotes)
	s.quotes = false
	for range n {
		line, err := s.peek(1)
		if err != nil || len(line) == 0 {
			return err
		}
		s.drop(line)
	}
	return nil
}

func (s *scanner) oddQuotes(text []byte) bool { return s.quotes && bytes.Count(text, quote)%2 == 1 }

// recordStart returns where the record that holds unread[at] begins.
func (s *scanner) recordStart(at int) int {
	for open := s.oddQuotes(s.unread[:at]); ; {
		start := bytes.LastIndexByte(s.unread[:at], '\n') + 1
		if open = open != s.oddQuotes(s.unread[start:at]); !open {
			return start
		}
		at = start - 1
	}
}

// recordEnd reads on to the end of the record that begins at start.
func (s *scanner) recordEnd(start int) (int, error) {
	end, open, whole := start, false, false
	for !whole && end-start <= s.limit+len("\r\n") {
		if end == len(s.unread) {
			if s.ended {
				break
			}
			if err := s.fill(); err != nil {
				return 0, err
			}
		}
		line := s.unread[end:]
		feed := bytes.IndexByte(line, '\n')
		if feed >= 0 {
			line = line[:feed+1]
		}
		end, open = end+len(line), open != s.oddQuotes(line)
		whole = feed >= 0 && !open
	}
	record := bytes.TrimSuffix(bytes.TrimSuffix(s.unread[start:end], lf), cr)
	switch {
	case s.refuseCR && !whole && s.holdsCR(record):
		return 0, errOnlyCR
	case len(record) <= s.limit:
		return end, nil
	case s.quotes && bytes.Contains(record, lf):
		return 0, s.failAt(start, fmt.Errorf("a quote is not closed within %s: correct it, or raise files.MaxRecord", s.limitText()))
	}
	return 0, s.failAt(start, fmt.Errorf("the record is longer than %s: raise files.MaxRecord to read it", s.limitText()))
}

func (s *scanner) limitText() string { return humanize.IBytes(uint64(s.limit)) }

// holdsCR looks for a carriage return that is not between quotes.
func (s *scanner) holdsCR(record []byte) bool {
	for open := false; ; {
		before, after, found := bytes.Cut(record, cr)
		if open = open != s.oddQuotes(before); !found || !open {
			return found
		}
		record = after
	}
}

func (s *scanner) failAt(at int, err error) error {
	return lineError{s.lines + bytes.Count(s.unread[:at], lf), err}
}

// fill reads once more. The buffer starts small, for the sake of small files.
func (s *scanner) fill() error {
	if held := len(s.unread); held == cap(s.unread) {
		if held >= len(s.buffer)/2 {
			s.buffer = make([]byte, max(4<<10, 2*len(s.buffer)))
		}
		s.unread = s.buffer[:copy(s.buffer, s.unread)]
	}
	room := s.unread[len(s.unread):cap(s.unread)]
	n, err := s.source.Read(room[:min(len(room), blockSize)])
	s.unread = s.unread[:len(s.unread)+n]
	if s.ended = err == io.EOF; err != nil && !s.ended {
		return s.failAt(len(s.unread), err)
	}
	return nil
}
