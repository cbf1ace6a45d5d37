package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A program is a binary, or source that "go build" takes.
type program struct {
	path   string
	source bool
}

// locate decides what a name on the command line means.
func locate(name string) (program, error) {
	bare := !strings.ContainsAny(name, "/"+string(filepath.Separator))
	explicit := filepath.IsAbs(name) || strings.HasPrefix(name, ".")
	goFile := strings.HasSuffix(name, ".go")
	if path, err := exec.LookPath(name); err == nil && !goFile {
		return program{path: path}, nil
	}
	info, err := os.Stat(name)
	switch {
	case err == nil && (info.IsDir() || goFile):
		if !explicit { // "go build" would take it for an import path
			name = "." + string(filepath.Separator) + name
		}
		return program{path: name, source: true}, nil
	case err == nil && bare:
		return program{}, fmt.Errorf("%s is not on PATH: for the file in this folder, write ./%[1]s", name)
	case err == nil:
		return program{}, fmt.Errorf("%s is not executable", name)
	case !errors.Is(err, fs.ErrNotExist):
		return program{}, err
	case explicit || goFile:
		return program{}, fmt.Errorf("%s does not exist", name)
	case bare:
		return program{}, fmt.Errorf("%s is neither a program on PATH nor a folder here", name)
	}
	return program{path: name, source: true}, nil // an import path
}

// build compiles a main package, and returns the binary's path.
func (s *scratch) build(source string) (string, error) {
	bin := filepath.Join(s.dir, "bin")
	cmd := exec.Command("go", "build", "-o", bin+string(filepath.Separator), source)
	cmd.Env = append(os.Environ(), "GOTMPDIR="+s.dir) // an interrupted build leaves its files behind
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	status, err := s.run(cmd)
	switch {
	case s.caught != 0:
		return "", s.caught
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("building %s needs Go: %w", source, err)
	case err != nil:
		return "", err
	case status != 0:
		return "", fmt.Errorf("cannot build %s as a program", source)
	}
	built, err := os.ReadDir(bin)
	if err != nil || len(built) != 1 {
		return "", fmt.Errorf("%s holds %d main packages: name exactly one", source, len(built))
	}
	return filepath.Join(bin, built[0].Name()), nil
}

// attached returns a command that has this process's input and output.
func attached(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}
