// Package export writes events as lines of CSV or JSON. Package flat gives the columns.
package export

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
)

// Options override the names and the spelling that an [Encoder] would choose.
type Options struct {
	flat.Naming
	// Standard leaves the whole value to encoding/json.
	Standard bool
}

// Encoder writes events of one type, one on each line.
type Encoder[T any] struct {
	Options
	style   style
	table   *flat.Table
	writers []cellWriter // one for each of the table's fields; nil for a row

	indexKey []byte   // the index's name as encoding/json writes it
	leads    []string // what stands in front of each cell
	times    stamp.Formatter
}

// NewEncoder fails if no line can hold a T.
func NewEncoder[T any](format *Format, o Options) (*Encoder[T], error) {
	e := &Encoder[T]{Options: o, style: style{Format: format}}
	t := reflect.TypeFor[T]()
	if o.Standard {
		if err := e.checkStandard(); err != nil {
			return nil, err
		}
		t = reflect.TypeFor[any]() // which is one column
	}
	var err error
	if e.table, err = flat.NewTable(t, format.tag, "sink", o.Naming); err != nil {
		return nil, err
	}
	for _, f := range e.table.Fields {
		write := writerFor(f, format)
		if write == nil && f.Cell != flat.Row {
			return nil, e.table.NoColumnHolds(f)
		}
		e.writers = append(e.writers, write)
	}
	return e, nil
}

// Begin settles the columns, and returns their names. first holds the first
// values, if there are any yet; Begin may be called again when there are.
func (e *Encoder[T]) Begin(kind event.Kind, rowNames []string, first []T) ([]string, error) {
	var v reflect.Value
	if len(first) > 0 {
		v = reflect.ValueOf(&first[0]).Elem()
	}
	names, err := e.table.Settle(kind, rowNames, v)
	if err != nil {
		return nil, err
	}
	e.style.times = kind == event.Times
	e.indexKey, _ = json.Marshal(e.table.IndexName) // a string cannot fail
	e.leads = e.leads[:0]
	for i, name := range names {
		e.leads = append(e.leads, e.style.lead(i, name))
	}
	return names, nil
}

// Provisional reports whether a first event could change what Begin has returned.
func (e *Encoder[T]) Provisional() bool { return e.table.Provisional }

// Header returns the line that names the columns, if the format has one.
func (e *Encoder[T]) Header(names []string) (line []byte) {
	if e.style.json {
		return nil
	}
	for i, name := range names {
		line = e.style.text(append(line, e.leads[i]...), name)
	}
	return append(line, '\n')
}

// Append appends the line of one event.
func (e *Encoder[T]) Append(dst []byte, at event.Index, value *T) (_ []byte, err error) {
	format, leads, start := e.style.Format, e.leads, len(dst)
	if e.table.IndexName != "" {
		dst, leads = appendShort(dst, leads[0]), leads[1:]
		if e.style.times {
			dst = appendShort(e.times.Append(appendShort(dst, format.quote), at), format.quote)
		} else {
			dst = number.AppendInt(dst, int64(at))
		}
	}
	if e.Standard {
		return e.appendStandard(dst, leads[0], value)
	}
	if v, ok := any(value).(*float64); ok {
		return appendShort(format.float(appendShort(dst, leads[0]), *v, 64), format.end), nil
	}
	whole := reflect.ValueOf(value).Elem()
	for i := range e.table.Fields {
		f := &e.table.Fields[i]
		if f.Cell == flat.Row {
			row := f.RowIn(whole)
			if len(row) != f.Width {
				return nil, f.WrongWidth(row)
			}
			for j, v := range row {
				dst = format.float(appendShort(dst, leads[j]), v, 64)
			}
			leads = leads[len(row):]
			continue
		}
		dst, leads = appendShort(dst, leads[0]), leads[1:]
		if v := f.In(whole); !v.IsValid() {
			dst = append(dst, format.null...)
		} else if dst, err = e.writers[i](&e.style, dst, v); err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
	}
	if len(dst)-start == len(e.leads)-1 {
		// The line is only separators, and readers skip such a row. A pair of
		// quotes in the first cell, and in no other, tells them that it is data.
		dst = slices.Insert(dst, start, '"', '"')
	}
	return appendShort(dst, format.end), nil
}

// appendShort is append, without the call that copying one byte or none costs.
func appendShort(dst []byte, s string) []byte {
	switch len(s) {
	case 0:
		return dst
	case 1:
		return append(dst, s[0])
	}
	return append(dst, s...)
}
