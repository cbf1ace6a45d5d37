package codec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A value of type error is one of:
//
//	nil
//	index                                            a standard sentinel
//	[type, value]                                    a registered type, as in any interface
//	[type, text, aliases, identity, joined, causes]  a stand-in
//
// A copy of a pointer is not equal to it. So a sentinel of a registered type is a stand-in,
// for errors.Is, whose one cause is the copy, for errors.As.

// Past these bounds an error keeps its text and loses its causes, because an
// Unwrap method may lead in a circle, and reporting a failure must not fail.
const (
	maxErrorDepth = 1000
	maxErrorTree  = 100_000
	maxErrorText  = 16 << 20
)

// errorWalk is the encoder's progress through one outermost error.
type errorWalk struct {
	depth, seen      int
	trial, postponed bool // see encoder.asItself
}

func encodeError(e *encoder, a address) error { return e.error(*at[error](a)) }

// error fails only if the batch is already at its size limit.
func (e *encoder) error(err error) error {
	w := &e.errs
	if err == nil || w.trial {
		w.postponed = w.postponed || err != nil
		e.code(msgpcode.Nil)
		return nil
	}
	if i := slices.Index(sentinels, err); i >= 0 {
		e.uint(uint64(i))
		return nil
	}
	if w.depth == 0 {
		w.seen = 0
	}
	w.seen++
	w.depth++
	defer func() { w.depth-- }()
	whole := w.depth < maxErrorDepth && w.seen < maxErrorTree && e.end-len(e.buf) > 4*maxErrorText
	if r := registered(reflect.TypeOf(err)); r != nil && whole && e.asRegistered(r, err) {
		return nil
	}
	return e.standIn(err, whole)
}

// asRegistered writes an error of a registered type, or writes nothing and returns false.
func (e *encoder) asRegistered(r *registration, err error) bool {
	if !isSentinel(err) {
		return e.asItself(r, reflect.ValueOf(err))
	}
	e.errs.depth++ // for the stand-in around it
	defer func() { e.errs.depth-- }()
	if e.errs.depth >= maxErrorDepth {
		return false
	}
	size, s := len(e.buf), describe(err)
	s.identity = identityOf(err) // the copy has any Is method
	if e.description(s, false, 1) == nil && e.asItself(r, reflect.ValueOf(err)) {
		return true
	}
	e.buf = e.buf[:size]
	return false
}

// asItself writes a registered error, or writes nothing and returns false. A
// trial that leaves out the nested errors comes first. Otherwise a chain of
// errors that each fail after writing their cause would take exponential time.
func (e *encoder) asItself(r *registration, v reflect.Value) bool {
	size, named, depth, refs := len(e.buf), len(e.named), e.depth, e.refs
	lists := len(e.lists)
	undo := func() {
		e.buf, e.named, e.depth, e.refs = e.buf[:size], e.named[:named], depth, refs
		e.forgetLists(lists)
	}

	e.errs.trial, e.errs.postponed = true, false
	err := e.dynamic(r, v)
	e.errs.trial = false
	if err == nil && e.errs.postponed {
		undo()
		err = e.dynamic(r, v)
	}
	if err != nil || e.fits(0, 0) != nil {
		undo()
		return false
	}
	return true
}

func (e *encoder) standIn(original error, whole bool) error {
	var causes []error
	var joined bool
	if whole {
		causes, joined = causesOf(original)
	}
	if err := e.description(describe(original), joined, len(causes)); err != nil {
		return err
	}
	for _, cause := range causes {
		if err := e.error(cause); err != nil {
			return err
		}
	}
	return nil
}

// description writes a stand-in up to its causes.
func (e *encoder) description(s standIn, joined bool, causes int) error {
	if keep := max(0, min(maxErrorText, (e.end-len(e.buf))/4)); len(s.text) > keep {
		s.text = s.text[:keep] + "…"
	}
	e.header(arrays, 6)
	if err := e.string(s.typ); err != nil {
		return err
	}
	if err := e.string(s.text); err != nil {
		return err
	}
	e.uint(s.aliases)
	e.uint(s.identity)
	e.bool(joined)
	e.header(arrays, causes)
	return nil
}

func decodeError(d *decoder, a address) error {
	switch {
	case d.skip(msgpcode.Nil):
		return nil
	case d.next(msgpcode.IsFixedNum):
		i, err := readInt[uint](d)
		if err != nil || i >= uint(len(sentinels)) {
			return errors.New("the number is not that of a standard error")
		}
		*at[error](a) = sentinels[i]
		return nil
	}
	d.errDepth++
	if d.errDepth > maxErrorDepth {
		return fmt.Errorf("errors are nested more than %d deep", maxErrorDepth)
	}
	defer func() { d.errDepth-- }()
	if d.skip(msgpcode.FixedArrayLow + 6) {
		return d.standIn(at[error](a))
	}
	return d.dynamic(a.value(errorType))
}

func (d *decoder) standIn(into *error) (err error) {
	var s standIn
	if s.typ, err = d.string(); err != nil {
		return err
	}
	if s.text, err = d.string(); err != nil {
		return err
	}
	if s.aliases, err = readInt[uint64](d); err != nil {
		return err
	}
	if s.identity, err = readInt[uint64](d); err != nil {
		return err
	}
	var joined bool
	if err := decodeBool(d, addressOf(&joined)); err != nil {
		return err
	}
	count, err := d.header(arrays)
	if err != nil {
		return err
	}
	if err := d.claim(count, 1); err != nil {
		return err
	}
	causes := make([]error, count)
	for i := range causes {
		if err := decodeError(d, addressOf(&causes[i])); err != nil {
			return err
		}
	}
	switch {
	case joined:
		*into = &joiner{s, causes}
	case count == 0:
		*into = &s
	case count == 1:
		*into = &wrapper{s, causes[0]}
	default:
		return errCount(count, 1)
	}
	return nil
}
