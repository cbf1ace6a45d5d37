// Package docs_test checks the README and the manual against the code.
//
// A fenced block is checked by what follows its opening fence:
//
//	go           a fragment, which is type-checked with testdata/PAGE.txt
//	go PATH      an excerpt from that file of the repository, or in the tutorial a file to save
//	console      in the tutorial, commands after "$ ", and what they print
package docs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const tutorial = "tutorial.md"

// A page is a Markdown file.
type page struct {
	path   string
	prose  []string // by line, and empty inside a block
	blocks []block
}

type block struct {
	language, file, text string
	line                 int // of the text's start
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	p := page{path: path}
	var open *block
	for line := range strings.Lines(read(t, path)) {
		info, fence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case fence && open == nil:
			open = &block{line: len(p.prose) + 2}
			open.language, open.file, _ = strings.Cut(info, " ")
		case fence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += line
		default:
			p.prose = append(p.prose, strings.TrimSpace(line))
			continue
		}
		p.prose = append(p.prose, "")
	}
	if open != nil {
		t.Fatalf("%s:%d: the block is not closed", path, open.line)
	}
	return p
}

func readPages(t *testing.T) []page {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("there are no pages: %v", err)
	}
	pages := []page{readPage(t, "../README.md")}
	for _, path := range paths {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
