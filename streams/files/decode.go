package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	headSize  = 512 // enough to see any signature
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
	utf8BOM   = "\xef\xbb\xbf"
)

// refused are the formats that would otherwise be misread as text.
var refused = []struct {
	at          int
	magic, what string
}{
	{0, "\xfd7zXZ\x00", "xz data: pipe it through xzcat"},
	{4, "1AY&SY", "bzip2 data: pipe it through bzcat"},
	{4, "\x17\x72\x45\x38\x50\x90", "bzip2 data: pipe it through bzcat"},
	{0, "\x04\x22\x4d\x18", "LZ4 data: pipe it through lz4cat"},
	{0, "\x1f\x9d", "the output of compress: pipe it through zcat"},
	{0, "PK\x03\x04", "a zip archive or a spreadsheet: unpack it, or save it as CSV"},
	{0, "PK\x05\x06", "an empty zip archive"},
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive: unpack it"},
	{257, "ustar\x00", "a tar archive: unpack it"},
	{257, "ustar  \x00", "a tar archive: unpack it"},
	{0, "\xff\xfe\x00\x00", "UTF-32 text: convert it with iconv -f UTF-32 -t UTF-8"},
	{0, "\x00\x00\xfe\xff", "UTF-32 text: convert it with iconv -f UTF-32 -t UTF-8"},
	{0, gzipMagic, "compressed twice: unpack it once"},
	{0, zstdMagic, "compressed twice: unpack it once"},
}

// A head is the first bytes of a file.
type head string

func peek(r *bufio.Reader) (head, error) {
	bytes, err := r.Peek(headSize)
	if err == io.EOF {
		err = nil
	}
	return head(bytes), err
}

func (h head) has(at int, magic string) bool {
	return len(h) >= at && strings.HasPrefix(string(h[at:]), magic)
}

func (h head) isGzip() bool  { return h.has(0, gzipMagic) }
func (h head) isUTF16() bool { return h.has(0, "\xff\xfe") || h.has(0, "\xfe\xff") }

// isZstd accepts a skippable frame too, with which pzstd begins.
func (h head) isZstd() bool {
	return h.has(0, zstdMagic) || h.has(1, "\x2a\x4d\x18") && h[0]>>4 == 5
}

// isPlain reports whether the file can be read from the middle.
func (h head) isPlain() bool { return !h.isUTF16() && !h.isZstd() && h.refusal() == nil }

func (h head) refusal() error {
	for _, format := range refused {
		if h.has(format.at, format.magic) {
			return errors.New("it is " + format.what)
		}
	}
	return nil
}

// isStump reports a compressed file that was cut off within its signature.
func (h head) isStump(name string) bool {
	cut := func(suffix, magic string) bool {
		return strings.HasSuffix(name, suffix) && len(h) < len(magic) && strings.HasPrefix(magic, string(h))
	}
	return cut(".gz", gzipMagic) || cut(".zst", zstdMagic)
}

// decode passes read the text of a whole file: decompressed, and in UTF-8 with
// no byte-order mark.
func decode(name string, file io.Reader, read func(io.Reader) error) error {
	r := bufio.NewReader(&explained{Reader: file})
	h, err := peek(r)
	switch {
	case err != nil:
		return err
	case h.isStump(name):
		return explain("compressed", io.ErrUnexpectedEOF)
	case h.isGzip():
		text, err := gzip.NewReader(r)
		if err != nil {
			return explain("gzip", err)
		}
		r = bufio.NewReader(&explained{Reader: text, format: "gzip"})
	case h.isZstd():
		text, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return explain("zstd", err)
		}
		defer text.Close()
		r = bufio.NewReader(&explained{Reader: text, format: "zstd"})
	}
	if h, err = peek(r); err != nil {
		return err
	}
	switch err := h.refusal(); {
	case err != nil:
		return err
	case h.isUTF16():
		return read(transform.NewReader(&paired{Reader: r}, unicode.BOMOverride(transform.Nop)))
	case h.has(0, utf8BOM):
		return read(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	}
	return read(r)
}

// explained names the format in a decompressor's errors. It also makes the end
// final, which a terminal's is not, so that peeking at it does not use it up.
type explained struct {
	io.Reader
	format string
	err    error
}

func (r *explained) Read(p []byte) (n int, _ error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(p)
		if r.err != nil && !errors.Is(r.err, io.EOF) && r.format != "" {
			r.err = explain(r.format, r.err)
		}
	}
	return n, r.err
}

func explain(format string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("the %s data is truncated: %w", format, io.ErrUnexpectedEOF)
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) {
		return fmt.Errorf("the zstd data is damaged, or needs a window above 512 MiB (then pipe it through zstd -dc --long=31): %w", err)
	}
	return fmt.Errorf("the %s data cannot be read: %w", format, err)
}

// paired refuses an odd number of bytes, which the UTF-16 decoder would let pass.
type paired struct {
	io.Reader
	odd bool
}

func (r *paired) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.odd = r.odd != (n%2 == 1); r.odd && errors.Is(err, io.EOF) {
		err = explain("UTF-16", err)
	}
	return n, err
}
