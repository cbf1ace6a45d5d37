package files

import (
	"errors"
	"fmt"
	"io"
)

const (
	defaultSplitSize = 2 << 20
	defaultMaxRecord = 64 << 20
	maxSplitSize     = 256 << 20
)

type settings struct {
	format
	splitSize int
	sizeGiven bool
	inline    bool
	stdin     io.Reader

	wheres       []where // until the type of the records makes them conditions
	whereFolders []where
}

// A format is all that a worker needs to know to read a split.
type format struct {
	kind      kind
	entries   bool // the records are wrapped in an Entry
	maxRecord int
	skip      int
	needsEnd  bool

	columnar   string // the name of the format, if the kind is inColumns
	conditions []condition

	separator      rune
	separatorGiven bool
	unquoted       bool
	backslash      bool
	nulls          []string
	nullsGiven     bool
	decimalMark    rune

	header             bool
	names              []string // given to Header
	given              []string // given to NoHeader
	required, optional []string // the columns of a struct
}

type kind uint8

const (
	plainLines kind = iota
	jsonLines
	csvRecords
	csvStructs
	inMemory
	inColumns
)

func (f *format) isCSV() bool { return f.kind == csvRecords || f.kind == csvStructs }

// dialect returns what the options say, before a file's header has been seen.
func (f *format) dialect() dialect {
	return dialect{
		limit: f.maxRecord, needsEnd: f.needsEnd,
		separator: []byte(string(f.separator)), quotes: f.isCSV() && !f.unquoted, backslash: f.backslash,
	}
}

func configure(k kind, options []Option) (*settings, error) {
	s := &settings{format: format{kind: k, maxRecord: defaultMaxRecord, separator: ',', header: k == csvStructs}, splitSize: defaultSplitSize}
	for _, option := range options {
		if err := option(s); err != nil {
			return nil, err
		}
	}
	if s.backslash && (s.unquoted || s.separator == '\\') {
		return nil, errors.New("files.BackslashEscapes applies only between quotes, and with a separator that is not a backslash")
	}
	if k == inColumns && (s.skip != 0 || s.needsEnd) {
		return nil, errors.New("files.SkipLines and files.SkipUnfinished apply only to text")
	}
	return s, nil
}

func (s *settings) mustBeCSV(option string) error {
	if !s.isCSV() {
		return errors.New("files." + option + " applies only to CSV")
	}
	return nil
}

func (s *settings) mustSuitWriting() error {
	choosesInput := s.inline || s.stdin != nil || s.splitSize != defaultSplitSize || s.wheres != nil || s.whereFolders != nil
	describesInput := s.backslash || s.skip != 0 || s.needsEnd || s.given != nil
	if choosesInput || describesInput {
		return errors.New("one of the options is for reading, and does not apply to writing")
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
