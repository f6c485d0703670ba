package source

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"
	"time"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/ahead"
	"github.com/braid/braid/internal/files/syntax"
	"github.com/braid/braid/internal/files/table"
	"github.com/braid/braid/stage"
)

// SkipRow is what a decode function returns to pass over a row, as
// [io/fs.SkipDir] does a folder. The row needs no index, and is not counted.
var SkipRow = errors.New("skip this row") //nolint:staticcheck // it is no error, like fs.SkipDir

// Record is the row that a decode function is given, and is good until that
// returns. Its methods take names as [CSV] and [JSONL] do.
//
// A method that cannot read its cell returns the zero value, and the first such
// fault becomes the row's error, so decode need not check each call.
type Record struct {
	reader  *table.Reader
	columns map[string]*namedColumn
	last    *namedColumn // that was asked for
	// element is where the record's cells are, or nil if they are the row's own.
	element *syntax.Element
	spare   map[string]*Record // for the elements of each array that was walked
	err     *error             // the row's first fault
}

// Float returns a cell as a number, or NaN if it is empty or null. The words
// true and false give 1 and 0.
func (r *Record) Float(name string) float64 {
	c := r.expected(name)
	if c == nil {
		c = r.column(name)
	}
	if n := r.reader.PreparedNumber(c, ahead.Float); n != ahead.None {
		return math.Float64frombits(uint64(n))
	}
	v, err := r.reader.Float(c)
	r.fail(err)
	return v
}

// Int returns a cell as a whole number, with no digit lost.
func (r *Record) Int(name string) int64 {
	c := r.expected(name)
	if c == nil {
		c = r.column(name)
	}
	if n := r.reader.PreparedNumber(c, ahead.Int); n != ahead.None {
		return n
	}
	v, err := r.reader.Int(c)
	r.fail(err)
	return v
}

// Text returns a cell as text. A JSON null is empty, and an object or an array
// is given as written.
//
// A text that you keep holds at most 128 bytes in memory besides its own.
func (r *Record) Text(name string) string {
	c := r.expected(name)
	if c == nil {
		c = r.column(name)
	}
	if s := r.reader.PreparedText(c); s != "" {
		return s
	}
	v, err := r.reader.Text(c)
	r.fail(err)
	return v
}

// Time returns a cell as a time in UTC, or the zero time if it is empty or null.
// The options that describe the index's times apply to it too.
func (r *Record) Time(name string) time.Time {
	c := r.expected(name)
	if c == nil {
		c = r.column(name)
	}
	if n := r.reader.PreparedNumber(c, ahead.Time); n != ahead.None {
		return time.Unix(0, n).UTC()
	}
	v, err := r.reader.Time(c)
	r.fail(err)
	return v
}

// Has reports whether the row has the column or field.
func (r *Record) Has(name string) bool { return r.reader.Has(r.column(name)) }

// Line returns the number, from 1, of the line where the row begins.
func (r *Record) Line() int { return r.reader.Line() }

// Raw returns the row, or the element of an array, as it stands in the file.
func (r *Record) Raw() string {
	if r.element != nil {
		return strings.Clone(r.element.Text())
	}
	return strings.Clone(r.reader.Raw())
}

// Elements iterates over an array in a JSON line. Each element is a record of its
// own, good until the next: its fields have their keys, those of an inner array
// are "0", "1" and so on, and "" is the element itself. A null has no elements.
// For a line that is an array, the name is "".
func (r *Record) Elements(name string) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		// The record is taken out while in use, as a loop may walk the array again.
		e := r.spare[name]
		delete(r.spare, name)
		if e == nil {
			e = newRecord(r.err)
			e.element = new(syntax.Element)
		}
		e.reader = r.reader
		r.fail(r.reader.Walk(r.column(name), e.element, func() bool { return yield(e) }))
		if len(r.spare) < maxNames {
			r.spare[name] = e
		}
	}
}

// SetTime makes t the row's index, whatever its columns hold. Rows for which
// decode does not choose take theirs from the index column as usual.
func (r *Record) SetTime(t time.Time) {
	i, err := event.FromTime(t)
	if err != nil {
		r.fail(syntax.BadRow{Err: fmt.Errorf("Record.SetTime: %w", err)})
	}
	r.reader.SetIndex(i, event.Times)
}

// SetIndex is [Record.SetTime] for an index of any kind. It is a tick, unless the
// rows before it or an option such as [Times] say that it is a time.
func (r *Record) SetIndex(i event.Index) { r.reader.SetIndex(i, event.Unknown) }

// CarryIndex gives the row the index of the one before it, for a message that has
// no time of its own. Rows in front of the first index wait for it and take it.
func (r *Record) CarryIndex() { r.reader.CarryIndex() }

func newRecord(err *error) *Record {
	return &Record{columns: map[string]*namedColumn{}, last: new(namedColumn), spare: map[string]*Record{}, err: err}
}

func (r *Record) fail(err error) {
	if err != nil && *r.err == nil {
		*r.err = err
	}
}

// maxNames bounds the names that a record remembers, as they may come from data.
const maxNames = 2 * syntax.MaxColumns

// namedColumn is a column with the one that was asked for after it. A function asks in
// much the same order for every row, so that is tried before the map.
type namedColumn struct {
	syntax.Column
	next *namedColumn
}

// expected returns the column that came next the last time, if name is the very same string, or else nil.
func (r *Record) expected(name string) *syntax.Column {
	c := r.last.next
	if c == nil || unsafe.StringData(c.Name) != unsafe.StringData(name) || len(c.Name) != len(name) {
		return nil
	}
	r.last = c
	return &c.Column
}

func (r *Record) column(name string) *syntax.Column {
	if c := r.last.next; c != nil && c.Name == name {
		r.last = c
		return &c.Column
	}
	c := r.columns[name]
	if c == nil {
		c = &namedColumn{Column: syntax.Column{Name: name, In: r.element}}
		if len(r.columns) == maxNames {
			return &c.Column
		}
		r.columns[name] = c
	}
	r.last.next, r.last = c, c
	return &c.Column
}

func readRecords[T any](p *stage.Pipeline, f *file, decode func(*Record) (T, error)) stage.Stream[T] {
	if decode == nil {
		refuse(&f.source, "its function is nil")
	}
	var fault error
	record := newRecord(&fault)
	return fileSource[T](p, f, func() decoder {
		rows := table.NewReader(f.table)
		return decoder{rows, func(into unsafe.Pointer) (err error) {
			record.reader, fault = rows, nil
			if *(*T)(into), err = decode(record); fault == nil && err == nil {
				return nil
			}
			return rowError(rows, fault, err)
		}}
	})
}

// rowError weighs the fault of a record, and the error of the function that read it.
func rowError(r *table.Reader, fault, err error) error {
	if errors.Is(err, SkipRow) {
		r.PassOver()
	}
	// A JSON message of another type may lack the field that tells so. But a
	// column that the whole file lacks must not pass for rows to skip.
	_, rowOnly := errors.AsType[syntax.BadRow](fault)
	switch {
	case fault != nil && (!rowOnly || !errors.Is(err, SkipRow)):
		err = fault
	case err != nil && !errors.Is(err, SkipRow) && !errors.Is(err, stage.ErrStopped):
		err = syntax.BadRow{Err: err}
	}
	return err
}
