package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// blockSize is how much text shares one allocation. It fits a core's cache.
const blockSize = 64 << 10

// A piece is whole records of one file. It is the file, a range of it, or data.
type piece struct {
	input
	whole    bool   // it is still to be decoded, and its first lines to be read
	from, to int64  // otherwise
	data     string // if the input is local
	line     int    // the first one's number, or 0 if nobody has counted
	columns  []string
}

func (p *piece) bytes() int64 { return p.to - p.from }

// read passes the piece to use in blocks, each with its distance in lines from
// the start of the piece. It learns the columns of a whole file on the way.
func (p *piece) read(ctx context.Context, f *format, use func(block string, line int) error) error {
	scan := func(text io.Reader) (err error) {
		s := newScanner(cancellable{ctx, text}, f)
		if p.whole {
			if p.columns, err = f.begin(s); err != nil {
				return err
			}
		}
		return s.blocks(blockSize, func(block []byte) error { return use(string(block), s.lines) })
	}
	if p.local {
		return p.locate(ctx, scan(strings.NewReader(p.data)))
	}
	return p.locate(ctx, p.open(func(file *os.File) error {
		text := metered{ctx, io.NewSectionReader(file, p.from, p.bytes())}
		if p.whole {
			return decode(p.name, text, scan)
		}
		return scan(text)
	}))
}

// open passes the file to read, and checks before and after that it is the one
// that was listed. A change explains any other failure.
func (in *input) open(read func(*os.File) error) error {
	file, err := os.Open(in.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := in.check(file); err != nil {
		return err
	}
	err = read(file)
	if changed := in.check(file); changed != nil && !errors.Is(err, errStopped) {
		return changed
	}
	return err
}

func (in *input) check(file *os.File) error {
	info, err := file.Stat()
	if err == nil && info.Size() != in.size {
		return fmt.Errorf("it has %d bytes, but had %d when it was listed: a file that changes, or that differs between hosts, must be read inline (files.Inline)", info.Size(), in.size)
	}
	return err
}

// locate adds the file, the line and the host to an error.
func (p *piece) locate(ctx context.Context, err error) error {
	if err == nil || errors.Is(err, errStopped) {
		return err
	}
	if cause := context.Cause(ctx); cause != nil && (errors.Is(err, cause) || errors.Is(err, ctx.Err())) {
		return cause
	}
	if e, ok := errors.AsType[lineError](err); ok {
		if first := p.firstLine(ctx); first > 0 {
			return located(p.name, first+e.line, e.err)
		}
	}
	return located(p.name, 0, err)
}

// firstLine counts the lines before a range, which only an error needs. It
// returns 0 if it cannot.
func (p *piece) firstLine(ctx context.Context) int {
	if p.line > 0 {
		return p.line
	}
	var lines lineCounter
	if p.open(func(file *os.File) error {
		_, err := io.Copy(&lines, cancellable{ctx, io.NewSectionReader(file, 0, p.from)})
		return err
	}) != nil {
		return 0
	}
	return int(lines) + 1
}

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, lf))
	return len(text), nil
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (r cancellable) Read(p []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	return r.Reader.Read(p)
}
