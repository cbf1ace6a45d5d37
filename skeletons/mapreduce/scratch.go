package mapreduce

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"os"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/trans"
)

// A scratch is a file of frames, made when it is first written. A frame is a
// length of 4 bytes, and that much msgpack. It has one writer at a time.
type scratch struct {
	ctx   context.Context
	close context.CancelFunc
	file  *os.File
	size  int64
}

// A section is consecutive frames.
type section struct{ from, to int64 }

func newScratch(ctx context.Context) *scratch {
	ctx, cancel := context.WithCancel(ctx)
	return &scratch{ctx: ctx, close: cancel}
}

func (s *scratch) explain(err error) error {
	if err == nil || s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return fmt.Errorf("cannot keep the job's data on disk, under %s (set TMPDIR to change that): %w", os.TempDir(), err)
}

func writeFrame[T any](s *scratch, value T) (section, error) {
	from := s.size
	data, err := trans.Marshal(value)
	if err == nil && s.file == nil {
		s.file, err = eden.Scratch(s.ctx)
	}
	if err == nil {
		var n int
		n, err = s.file.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(data))), data...))
		s.size += int64(n)
	}
	return section{from, s.size}, s.explain(err)
}

// readFrame takes the first frame off a section.
func readFrame[T any](s *scratch, at *section) (value T, err error) {
	data := make([]byte, 4)
	if _, err = s.file.ReadAt(data, at.from); err == nil {
		data = make([]byte, binary.LittleEndian.Uint32(data))
		_, err = s.file.ReadAt(data, at.from+4)
	}
	if at.from += int64(4 + len(data)); err == nil {
		value, err = trans.Unmarshal[T](data)
	}
	return value, s.explain(err)
}

// writeSection writes the items as frames of about frameBytes each.
func writeSection[T any](s *scratch, items iter.Seq[T], frameBytes int) (section, error) {
	from := s.size
	for batch := range bySize(items, frameBytes) {
		if _, err := writeFrame(s, batch); err != nil {
			return section{}, err
		}
	}
	return section{from, s.size}, nil
}

// bySize cuts the items into batches of about so many bytes. Each is good until the next.
//
//go:noinline
func bySize[T any](items iter.Seq[T], limit int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		size, _ := trans.Sizer[T]()
		var batch []T
		bytes := 0
		for item := range items {
			batch = append(batch, item)
			if bytes += max(1, size(&batch[len(batch)-1])); bytes >= limit {
				if !yield(batch) {
					return
				}
				batch, bytes = batch[:0], 0
			}
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}
