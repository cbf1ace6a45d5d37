package files

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files/internal/columnar"
)

// smallFile is the size up to which one read of everything beats several.
const smallFile = 1 << 20

// Splits is for a columnar format, through [columnar.Settings]. That converts them to splits of the record's type.
func (*settings) Splits(format string, record reflect.Type, paths []string, options []Option) streams.Stream[Split[struct{}]] {
	return splitsFor[struct{}](record, inColumns, paths, append(slices.Clip(options), func(s *settings) error {
		s.columnar = format
		f, err := columnar.Find(format)
		if err == nil {
			_, err = f.Fields(record)
		}
		return err
	}))
}

// WriterSettings is likewise. It checks a writer's folder and options, and returns what they ask for.
func (*settings) WriterSettings(folder Folder, options []Option) (_ Compression, maxRecord int, _ error) {
	s, err := configure(inColumns, options)
	if err == nil {
		err = s.mustSuitWriting()
	}
	if err != nil {
		return "", 0, err
	}
	return folder.compression, s.maxRecord, folder.validate()
}

// isColumnar reports a part that is compressed within.
func isColumnar(name string) bool {
	_, err := columnar.Find(partExtension(path.Base(name)))
	return err == nil
}

// columnarFile describes an open file to its format.
func (f *format) columnarFile(name string, source io.ReaderAt, size int64, record reflect.Type) *columnar.File {
	file := &columnar.File{
		ReaderAt: source, Size: size, Record: record, MaxRecord: f.maxRecord,
		Folder: folderColumns(name).lookup, Parser: parserOf,
	}
	for _, c := range f.conditions {
		file.Filters = append(file.Filters, columnar.Filter{Index: c.index, Admits: c.admitsValues})
	}
	return file
}

// openRanges is the one way in which columnar formats reach a file.
func (in *input) openRanges(ctx context.Context, read func(io.ReaderAt) error) error {
	return in.open(ctx, func(file opened) error {
		if in.size > smallFile {
			return read(file)
		}
		data := make([]byte, in.size)
		if _, err := file.ReadAt(data, 0); err != nil {
			return err
		}
		return read(bytes.NewReader(data))
	})
}

// spool keeps a pipe's data in a temporary file, since its metadata comes last.
func (s *settings) spool(ctx context.Context, in input, read func(io.ReaderAt, int64) error) error {
	file, err := os.CreateTemp("", "goeden-input-")
	if err != nil {
		return err
	}
	if os.Remove(file.Name()) != nil { // Windows removes only a closed file
		defer os.Remove(file.Name())
	}
	defer file.Close()
	source := s.openLocal(ctx, in)
	defer source.Close()
	size, err := io.Copy(file, source)
	if err != nil {
		return err
	}
	return read(file, size)
}

// sectionCutter is [settings.textCutter] for a columnar format. It leaves a small file's
// metadata to the worker.
func (s *settings) sectionCutter(record reflect.Type) func(context.Context, input, func(piece) error) error {
	f, _ := columnar.Find(s.columnar) // as Splits has
	return func(ctx context.Context, in input, add func(piece) error) error {
		whole := piece{input: in, whole: true, to: in.size, line: 1, inRows: true}
		carry := in.local || s.inline
		if !carry && in.size <= int64(s.splitSizeOf(in)) {
			return add(whole)
		}
		unread := in.size
		cut := func(source io.ReaderAt, size int64) error {
			file := s.columnarFile(in.name, source, size, record)
			return f.Cut(file, carry, func(section columnar.Section) error {
				p := piece{input: in, to: section.Bytes, data: section.Data, line: 1 + section.FirstRow, inRows: true, plan: section.Plan}
				p.local = carry
				unread -= section.Bytes
				return add(p)
			})
		}
		if in.local {
			return whole.locate(ctx, s.spool(ctx, in, cut))
		}
		err := in.openRanges(ctx, func(source io.ReaderAt) error { return cut(source, in.size) })
		if !carry {
			progress(ctx, unread)
		}
		return whole.locate(ctx, err)
	}
}

// sections passes on the records of a piece of a columnar file.
func (r *reading) sections(ctx context.Context) error {
	p := r.piece
	f, err := columnar.Find(r.columnar)
	if err != nil {
		return p.locate(ctx, err)
	}
	read := func(source io.ReaderAt, size int64) error {
		file := r.columnarFile(p.name, source, size, r.target.Type())
		each := func(section columnar.Section) error {
			rows, err := f.Open(file, section.Plan)
			if err != nil {
				return err
			}
			defer rows.Close()
			r.line = section.FirstRow
			return r.batches(ctx, rows)
		}
		if p.whole {
			return f.Cut(file, false, each)
		}
		return each(columnar.Section{Plan: p.plan})
	}
	if p.local {
		return p.locate(ctx, read(strings.NewReader(p.data), int64(len(p.data))))
	}
	defer progress(ctx, p.bytes())
	return p.locate(ctx, p.openRanges(ctx, func(source io.ReaderAt) error { return read(source, p.size) }))
}

func (r *reading) batches(ctx context.Context, rows columnar.Reader) error {
	r.makeBatch()
	r.resetBatch(r.batchLimit)
	for ctx.Err() == nil {
		n, bad, err := rows.Read(r.batch)
		if err != nil || n == 0 {
			return err
		}
		if err := r.passBatch(n, bad); err != nil {
			return lineError{r.line, err}
		}
	}
	return context.Cause(ctx)
}

func (r *reading) passBatch(n int, bad map[int]error) error {
	if r.useBatch != nil && len(bad) == 0 {
		return r.useBatch(r.batch, 0, n)
	}
	for i := range n {
		r.target.Set(r.batch.Index(i))
		if err := r.use(bad[i]); err != nil {
			return err
		}
		r.line++
	}
	return r.flush()
}
