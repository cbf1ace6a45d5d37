package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const stdinName = "standard input"

// An input is a file, as it was when it was listed.
type input struct {
	name  string // as the user would write it
	path  string // absolute; empty for standard input
	size  int64
	local bool // it can be read only here, or only once
}

// list finds all the files before any is read, so that a wrong path costs nothing.
func list(ctx context.Context, paths []string) ([]input, error) {
	if len(paths) == 0 {
		return nil, errors.New(`files: there are no paths to read: name a file, a folder, a pattern, or "-" for standard input`)
	}
	var l lister
	for _, path := range paths {
		if path == "-" {
			l.inputs = append(l.inputs, input{name: stdinName, local: true})
			continue
		}
		names, err := expand(path)
		if err != nil {
			return nil, located(path, 0, err)
		}
		l.seen = map[string]bool{}
		for _, name := range names {
			if err := l.add(ctx, name, "", name == path); err != nil {
				return nil, err
			}
		}
	}
	return l.inputs, nil
}

// expand treats path as a pattern only if no file has that very name.
func expand(path string) ([]string, error) {
	if path == "" {
		return nil, errors.New("the path is empty")
	}
	if _, err := os.Lstat(path); err == nil || !strings.ContainsAny(path, "*?[{") {
		return []string{path}, nil
	}
	names, err := doublestar.FilepathGlob(path, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow(), doublestar.WithNoHidden())
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("nothing matches the pattern: %w", fs.ErrNotExist)
	}
	slices.Sort(names)
	return names, err
}

type lister struct {
	inputs []input
	seen   map[string]bool // real paths; it ends cycles of links, too
}

// add lists a file or a folder. Its real path is empty if it is not yet known.
// A pipe or device is read only if the user named it, since it may never end.
func (l *lister) add(ctx context.Context, name, resolved string, named bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	info, err := os.Stat(name)
	if err != nil {
		return located(name, 0, err)
	}
	path, err := absolute(name)
	if err != nil {
		return located(name, 0, err)
	}
	if resolved == "" {
		if resolved, err = filepath.EvalSymlinks(path); err != nil {
			resolved = path // as for /dev/stdin, which may lead to no name
		}
	}
	if l.seen[resolved] {
		return nil
	}
	l.seen[resolved] = true
	switch regular := info.Mode().IsRegular(); {
	case info.IsDir():
		return l.walk(ctx, name, resolved)
	case regular || named:
		local := !regular || info.Size() == 0 || isVirtual(path) || isVirtual(resolved)
		l.inputs = append(l.inputs, input{name, path, info.Size(), local})
	}
	return nil
}

func (l *lister) walk(ctx context.Context, folder, resolved string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return located(folder, 0, err)
	}
	for _, entry := range entries {
		if entry.IsDir() && isWorkFolder(entry.Name()) {
			continue
		}
		child := ""
		if entry.Type()&fs.ModeSymlink == 0 {
			child = join(resolved, entry.Name())
		}
		if err := l.add(ctx, join(folder, entry.Name()), child, false); err != nil {
			return err
		}
	}
	return nil
}

// isVirtual reports whether path may mean something else in another process.
func isVirtual(path string) bool {
	path = filepath.Clean(path)
	return strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/sys/") ||
		strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/")
}

// absolute and join do not clean paths as package filepath does: after a link,
// ".." does not cancel the name before it.
func absolute(path string) (string, error) {
	if runtime.GOOS == "windows" {
		return filepath.Abs(path)
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	folder, err := os.Getwd()
	return join(folder, path), err
}

func join(folder, name string) string {
	const slash = string(filepath.Separator)
	return strings.TrimSuffix(folder, slash) + slash + name
}
