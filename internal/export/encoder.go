package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/number"
	"github.com/braid/braid/internal/stamp"
)

// Options override the names and the spelling that an [Encoder] would choose.
type Options struct {
	Index   string
	NoIndex bool
	Columns []string
	// Standard leaves the whole value to encoding/json.
	Standard bool
}

// Encoder writes events of one type, one on each line.
type Encoder[T any] struct {
	Options
	format *Format
	fields []field

	kind      event.Kind
	indexed   bool
	indexName string
	indexKey  []byte   // the name as encoding/json writes it
	leads     []string // what stands in front of each cell
	times     stamp.Formatter
}

// NewEncoder fails if no line can hold a T.
func NewEncoder[T any](format *Format, o Options) (*Encoder[T], error) {
	e := &Encoder[T]{Options: o, format: format}
	if o.Standard {
		if !format.json {
			return nil, errors.New("sink.StandardJSON is for JSON Lines")
		}
		return e, nil
	}
	var err error
	e.fields, err = fieldsOf(reflect.TypeFor[T](), format)
	return e, err
}

// Begin settles the columns, and returns their names. first holds the first
// values, if there are any yet; Begin may be called again when there are.
func (e *Encoder[T]) Begin(kind event.Kind, rowNames []string, first []T) ([]string, error) {
	var v reflect.Value
	if len(first) > 0 {
		v = reflect.ValueOf(&first[0]).Elem()
	}
	names, err := e.names(v, rowNames)
	if err != nil {
		return nil, err
	}
	index := e.Index
	if index == "" && kind == event.Ticks {
		index = "tick"
	} else if index == "" && kind != event.Positional {
		index = "time"
	}
	e.kind, e.indexed = kind, index != "" && !e.NoIndex
	if e.indexed {
		e.indexName = index
		e.indexKey, _ = json.Marshal(index) // a string cannot fail
		names = append([]string{index}, names...)
	}
	if len(names) == 0 && len(first) > 0 {
		return nil, errors.New("there is no column to write")
	}
	e.leads = e.leads[:0]
	for i, name := range names {
		e.leads = append(e.leads, e.format.lead(i, name))
	}
	if e.indexed && e.Index == "" && kind == event.Unknown {
		return names, checkNames(names[1:], false) // the index may yet get another name
	}
	return names, checkNames(names, e.indexed)
}

// Header returns the line that names the columns, if the format has one.
func (e *Encoder[T]) Header(names []string) (line []byte) {
	if e.format.json {
		return nil
	}
	for i, name := range names {
		line = e.format.text(append(line, e.leads[i]...), name)
	}
	return append(line, '\n')
}

// Append appends the line of one event.
func (e *Encoder[T]) Append(dst []byte, at event.Index, value *T) (_ []byte, err error) {
	format, leads, start := e.format, e.leads, len(dst)
	if e.indexed {
		dst, leads = appendShort(dst, leads[0]), leads[1:]
		if e.kind == event.Times {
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
	for i := range e.fields {
		f := &e.fields[i]
		if f.row {
			row := f.rowIn(whole)
			if len(row) != f.width {
				return nil, fmt.Errorf("the row has %d columns, but the first had %d", len(row), f.width)
			}
			for j, v := range row {
				dst = format.float(appendShort(dst, leads[j]), v, 64)
			}
			leads = leads[len(row):]
			continue
		}
		dst, leads = appendShort(dst, leads[0]), leads[1:]
		if v := f.in(whole); !v.IsValid() {
			dst = append(dst, format.null...)
		} else if dst, err = f.write(format, dst, v); err != nil {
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
