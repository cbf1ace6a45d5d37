package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// file returns the path of an input, which write makes if it is not yet there.
func (b *bench) file(name string, write func(*bufio.Writer) error) string {
	path := filepath.Join(b.data, name)
	if _, err := os.Stat(path); err != nil && b.err == nil {
		b.err = create(path, write)
	}
	return path
}

func create(path string, write func(*bufio.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	w := bufio.NewWriterSize(file, 1<<20)
	if err := errors.Join(write(w), w.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// corpus is the Go installation's source files, joined in bytewise order of their paths.
func (b *bench) corpus() string {
	root := filepath.Join(b.command("go", "env", "GOROOT"), "src")
	if b.quick {
		root = filepath.Join(root, "sort")
	}
	return b.file("corpus-"+strings.Fields(b.command("go", "env", "GOVERSION") + " unknown")[0]+".txt", func(w *bufio.Writer) error {
		var paths []string
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".go") {
				paths = append(paths, path)
			}
			return err
		})
		slices.Sort(paths)
		for i := 0; i < len(paths) && err == nil; i++ {
			err = copyFile(w, paths[i])
		}
		return err
	})
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// A vocabulary is a text whose counts are known without counting: each number
// below words occurs once, in a scattered order, as its remainder by distinct.
// A word takes ten bytes, with the space after it.
type vocabulary struct{ words, distinct int }

// stride is a prime above any number of words, so its multiples visit every remainder.
const stride = 2_654_435_761

func (v vocabulary) file(b *bench) string {
	return b.file(fmt.Sprintf("words-%d-%d.txt", v.words, v.distinct), func(w *bufio.Writer) error {
		for i := range v.words {
			_, _ = w.Write(append(appendWord(w.AvailableBuffer(), int(uint64(i)*stride%uint64(v.words))%v.distinct), "         \n"[i%10]))
		}
		return nil // a Writer keeps its error for Flush
	})
}

func appendWord(text []byte, number int) []byte {
	var word [9]byte
	for i := range word {
		word[len(word)-1-i], number = byte('a'+number%10), number/10
	}
	return append(text, word[:]...)
}

// top is what word count prints for the first n words. Low numbers are the commonest.
func (v vocabulary) top(n int) answer {
	var r recorder
	w := bufio.NewWriter(&r)
	for number := range n {
		_, _ = w.Write(fmt.Appendf(appendWord(w.AvailableBuffer(), number), "\t%d\n", (v.words-number+v.distinct-1)/v.distinct))
	}
	w.Flush()
	return r.answer()
}
