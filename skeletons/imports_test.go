package skeletons_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/goeden/goeden/"

// isBackDoor reports whether an import leads to the runtime or the network past package eden.
func isBackDoor(path string) bool {
	if own, ok := strings.CutPrefix(path, module); ok {
		parts := strings.Split(own, "/")
		return slices.Contains(parts, "internal") || !slices.Contains([]string{"eden", "streams", "trans", "skeletons"}, parts[0])
	}
	return path == "net" || strings.HasPrefix(path, "net/") || strings.HasSuffix(path, "/yamux")
}

// It parses the files, so that those for other systems count too.
func TestSkeletonsHaveNoBackDoor(t *testing.T) {
	var all []string
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			path := strings.Trim(spec.Path.Value, "\"`")
			if all = append(all, path); isBackDoor(path) {
				t.Errorf("%s imports %s: a skeleton uses only what package eden offers", name, path)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(all, module+"skeletons") {
		t.Error("the walk did not reach the packages below this one")
	}
}
