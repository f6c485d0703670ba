package parquet

import (
	"reflect"
	"strings"
	"unsafe"

	pq "github.com/parquet-go/parquet-go"

	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
)

// newMemberWriter returns the writer of one column of a stream's values. A member
// that is no field of theirs is first gathered into records of its own.
func newMemberWriter(m member, kind event.Kind) columnWriter {
	writerOf := newValueWriter
	if m.cell == flat.Index && kind == event.Times {
		writerOf = func(f records.Field) columnWriter { return newIndexWriter(f, kind) }
	}
	if f, ok := m.field(); ok {
		return writerOf(f)
	}
	switch m.cell {
	case flat.Row:
		return gathering(writerOf(records.Field{Name: m.name, Type: floatType}), func(numbers []float64, src records.View) (int, error) {
			for i := range numbers {
				numbers[i] = (*(*event.Row)(m.find(src, i)))[m.at] // the writer has checked the rows
			}
			return len(numbers), nil
		})
	case flat.Marshaled, flat.Error:
		return gathering(writerOf(records.Field{Name: m.name, Type: stringType, Nullable: true}), func(texts []*string, src records.View) (_ int, err error) {
			for i := range texts {
				if texts[i], err = m.text(src, i); err != nil {
					return i, err
				}
			}
			return len(texts), nil
		})
	}
	return gathering(writerOf(records.Field{Name: m.name, Type: m.typ, Nullable: true}), func(pointers []unsafe.Pointer, src records.View) (int, error) {
		for i := range pointers {
			pointers[i] = m.find(src, i)
		}
		return len(pointers), nil
	})
}

// gathering has w write the records that fill makes. fill returns how many it made
// before an error.
func gathering[F any](w columnWriter, fill func(dst []F, src records.View) (int, error)) columnWriter {
	encode, room := w.encode, make([]F, stepRows)
	w.encode = func(dst []pq.Value, src records.View, column int) (int, error) {
		if n, err := fill(room[:len(dst)], src); err != nil {
			return n, err
		}
		return encode(dst, records.Of(room, 1), column)
	}
	return w
}

// isText reports a member that is written as a string.
func (m member) isText() bool {
	return m.cell == flat.String || m.cell == flat.Marshaled || m.cell == flat.Error
}

// text returns the string that the member is in record i, or nil for a null. An
// error may quote any bytes, so those that are not UTF-8 are replaced, and do not fail
// the run.
func (m member) text(src records.View, i int) (*string, error) {
	at := m.find(src, i)
	if at == nil || m.cell == flat.String {
		return (*string)(at), nil
	}
	text, ok, err := flat.Text(reflect.NewAt(m.typ, at).Elem(), m.cell)
	if !ok || err != nil {
		return nil, err
	}
	if m.cell == flat.Error {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	return &text, nil
}
