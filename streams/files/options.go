package files

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

const (
	defaultSplitSize = 2 << 20
	defaultMaxRecord = 64 << 20
	maxSplitSize     = 256 << 20
)

// An Option adjusts how files are read or written. One with a bad value, or one
// that does not apply, makes the stream fail.
type Option func(*settings) error

type settings struct {
	format
	splitSize int
	inline    bool
}

// A format is all that a worker needs to know to read a split.
type format struct {
	kind      kind
	maxRecord int
	skip      int
	separator rune
	unquoted  bool
	header    bool
	names     []string
}

type kind uint8

const (
	plainLines kind = iota
	jsonLines
	csvRecords
	csvStructs
)

func (f *format) isCSV() bool { return f.kind == csvRecords || f.kind == csvStructs }

// quotes reports whether a line feed between quotes is data.
func (f *format) quotes() bool { return f.isCSV() && !f.unquoted }

func configure(k kind, options []Option) (*settings, error) {
	s := &settings{format: format{kind: k, maxRecord: defaultMaxRecord, separator: ',', header: k == csvStructs}, splitSize: defaultSplitSize}
	for _, option := range options {
		if err := option(s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// SplitSize sets about how many bytes of input make one split, up to 256 MiB.
// The default is 2 MiB.
func SplitSize(bytes int) Option {
	return func(s *settings) error {
		s.splitSize = bytes
		return within("SplitSize", bytes, 1, maxSplitSize)
	}
}

// MaxRecord sets the size of the longest record, not counting its line end. The
// default is 64 MiB. A longer one is refused as soon as that much is read.
func MaxRecord(bytes int) Option {
	return func(s *settings) error {
		s.maxRecord = min(bytes, math.MaxInt/4)
		return within("MaxRecord", bytes, 1, math.MaxInt)
	}
}

// SkipLines drops the first n lines of every file, such as a title above a header.
func SkipLines(n int) Option {
	return func(s *settings) error {
		s.skip = n
		return within("SkipLines", n, 0, math.MaxInt)
	}
}

// Inline makes the splits carry their data, so that only the reader of the
// stream opens the files. Use it when workers cannot see them, or to share out
// the records of one large compressed file.
func Inline() Option {
	return func(s *settings) error {
		s.inline = true
		return nil
	}
}

// Header says that the first record of each CSV file names its columns. When
// reading, a file that lacks one of names is an error. When writing, names are
// the header.
func Header(names ...string) Option {
	return func(s *settings) error {
		s.header, s.names = true, names
		return s.mustBeCSV("Header")
	}
}

// Separator sets what divides CSV fields: '\t' for TSV. The default is a comma.
func Separator(r rune) Option {
	return func(s *settings) error {
		if s.separator = r; r == 0 || r == '"' || r == '\r' || r == '\n' || r == utf8.RuneError || !utf8.ValidRune(r) {
			return fmt.Errorf("files.Separator: %q cannot separate fields", r)
		}
		return s.mustBeCSV("Separator")
	}
}

// Unquoted makes a quote in a CSV field an ordinary character, as it is in many
// TSV files. A field then cannot hold the separator or a line end.
func Unquoted() Option {
	return func(s *settings) error {
		s.unquoted = true
		return s.mustBeCSV("Unquoted")
	}
}

func (s *settings) mustBeCSV(option string) error {
	if !s.isCSV() {
		return errors.New("files." + option + " applies only to CSV")
	}
	return nil
}

func within(option string, n, least, most int) error {
	switch {
	case n < least:
		return fmt.Errorf("files.%s: %d is too small: the least is %d", option, n, least)
	case n > most:
		return fmt.Errorf("files.%s: %d is too large: the most is %d", option, n, most)
	}
	return nil
}
