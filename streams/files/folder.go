package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goeden/goeden/streams"
)

const (
	workSuffix = ".goeden-partial"
	partPrefix = "part-"
)

func isWorkFolder(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, workSuffix)
}

// A Folder is where a job's output goes, as one file for each partition. It
// appears complete or not at all. Until [Folder.Commit], the files lie under
// unique names in a hidden work folder beside it, which all writers must share.
//
// A Folder is plain data. It can be sent, or be made alike on every PE.
type Folder struct {
	_         [0]func()
	path      string
	overwrite bool
	problem   string // why path is unusable
}

// NewFolder names an output folder. It changes nothing on disk.
func NewFolder(path string) (f Folder) {
	if path == "" {
		return f
	}
	full, err := absolute(path)
	if err != nil {
		f.problem = located(path, 0, err).Error()
		return f
	}
	f.path = resolve(full)
	return f
}

// Overwriting returns the folder with leave to replace the output of an earlier
// job. A folder that holds anything else is never replaced.
func (f Folder) Overwriting() Folder {
	f.overwrite = true
	return f
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent, name := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
	if parent == "" || name == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(resolve(parent), name)
}

func (f Folder) work() string {
	return filepath.Join(filepath.Dir(f.path), "."+filepath.Base(f.path)+workSuffix)
}

func (f Folder) validate() error {
	switch {
	case f.problem != "":
		return errors.New(f.problem)
	case f.path == "":
		return errors.New("the output folder has no name")
	}
	return nil
}

// A Part is the receipt for one written partition, to be given to [Folder.Commit].
type Part struct {
	_              [0]func()
	name           string // in the finished folder
	path, host     string // where it was written
	records, bytes int64
}

// Check fails if the folder is taken, or cannot be made. Call it before a long
// job, so as not to learn that at the end.
func (f Folder) Check() error {
	if err := f.validate(); err != nil {
		return err
	}
	_, err := f.occupied()
	if err == nil {
		err = f.inWork(func() error { return nil })
		f.tidy()
	}
	if err != nil {
		return located(f.path, 0, err)
	}
	return nil
}

// Commit reads parts to their end, and then makes the folder appear with just
// those files. A second receipt for one partition is an error: of several
// attempts, pass on only one, as mapreduce.Durable and package elastic do.
//
// It calls [Folder.Check] before it reads anything. Whether it succeeds or
// fails it removes the work folder, with whatever dead writers left there.
func (f Folder) Commit(ctx context.Context, parts streams.Stream[Part]) error {
	if f.validate() == nil {
		defer f.sweep()
	}
	defer parts.Close()
	if err := f.Check(); err != nil {
		return err
	}
	chosen := map[string]Part{}
	err := streams.ForEach(ctx, parts, func(p Part) error {
		if first, again := chosen[p.name]; again {
			return located(f.path, 0, fmt.Errorf("%s was written twice, with %d and %d records: give each writer a partition of its own", p.name, first.records, p.records))
		}
		chosen[p.name] = p
		return nil
	})
	if err != nil {
		return err
	}
	if err := f.publish(chosen); err != nil {
		return located(f.path, 0, err)
	}
	return nil
}

// occupied reports whether there is a folder to replace, and fails if it may not be.
func (f Folder) occupied() (bool, error) {
	switch _, err := os.Lstat(f.path); {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case !f.overwrite:
		return false, fmt.Errorf("%w: remove it, or choose another output folder", fs.ErrExist)
	}
	entries, err := os.ReadDir(f.path)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !isPartName(entry.Name()) {
			return false, fmt.Errorf("%w, and is not replaced because it holds %s, which no job wrote", fs.ErrExist, entry.Name())
		}
	}
	return true, err
}

// inWork makes the work folder and calls create, again if a writer that was
// tidying up removed the folder in between.
func (f Folder) inWork(create func() error) (err error) {
	for range 100 {
		if err = os.MkdirAll(f.work(), 0o777); err == nil {
			err = create()
		}
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}

// tidy removes the work folder if it is empty.
func (f Folder) tidy() { _ = os.Remove(f.work()) }

// sweep is not checked: a leftover is hidden, and the next commit removes it.
func (f Folder) sweep() { _ = os.RemoveAll(f.work()) }
