package codec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"
)

type failure struct {
	Err    error
	Detail any
}

func (f *failure) Error() string { return fmt.Sprint("failure: ", f.Err) }
func (f *failure) Unwrap() error { return f.Err }

func init() { Register(reflect.TypeFor[*failure]()) }

type textError string

func (e textError) Error() string { return string(e) }

type timeout struct{ retry func() }

func (timeout) Error() string        { return "timeout" }
func (timeout) Is(target error) bool { return target == context.DeadlineExceeded }

type circle struct{ fanOut int }

func (*circle) Error() string     { return "circle" }
func (c *circle) Unwrap() []error { return []error{c, c, c}[:c.fanOut] }

func forwarded(t *testing.T, err error) error {
	t.Helper()
	for range 3 {
		err = travel(t, err)[0]
	}
	return err
}

// tree prints the text and the Unwrap structure of err.
func tree(err error) string {
	causes, joined := causesOf(err)
	s := fmt.Sprintf("(%q %v", err, joined)
	for _, cause := range causes {
		s += tree(cause)
	}
	return s + ")"
}

func TestStandInsKeepTextTreeAndSentinels(t *testing.T) {
	mine, typed := errors.New("mine"), textError("typed")
	sent := fmt.Errorf("top: %w", errors.Join(mine, &failure{Err: fmt.Errorf("%w and %w", typed, io.EOF)}, timeout{retry: func() {}}))
	got := forwarded(t, sent)
	if tree(got) != tree(sent) {
		t.Errorf("sent %s\n got %s", tree(sent), tree(got))
	}
	for _, target := range []error{mine, typed, io.EOF, context.DeadlineExceeded, forwarded(t, mine)} {
		if !errors.Is(got, target) {
			t.Errorf("it is not %v", target)
		}
	}
	for _, target := range []error{errors.New("typed"), textError("mine"), errors.New("other"), context.Canceled, (*failure)(nil)} {
		if errors.Is(got, target) {
			t.Errorf("it is %T", target)
		}
	}
	if _, ok := errors.AsType[*failure](got); !ok {
		t.Error("the registered error inside did not arrive as itself")
	}
	if errors.Is(forwarded(t, errors.New("EOF")), io.EOF) {
		t.Error("an error that only reads like io.EOF passes for it")
	}
}

// These errors say the same, whatever they hold.
type (
	denial struct {
		code  int
		about *refusalError
		cause error
	}
	refusalError struct{ code int }
	status       struct{ code, request int }
	knownStatus  struct{ code int }
)

func (denial) Error() string        { return "denied" }
func (*refusalError) Error() string { return "denied" }
func (*status) Error() string       { return "denied" }
func (*knownStatus) Error() string  { return "denied" }

func (s *status) Is(target error) bool {
	other, ok := target.(*status)
	return ok && other.code == s.code
}

func (s *knownStatus) Is(target error) bool {
	other, ok := target.(*knownStatus)
	return ok && other.code == s.code
}

func init() { Register(reflect.TypeFor[*knownStatus]()) }

var (
	errNoUser, errNoOrder          = errors.New("not found"), errors.New("not found")
	errExpired, errForged          = &refusalError{1}, &refusalError{1}
	errGone, errGoneToo            = &status{code: 410}, &status{code: 410}
	errBusy, errBusyToo, errLocked = &knownStatus{503}, &knownStatus{503}, &knownStatus{423}
	errEarly, errLate              = &failure{Err: io.EOF, Detail: 1}, &failure{Err: io.EOF, Detail: 2}
	errUnsendable                  = &failure{Err: io.EOF, Detail: func() {}}
	errBuiltAtRunTime              = fmt.Errorf("looking up: %w", errNoUser)
)

