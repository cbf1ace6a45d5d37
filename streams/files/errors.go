package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// errStopped unwinds a producer whose reader has had enough.
var errStopped = errors.New("the reader has stopped")

func unlessStopped(err error) error {
	if errors.Is(err, errStopped) {
		return nil
	}
	return err
}

// A lineError is a failure at a line, counted from 0 where its piece begins.
type lineError struct {
	line int
	err  error
}

func (e lineError) Error() string { return e.err.Error() }
func (e lineError) Unwrap() error { return e.err }

var host = sync.OnceValue(func() string {
	name, err := os.Hostname()
	if err != nil {
		return "unknown"
	}
	return name
})

// located says where err happened. The line is 0 if there is none.
func located(name string, line int, err error) error {
	if e, ok := err.(*fs.PathError); ok && e.Path == name { //nolint:errorlint // only the outermost repeats the name
		err = e.Err
	}
	if line > 0 {
		return fmt.Errorf("%s, line %d (host %s): %w", name, line, host(), err)
	}
	return fmt.Errorf("%s (host %s): %w", name, host(), err)
}
