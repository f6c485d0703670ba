package codec

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strconv"
	"unsafe"
)

// How an error is saved.
const (
	noError     = iota
	textOnly    // as the first release of checkpoints did
	standardOne // by its place in standardErrors
	wiredError  // by its place in the initial state, and then described
	described   // as a standIn
)

// standardErrors come back as themselves. An error's place in the list is part of the format.
var standardErrors = []error{
	io.EOF, io.ErrUnexpectedEOF, io.ErrClosedPipe, io.ErrShortWrite,
	context.Canceled, context.DeadlineExceeded, os.ErrDeadlineExceeded, errors.ErrUnsupported,
	fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrClosed, fs.ErrInvalid,
	strconv.ErrRange, strconv.ErrSyntax,
}

// standIn takes the place of a saved error, whose own type cannot be made from a name.
// It has the same text. [errors.Is] knows it by that and its type, and [errors.As] finds
// it if its fields could be saved.
type standIn struct {
	typ, text      string
	value          []byte  // the error's own fields, if they can be saved
	equals         []error // the standard errors that its own method Is accepted
	causes         []error
	timed, timeout bool // it had the method Timeout, as a net.Error has, and the answer
}

// timedStandIn is what [errors.As] gives for an interface such as net.Error.
type timedStandIn struct{ *standIn }

func (t timedStandIn) Timeout() bool   { return t.timeout }
func (t timedStandIn) Temporary() bool { return t.timeout }

func (s *standIn) Error() string   { return s.text }
func (s *standIn) Unwrap() []error { return s.causes }

// Is knows the error that was saved, such as a package's variable, by its type and text.
func (s *standIn) Is(target error) bool {
	if other, ok := target.(*standIn); ok {
		return s.typ == other.typ && s.text == other.text
	}
	return slices.ContainsFunc(s.equals, func(err error) bool { return identical(err, target) }) ||
		s.typ == typeName(reflect.TypeOf(target)) && s.text == target.Error()
}

// As makes the saved error again, now that the caller supplies its type.
func (s *standIn) As(target any) bool {
	into := reflect.ValueOf(target).Elem()
	if timed := reflect.ValueOf(timedStandIn{s}); s.timed && timed.Type().AssignableTo(into.Type()) {
		into.Set(timed)
		return true
	}
	if s.value == nil || s.typ != typeName(into.Type()) {
		return false
	}
	loaded := reflect.New(into.Type())
	d := Decoder{data: s.value, evolution: new(Evolution)}
	d.GetAt(into.Type(), loaded.UnsafePointer())
	if d.err == nil {
		into.Set(loaded.Elem())
	}
	return d.err == nil
}

// identical is ==, but does not panic for an error that cannot be compared.
func identical(a, b error) bool {
	return reflect.ValueOf(a).Comparable() && a == b //nolint:errorlint // the identity is what is asked for
}

// describe returns the stand-in for an error.
func describe(err error, depth int) *standIn {
	v := reflect.ValueOf(err)
	s := &standIn{typ: typeName(v.Type()), text: err.Error()}
	switch layer := err.(type) { //nolint:errorlint // one layer is described at a time
	case *standIn:
		return layer
	case interface{ Unwrap() error }:
		s.causes = []error{layer.Unwrap()}
	case interface{ Unwrap() []error }:
		s.causes = slices.Clone(layer.Unwrap())
	}
	s.causes = slices.DeleteFunc(s.causes, func(cause error) bool { return cause == nil })
	if own, ok := err.(interface{ Is(error) bool }); ok {
		s.equals = slices.DeleteFunc(slices.Clone(standardErrors), func(standard error) bool { return !own.Is(standard) })
	}
	if timed, ok := err.(interface{ Timeout() bool }); ok {
		s.timed, s.timeout = true, timed.Timeout()
	}
	// Nobody can name the types of errors.New and fmt.Errorf, so nobody asks for them.
	inner, _ := contents(v)
	if path := inner.typ.PkgPath(); path != "errors" && path != "fmt" {
		e := Encoder{walk: walk{depth: depth}}
		e.PutAt(v.Type(), addressable(v).UnsafePointer())
		if e.err == nil {
			s.value = e.buf
		}
	}
	return s
}

func (p *plan) error() {
	p.flat, p.named = true, true
	p.save = func(e *Encoder, at unsafe.Pointer) { e.error(*(*error)(at)) }
	p.load = func(d *Decoder, at unsafe.Pointer) { *(*error)(at) = d.error() }
}

func (e *Encoder) error(err error) {
	same := func(other error) bool { return identical(other, err) }
	standard := slices.IndexFunc(standardErrors, same)
	switch {
	case err == nil:
		e.Len(noError)
	case e.digester != nil:
		e.Len(textOnly)
		e.text(err.Error())
	case standard >= 0:
		e.Len(standardOne)
		e.Len(standard)
	case e.descend():
		if place, wired := e.initial.placeOfError(err); wired {
			e.Len(wiredError)
			e.unsigned(place)
		} else {
			e.Len(described)
		}
		s := describe(err, e.depth)
		e.text(s.typ)
		e.text(s.text)
		e.text(string(s.value))
		e.flag(s.timed)
		e.flag(s.timeout)
		e.errors(s.equals)
		e.errors(s.causes)
		e.ascend()
	}
}

func (e *Encoder) errors(errs []error) {
	e.Len(len(errs))
	for _, err := range errs {
		e.error(err)
	}
}

func (d *Decoder) error() error {
	switch code := d.number(); code {
	case noError:
		return nil
	case textOnly:
		return &standIn{typ: typeName(reflect.TypeOf(io.EOF)), text: d.text()} // as from errors.New
	case standardOne:
		if number := d.number(); number < uint64(len(standardErrors)) {
			return standardErrors[number]
		}
	case wiredError:
		wired := d.initial.errorAt(d.number())
		s := d.standIn()
		if wired != nil && s.Is(wired) {
			return wired
		}
		return s
	case described:
		return d.standIn()
	}
	d.Fail(errCutOff)
	return nil
}

func (d *Decoder) standIn() *standIn {
	s := &standIn{typ: d.text(), text: d.text()}
	if value := d.text(); value != "" {
		s.value = []byte(value)
	}
	s.timed, s.timeout = d.flag(), d.flag()
	if d.descend() {
		s.equals, s.causes = d.errors(), d.errors()
		d.ascend()
	}
	return s
}

func (d *Decoder) errors() (errs []error) {
	for n := d.Len(); n > 0 && d.err == nil; n-- {
		if err := d.error(); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}
