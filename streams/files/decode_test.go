package files_test

import (
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/goeden/goeden/streams/files"
)

func utf16(t *testing.T, order unicode.Endianness, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	return encoded
}

func TestEveryFormGivesTheRecordsOfTheCleanFile(t *testing.T) {
	const text = "name,note\r\nZoë,\"🙂\n\u0a0a\"\nend,\ufeff"
	little := utf16(t, unicode.LittleEndian, text)
	for name, form := range map[string]string{
		"UTF-8 with a mark":    "\ufeff" + text,
		"UTF-16LE":             little,
		"UTF-16BE":             utf16(t, unicode.BigEndian, text),
		"gzip":                 gzipped(text),
		"gzip with a mark":     gzipped("\ufeff" + text),
		"gzip members":         gzipped(text[:14]) + gzipped("") + gzipped(text[14:]),
		"zstd":                 zstandard(text),
		"zstd of UTF-16":       zstandard(little),
		"zstd frames":          zstandard(text[:14]) + zstandard(text[14:]),
		"zstd after a skipped": "\x50\x2a\x4d\x18\x01\x00\x00\x00?" + zstandard(text),
	} {
		t.Run(name, func(t *testing.T) {
			want := [][]string{{"Zoë", "🙂\n\u0a0a"}, {"end", "\ufeff"}}
			paths := file(t, "no-extension", form)
			everyCut(t, form, func(cut ...files.Option) {
				same(t, scanned(text), read(t, files.Lines(paths, cut...)))
				same(t, want, fields(read(t, files.CSV(paths, append(cut, files.Header("name"))...))))
			})
			same(t, scanned(text), read(t, files.Lines(piped(t, form))))
		})
	}
}

func TestInvalidUTF8PassesThrough(t *testing.T) {
	const text = "caf\xe9\n\xff\xfe\xc3"
	for _, form := range []string{text, "\ufeff" + text, gzipped("\ufeff" + text)} {
		paths := file(t, "in", form)
		everyCut(t, form, func(cut ...files.Option) {
			same(t, []string{"caf\xe9", "\xff\xfe\xc3"}, read(t, files.Lines(paths, cut...)))
		})
	}
}

func TestEmptyFilesHaveNoRecords(t *testing.T) {
	for _, form := range []string{"", "\ufeff", "\xff\xfe", gzipped(""), zstandard("")} {
		paths := file(t, "in", form)
		everyCut(t, form, func(cut ...files.Option) {
			same(t, 0, len(read(t, files.Lines(paths, cut...)))+len(read(t, files.CSV(paths, cut...))))
		})
	}
}

func TestNoPathsAreAnError(t *testing.T) {
	says(t, failure(t, files.Lines(nil)), "no paths")
	says(t, failure(t, files.CSV([]string{})), "no paths")
	says(t, failure(t, files.JSONLines[event](nil)), "no paths")
}

var packers = map[string]func(string) string{"in.gz": gzipped, "in.zst": zstandard}

func TestCompressedDataCutAtAnyByteIsAnError(t *testing.T) {
	for name, pack := range packers {
		first := pack(strings.Repeat("a line\n", 200))
		both := first + pack("another\n")
		for size := range len(both) {
			if size == len(first) {
				continue // which is a whole file
			}
			paths := file(t, name, both[:size])
			for _, cut := range [][]files.Option{nil, {files.SplitSize(1)}, {files.Inline()}} {
				if err := failure(t, files.Lines(paths, cut...)); err == nil {
					t.Errorf("%s is read with %d of its %d+%d bytes", name, size, len(first), len(both)-len(first))
				} else {
					says(t, err, paths[0], onHost(t), "truncated")
					is(t, err, io.ErrUnexpectedEOF)
				}
			}
		}
	}
}

func TestDamagedDataIsAnError(t *testing.T) {
	for name, pack := range packers {
		packed := pack("some text\nthat is stored much as it is\n")
		flipped := []byte(packed)
		flipped[len(flipped)-14] ^= 1
		for _, form := range []string{string(flipped), packed + "text after the end\n"} {
			says(t, failure(t, files.Lines(file(t, name, form))), name, "data cannot be read")
		}
	}
	odd := utf16(t, unicode.LittleEndian, "one\ntwo")
	says(t, failure(t, files.Lines(file(t, "in", odd[:len(odd)-1]))), "line 2", "UTF-16 data is truncated")
}

func TestOtherFormatsAreNamed(t *testing.T) {
	tar := strings.Repeat("\x00", 257) + "ustar\x0000"
	for form, reason := range map[string]string{
		"\xfd7zXZ\x00\x00\x04":                 "xzcat",
		"BZh91AY&SY\x01":                       "bzcat",
		"\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00": "--long=31",
		"PK\x03\x04\x14\x00":                   "zip archive",
		"\xff\xfe\x00\x00a\x00\x00\x00":        "UTF-32",
		tar:                                    "tar archive",
		gzipped(tar):                           "tar archive",
		gzipped(zstandard("text")):             "compressed twice",
	} {
		for _, size := range []int{1, 1000} {
			says(t, failure(t, files.Lines(file(t, "in", form), files.SplitSize(size))), reason)
		}
	}
}
