package files

import (
	"cmp"
	"context"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/goeden/goeden/streams"
)

// maxPieces bounds a split of tiny files, which cost more to open than to read.
const maxPieces = 256

// splits lists the paths, cuts large files and groups small ones.
func splits[T any](k kind, paths []string, options []Option) streams.Stream[Split[T]] {
	return splitsFor[T](reflect.TypeFor[T](), k, paths, options)
}

func splitsFor[T any](record reflect.Type, k kind, paths []string, options []Option) streams.Stream[Split[T]] {
	s, err := configure(k, options)
	if err == nil {
		err = s.resolveWheres(record)
	}
	if err != nil {
		return streams.Fail[Split[T]](err)
	}
	paths = slices.Clone(paths)
	return streams.HandOver(streams.New(func(ctx context.Context, yield func(Split[T]) bool) error {
		return s.eachSplit(ctx, record, paths, func(pieces []piece) bool { return yield(Split[T]{s.format, pieces}) })
	}))
}

func (s *settings) eachSplit(ctx context.Context, record reflect.Type, paths []string, yield func([]piece) bool) error {
	inputs, err := list(ctx, paths, s.admitsFile)
	if err != nil {
		return err
	}
	inputs, err = s.skipPartitions(ctx, inputs)
	if err != nil {
		return err
	}
	s.expect(ctx, inputs)
	var group []piece
	var size int64
	flush := func() error {
		pieces := group
		group, size = nil, 0
		if len(pieces) > 0 && !yield(pieces) {
			return errStopped
		}
		return nil
	}
	add := func(p piece) error {
		group, size = append(group, p), size+s.weight(&p)
		if size >= int64(s.splitSizeOf(p.input)) || len(group) == maxPieces {
			return flush()
		}
		return nil
	}
	cut := s.textCutter(inputs)
	if s.kind == inColumns {
		cut = s.sectionCutter(record)
	}
	for _, in := range inputs {
		if err := cut(ctx, in, add); err != nil {
			return unlessStopped(cmp.Or(flush(), err)) // what comes before it may have an error of its own
		}
	}
	return unlessStopped(flush())
}

// A compressed file cannot be read from the middle. If it is most of the input, one worker would
// have most of the job, so the caller shares out its text. A dataset stores that text before it
// starts, which is why the largest files are left to a worker.
const (
	minSharedSplits = 4
	maxSharedSize   = minSharedSplits * maxSplitSize
)

func (s *settings) textCutter(inputs []input) func(context.Context, input, func(piece) error) error {
	var total int64
	for _, in := range inputs {
		total += in.size
	}
	return func(ctx context.Context, in input, add func(piece) error) error { return s.cut(ctx, in, total, add) }
}

func (s *settings) sharesOut(compressed input, total int64) bool {
	isLarge := minSharedSplits*int64(max(s.splitSize, defaultSplitSize)) < compressed.size && compressed.size <= maxSharedSize
	return isLarge && 2*compressed.size > total && !compressed.isObject()
}

// cut passes the pieces of one input to add. Total is the size of all the inputs.
func (s *settings) cut(ctx context.Context, in input, total int64, add func(piece) error) error {
	whole := piece{input: in, whole: true, to: in.size, line: 1}
	switch {
	case in.local:
		source := s.openLocal(ctx, in)
		defer source.Close()
		return whole.locate(ctx, s.carry(ctx, in, source, nil, add))
	case in.size == 0:
		return whole.locate(ctx, s.carry(ctx, in, strings.NewReader(""), nil, add)) // which its name may make an error
	case in.size <= int64(s.splitSizeOf(in)) && !s.inline:
		return add(whole)
	}
	return whole.locate(ctx, in.open(ctx, func(file opened) error {
		if s.inline {
			return s.carry(ctx, in, file.section(0, in.size), in.sequel(file), add)
		}
		top, plain, err := s.isPlain(in.name, io.NewSectionReader(file, 0, in.size))
		switch {
		case err != nil:
			return err
		case top.compression() != "" && s.sharesOut(in, total):
			return s.carry(ctx, in, metered{ctx, file.section(0, in.size)}, in.sequel(file), add)
		case !plain:
			return add(whole)
		}
		return s.ranges(ctx, in, file, total <= maxSearched && !in.isObject(), add)
	}))
}

// carry makes pieces that hold their text.
func (s *settings) carry(ctx context.Context, in input, source io.Reader, sequel *io.SectionReader, add func(piece) error) error {
	in.local = true
	return s.decode(in.name, source, func(text io.Reader) error {
		scan := newScanner(cancellable{ctx, text}, s.dialect())
		scan.sequel = sequel
		table, err := s.begin(scan, in.name)
		if err != nil {
			return err
		}
		return scan.blocks(s.splitSize, func(block []byte) error {
			return add(piece{input: in, table: table, to: int64(len(block)), data: string(block), line: 1 + scan.lines})
		})
	})
}
