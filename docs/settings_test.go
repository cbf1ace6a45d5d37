package docs_test

import (
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// matches returns, in order and once each, what the pattern's first group matches.
func matches(pattern, text string) []string {
	found := map[string]bool{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found[match[1]] = true
	}
	return slices.Sorted(maps.Keys(found))
}

// source returns the Go code below some folders, without its tests.
func source(t *testing.T, folders ...string) string {
	var all strings.Builder
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				all.WriteString(read(t, path))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return all.String()
}

func TestSettingsListsEveryVariable(t *testing.T) {
	inSource := matches(`"(EDEN_[A-Z_]+)["=]`, source(t, "../eden", "../internal", "../rts", "../skeletons", "../streams"))
	if diff := cmp.Diff(inSource, matches("`(EDEN_[A-Z_]+)", read(t, "settings.md"))); diff != "" {
		t.Errorf("(-source +page):\n%s", diff)
	}
}

func TestSettingsListsEveryFlag(t *testing.T) {
	inSource := matches(`(?:flags\.[A-Z]\w+|variableFlag)\((?:[&\w.]+, )?"([a-z-]+)", `, source(t, "../rts/cmd"))
	if diff := cmp.Diff(inSource, matches("`--?([a-z][a-z-]*)", read(t, "settings.md"))); diff != "" {
		t.Errorf("(-source +page):\n%s", diff)
	}
}
