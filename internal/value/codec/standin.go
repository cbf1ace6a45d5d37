package codec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"reflect"
	"slices"
	"strconv"
)

// sentinels arrive as the identical value, so that == works on them too.
// There may be up to 64, one for each bit of standIn.aliases.
var sentinels = []error{
	io.EOF, io.ErrUnexpectedEOF, io.ErrClosedPipe, io.ErrNoProgress, io.ErrShortBuffer, io.ErrShortWrite,
	context.Canceled, context.DeadlineExceeded,
	fs.ErrInvalid, fs.ErrPermission, fs.ErrExist, fs.ErrNotExist, fs.ErrClosed, fs.SkipDir, fs.SkipAll,
	os.ErrDeadlineExceeded, os.ErrNoDeadline, os.ErrProcessDone, net.ErrClosed,
	errors.ErrUnsupported, strconv.ErrRange, strconv.ErrSyntax,
}

// A standIn is what arrives for an error that cannot travel as itself.
type standIn struct {
	typ      string // the original's wireName
	text     string
	aliases  uint64 // the sentinels that the original's Is method accepted
	identity uint64 // see identityOf
}

func (s *standIn) Error() string { return s.text }

// Is stands for ==. An address in the heap means nothing on another PE, so two such
// errors match by type and text alone.
func (s *standIn) Is(target error) bool {
	if i := slices.Index(sentinels, target); i >= 0 {
		return s.aliases>>i&1 == 1
	}
	if other, ok := target.(describer); ok {
		o := other.described()
		return s.typ == o.typ && s.text == o.text && mayBeSame(s.identity, o.identity)
	}
	return target != nil && s.text == textOf(target) && s.typ == wireName(reflect.TypeOf(target)) && mayBeSame(s.identity, identityOf(target))
}

type describer interface{ described() *standIn }

func (s *standIn) described() *standIn { return s }

// A wrapper stands in for an error with the method Unwrap() error.
type wrapper struct {
	standIn
	cause error
}

func (w *wrapper) Unwrap() error { return w.cause }

// A joiner stands in for an error with the method Unwrap() []error.
type joiner struct {
	standIn
	causes []error
}

func (j *joiner) Unwrap() []error { return j.causes }

// The functions below call an error's own methods, and outlive their panics.
// A nil pointer inside a non-nil error is the usual cause.

func describe(err error) (s standIn) {
	if d, ok := err.(describer); ok {
		return *d.described()
	}
	s = standIn{typ: wireName(reflect.TypeOf(err)), text: textOf(err), identity: identityOf(err)}
	if e, ok := err.(interface{ Is(error) bool }); ok {
		s.identity = anyIdentity // the method may accept others of its type
		defer func() { _ = recover() }()
		for i, sentinel := range sentinels {
			if e.Is(sentinel) {
				s.aliases |= 1 << i
			}
		}
	}
	return s
}

func textOf(err error) (text string) {
	defer func() {
		if r := recover(); r != nil {
			text = fmt.Sprintf("(the Error method of %T panicked: %v)", err, r)
		}
	}()
	return err.Error()
}

func causesOf(err error) (causes []error, joined bool) {
	defer func() { _ = recover() }()
	switch e := err.(type) { //nolint:errorlint // this is the unwrapping itself
	case interface{ Unwrap() error }:
		if cause := e.Unwrap(); cause != nil {
			return []error{cause}, false
		}
	case interface{ Unwrap() []error }:
		return e.Unwrap(), true
	}
	return nil, false
}
