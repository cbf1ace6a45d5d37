package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// publish gathers the parts in a new folder, and gives that the final name.
func (f Folder) publish(parts map[string]Part) error {
	staged := filepath.Join(f.work(), rand.Text())
	if err := f.inWork(func() error { return os.Mkdir(staged, 0o777) }); err != nil {
		return err
	}
	for name, p := range parts {
		err := os.Rename(filepath.Join(f.work(), filepath.Base(p.path)), filepath.Join(staged, name))
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("host %s wrote %s as %s, which is not in %s here: all PEs must share the folder, and no other job may write it", p.host, name, p.path, f.work())
		}
		if err != nil {
			return err
		}
	}
	if err := syncFolder(staged); err != nil {
		return err
	}
	// Out of the work folder first: another job's sweep could empty it there.
	ready := strings.TrimSuffix(f.work(), workSuffix) + "." + filepath.Base(staged) + workSuffix
	if err := os.Rename(staged, ready); err != nil {
		return err
	}
	defer os.RemoveAll(ready)
	if err := verify(ready, parts); err != nil {
		return err
	}
	return f.replaceWith(ready)
}

func verify(folder string, parts map[string]Part) error {
	for name, p := range parts {
		info, err := os.Stat(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		if info.Size() != p.bytes {
			return fmt.Errorf("host %s wrote %d bytes of %s, but it has %d here", p.host, p.bytes, name, info.Size())
		}
	}
	return nil
}

func (f Folder) replaceWith(ready string) error {
	occupied, err := f.occupied()
	if err != nil {
		return err
	}
	old := strings.TrimSuffix(ready, workSuffix) + ".old" + workSuffix
	if occupied {
		if err := os.Rename(f.path, old); err != nil {
			return err
		}
	}
	if err := os.Rename(ready, f.path); err != nil {
		if occupied {
			err = errors.Join(err, os.Rename(old, f.path))
		}
		return err
	}
	defer os.RemoveAll(old)
	return syncFolder(filepath.Dir(f.path))
}

func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return syncFile(folder)
}
