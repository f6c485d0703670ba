package export

import (
	"reflect"
	"strconv"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/flat"
	"github.com/braid/braid/internal/files/number"
)

// style is how one sink spells its cells.
type style struct {
	*Format
	times   bool // its indexes are times
	numbers bool // see [Encoder.KeepNumbers]
}

// cellWriter appends v, which is addressable, as one cell.
type cellWriter func(s *style, dst []byte, v reflect.Value) ([]byte, error)

// writerFor returns nil if no one cell of the format holds the field.
func writerFor(f flat.Field, format *Format) cellWriter {
	t := flat.Pointee(f.Type)
	if f.Cell != flat.Other {
		return cellWriterFor(f.Cell, t)
	}
	if kind := t.Kind(); format.json && (kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface) {
		return func(s *style, dst []byte, v reflect.Value) ([]byte, error) {
			return nested{style: s, isSpan: f.IsSpan}.write(dst, v)
		}
	}
	return nil
}

func cellWriterFor(cell flat.Cell, t reflect.Type) cellWriter {
	switch cell {
	case flat.Float:
		bits := t.Bits()
		return func(s *style, dst []byte, v reflect.Value) ([]byte, error) { return s.float(dst, v.Float(), bits), nil }
	case flat.Int:
		return writeInt
	case flat.Uint:
		return func(_ *style, dst []byte, v reflect.Value) ([]byte, error) {
			return strconv.AppendUint(dst, v.Uint(), 10), nil
		}
	case flat.Bool:
		return func(_ *style, dst []byte, v reflect.Value) ([]byte, error) {
			return strconv.AppendBool(dst, v.Bool()), nil
		}
	case flat.String:
		return func(s *style, dst []byte, v reflect.Value) ([]byte, error) { return s.text(dst, v.String()), nil }
	case flat.Time:
		return func(s *style, dst []byte, v reflect.Value) ([]byte, error) {
			return s.time(dst, *v.Addr().Interface().(*time.Time)), nil
		}
	case flat.Index:
		return writeIndex
	case flat.Marshaled:
		return func(s *style, dst []byte, v reflect.Value) ([]byte, error) { return writeText(s, dst, v, cell) }
	case flat.Error:
		return writeError
	}
	return nil
}

func writeInt(_ *style, dst []byte, v reflect.Value) ([]byte, error) {
	return number.AppendInt(dst, v.Int()), nil
}

func writeIndex(s *style, dst []byte, v reflect.Value) ([]byte, error) {
	if !s.times || s.numbers {
		return writeInt(s, dst, v)
	}
	return s.time(dst, event.Index(v.Int()).Time()), nil
}

func writeError(s *style, dst []byte, v reflect.Value) ([]byte, error) {
	if s.numbers && isNumber(v.Type()) {
		return cellWriterFor(flat.BasicCell(v.Type()), v.Type())(s, dst, v)
	}
	return writeText(s, dst, v, flat.Error)
}

func isNumber(t reflect.Type) bool {
	cell := flat.BasicCell(t)
	return cell == flat.Int || cell == flat.Uint || cell == flat.Float
}

func writeText(s *style, dst []byte, v reflect.Value, cell flat.Cell) ([]byte, error) {
	text, ok, err := flat.Text(v, cell)
	if !ok {
		return append(dst, s.null...), err
	}
	return s.text(dst, text), err
}

func (f *Format) time(dst []byte, t time.Time) []byte {
	if t.IsZero() {
		return append(dst, f.null...)
	}
	return append(t.UTC().AppendFormat(append(dst, f.quote...), time.RFC3339Nano), f.quote...)
}
