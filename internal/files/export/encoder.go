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
type Encoder struct {
	Options
	style   style
	isFloat bool // the type is float64
	table   *flat.Table
	writers []cellWriter // one for each of the table's fields; nil for a row

	indexKey []byte   // the index's name as encoding/json writes it
	leads    []string // what stands in front of each cell
	times    stamp.Formatter
}

// NewEncoder fails if no line can hold a value of type t.
func NewEncoder(t reflect.Type, format *Format, o Options) (*Encoder, error) {
	e := &Encoder{Options: o, style: style{Format: format}, isFloat: t == reflect.TypeFor[float64]()}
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

// Begin settles the columns, and returns their names. first is the first value,
// or invalid if there is none yet; Begin may be called again when there is.
func (e *Encoder) Begin(kind event.Kind, rowNames []string, first reflect.Value) ([]string, error) {
	names, err := e.table.Settle(kind, rowNames, first)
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
func (e *Encoder) Provisional() bool { return e.table.Provisional }

// Header returns the line that names the columns, if the format has one.
func (e *Encoder) Header(names []string) (line []byte) {
	if e.style.json {
		return nil
	}
	for i, name := range names {
		line = e.style.text(append(line, e.leads[i]...), name)
	}
	return append(line, '\n')
}

// Append appends the line of one event, whose value must be addressable.
func (e *Encoder) Append(dst []byte, at event.Index, value reflect.Value) (_ []byte, err error) {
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
	if e.isFloat {
		return appendShort(format.float(appendShort(dst, leads[0]), value.Float(), 64), format.end), nil
	}
	for i := range e.table.Fields {
		f := &e.table.Fields[i]
		if f.Cell == flat.Row {
			row := f.RowIn(value)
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
		if v := f.In(value); !v.IsValid() {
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
