package files

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/goeden/goeden/streams"
)

var isPartName = regexp.MustCompile(`^` + partPrefix + `\d{5,}\.(txt|csv|tsv|jsonl)$`).MatchString

// write makes one attempt at a partition. Begin returns what writes a record.
func write[T any](f Folder, partition int, extension string, records streams.Stream[T], begin func(*bufio.Writer) (func(T) error, error)) streams.Stream[Part] {
	return streams.Map(streams.Of(records), func(ctx context.Context, records streams.Stream[T]) (Part, error) {
		defer records.Close()
		if err := f.validate(); err != nil {
			return Part{}, err
		}
		if partition < 0 {
			return Part{}, located(f.path, 0, fmt.Errorf("there is no partition %d", partition))
		}
		a := newAttempt(f, fmt.Sprintf("%s%05d.%s", partPrefix, partition, extension))
		defer a.abandon()
		w := bufio.NewWriterSize(a, blockSize)
		put, err := begin(w)
		if err != nil {
			return Part{}, a.locate(err)
		}
		err = streams.ForEach(ctx, records, func(record T) error {
			a.records++
			if err := put(record); err != nil {
				return a.locate(fmt.Errorf("record %d: %w", a.records, err))
			}
			return nil
		})
		if err != nil {
			return Part{}, err
		}
		if err := a.finish(w); err != nil {
			return Part{}, a.locate(err)
		}
		err = context.Cause(ctx)
		a.kept = err == nil
		return a.Part, err
	})
}

// An attempt is a file in the work folder. It is made only once there is data for
// it, so a job that dies before it has results leaves nothing.
type attempt struct {
	Part
	folder Folder
	file   *os.File
	kept   bool
}

func newAttempt(f Folder, name string) *attempt {
	return &attempt{Part: Part{name: name, path: filepath.Join(f.work(), name+"."+rand.Text()), host: host()}, folder: f}
}

func (a *attempt) create() error {
	if a.file != nil {
		return nil
	}
	return a.folder.inWork(func() (err error) {
		a.file, err = os.OpenFile(a.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
}

func (a *attempt) Write(data []byte) (int, error) {
	if err := a.create(); err != nil {
		return 0, err
	}
	n, err := a.file.Write(data)
	a.bytes += int64(n)
	return n, err
}

// finish returns when all that was written to w is on disk.
func (a *attempt) finish(w *bufio.Writer) error {
	if err := a.create(); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return errors.Join(syncFile(a.file), a.file.Close())
}

// abandon removes a file that was not kept: the job may be over, with nobody left to sweep.
func (a *attempt) abandon() {
	if a.file != nil && !a.kept {
		a.file.Close()
		_ = os.Remove(a.path)
		a.folder.tidy()
	}
}

func (a *attempt) locate(err error) error {
	return located(filepath.Join(a.folder.path, a.name), 0, err)
}

// syncFile accepts a file system that has no such call.
func syncFile(file *os.File) error {
	err := file.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
