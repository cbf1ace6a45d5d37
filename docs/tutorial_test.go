//go:build full

package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestTutorial follows the tutorial as its reader would, outside the repository.
func TestTutorial(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the tutorial needs a POSIX shell")
	}
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	dir, commands := t.TempDir(), 0
	for _, b := range readPage(t, tutorial).blocks {
		if b.file != "" {
			save(t, filepath.Join(dir, b.file), b.text)
		}
		if b.language != "console" {
			continue
		}
		for _, step := range strings.Split("\n"+strings.TrimSpace(b.text), "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			shell := exec.CommandContext(t.Context(), "sh", "-c", command)
			shell.Dir, shell.Stderr = dir, t.Output()
			shell.Env = append(shell.Environ(), "GOEDEN="+root, "GOWORK=")
			got, err := shell.Output()
			if err != nil {
				t.Fatalf("%s: %v", command, err)
			}
			if diff := cmp.Diff(want, strings.TrimSpace(string(got))); diff != "" {
				t.Errorf("%s (-shown +printed):\n%s", command, diff)
			}
			commands++
		}
	}
	if commands == 0 {
		t.Error("the tutorial has no commands")
	}
}

func save(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