func TestErrorsWithEqualTextMatchAsTheyDidBeforeTravelling(t *testing.T) {
	all := []error{
		errNoUser, errNoOrder, errors.New("not found"), errBuiltAtRunTime,
		errExpired, errForged,
		errGone, errGoneToo, &status{410, 7},
		errBusy, errBusyToo, errLocked,
		errEarly, errLate, errUnsendable,
		denial{code: 1}, denial{code: 1}, denial{code: 2},
	}
	for i, sent := range all {
		got := forwarded(t, fmt.Errorf("logging in: %w", sent))
		for j, target := range all {
			if want := errors.Is(sent, target); errors.Is(got, target) != want {
				t.Errorf("error %d, %#v, should match error %d, %#v: %v", i, sent, j, target, want)
			}
		}
	}
	got := forwarded(t, errNoUser)
	if !errors.Is(got, forwarded(t, errNoUser)) || errors.Is(got, forwarded(t, errNoOrder)) {
		t.Error("two sentinels that have both travelled do not match as they did")
	}
}

func TestAnErrorMadeOfWhatHasTravelledStillMatches(t *testing.T) {
	expired := travel(t, errExpired)[0]
	for _, c := range [][2]error{
		{expired, errExpired},
		{denial{about: expired}, denial{about: errExpired}},
		{denial{cause: forwarded(t, errNoUser)}, denial{cause: errNoUser}},
	} {
		if !errors.Is(forwarded(t, c[0]), c[1]) {
			t.Errorf("%#v is not %#v", c[0], c[1])
		}
	}
}

func TestASentinelOfARegisteredTypeKeepsItsFields(t *testing.T) {
	got, ok := errors.AsType[*failure](forwarded(t, errLate))
	if !ok || *got != *errLate {
		t.Errorf("got %#v", got)
	}
}

func TestOnlyAPackageLevelVariableIsStatic(t *testing.T) {
	readOnly := at[byte](target(reflect.ValueOf(timeType)))
	if !isStatic(&landmark) || isStatic(new(byte)) || isStatic(nil) || isStatic(readOnly) {
		t.Error("runtime.AddCleanup no longer tells them apart")
	}
}

func TestStandardErrors(t *testing.T) {
	for _, err := range append([]error{nil, syscall.ENOENT}, sentinels...) {
		if got := forwarded(t, err); got != err { //nolint:errorlint // identity is the point
			t.Errorf("%v is not identical on arrival", err)
		}
	}
	_, err := os.Open(filepath.Join(t.TempDir(), "missing"))
	got := forwarded(t, err)
	if _, ok := errors.AsType[*fs.PathError](got); !ok || !errors.Is(got, fs.ErrNotExist) {
		t.Errorf("got %#v", got)
	}
}

func TestARegisteredErrorFallsBackAlone(t *testing.T) {
	// Each link fails only after its cause is written, and after naming a type.
	sent := error(&failure{Err: io.EOF, Detail: 1})
	for range 100 {
		sent = &failure{Err: sent, Detail: []any{1.5, func() {}}}
	}
	sent = &failure{Err: sent, Detail: 2.5}
	got := forwarded(t, sent)
	outer, _ := errors.AsType[*failure](got)
	inner, _ := errors.AsType[*failure](errors.Unwrap(got))
	if tree(got) != tree(sent) || outer.Detail != 2.5 || inner.Detail != 1 {
		t.Errorf("got details %v and %v", outer.Detail, inner.Detail)
	}
}

func TestAnErrorAlwaysTravels(t *testing.T) {
	for _, sent := range []error{&circle{1}, &circle{3}, (*os.PathError)(nil), (*fragile)(nil)} {
		if got := travel(t, sent)[0]; textOf(got) != textOf(sent) {
			t.Errorf("sent %q, got %q", textOf(sent), textOf(got))
		}
	}
	self := &failure{Err: io.EOF}
	self.Detail = []error{self}
	if got := travel[error](t, self)[0]; got.Error() != self.Error() {
		t.Errorf("got %v", got)
	}
}

type fragile struct{ cause error }

func (e *fragile) Error() string { return e.cause.Error() }
func (e *fragile) Unwrap() error { return e.cause }
