package parquet

import (
	"fmt"
	"math"
	"reflect"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// columnReader moves one column of a file into one field of records.
type columnReader interface {
	// read fills the field in every record, or returns how many it filled
	// before an error.
	read(dst records) (int, error)
}

// converter is the columnReader from values V to fields F.
type converter[V, F any] struct {
	cursor[V]
	field   field
	convert func(V) (F, error)
	null    F
	nullErr error // set if the field cannot hold a null
	// bulk, if set, does convert's work on a run with no nulls, from record at
	// on. It returns how many it did, and leaves a faulty value to convert.
	bulk func(dst records, at int, run []V) int
}

func (c *converter[V, F]) read(dst records) (int, error) {
	for i := 0; i < dst.n; {
		n, err := c.ready(dst.n - i)
		if err != nil {
			return i, err
		}
		end := min(i+n, dst.n)
		if c.bulk != nil && len(c.levels) == 0 {
			done := c.bulk(dst, i, c.values[c.nextVal:][:end-i])
			c.row, c.nextVal, i = c.row+done, c.nextVal+done, i+done
		}
		for ; i < end; i++ {
			v, present := c.next()
			out := c.null
			if present {
				out, err = c.convert(v)
			} else {
				err = c.nullErr
			}
			switch {
			case err != nil:
				return i, err
			case !c.field.nullable:
				*cell[F](dst, i, c.field.offset) = out
			case present:
				*cell[*F](dst, i, c.field.offset) = new(out)
			default:
				*cell[*F](dst, i, c.field.offset) = nil
			}
		}
	}
	return dst.n, nil
}

// binding is a column of a file and the field it is read into.
type binding struct {
	pages
	field   field
	nullErr error
}

// bind returns nil if decode is. A nil convert keeps the values, and F is V.
func bind[V, F any](b binding, decode decoder[V], null F, convert func(V) (F, error)) columnReader {
	if _, allNull := logicalType(b.column.Type()).(*format.NullType); decode == nil && !allNull {
		return nil
	}
	c := &converter[V, F]{cursor[V]{decode: decode, pages: b.pages}, b.field, convert, null, b.nullErr, nil}
	if convert != nil {
		return c
	}
	c.convert = any(same[V]).(func(V) (F, error))
	if offset := b.field.offset; !b.field.nullable {
		c.bulk = func(dst records, at int, run []V) int {
			for i, v := range run {
				*cell[V](dst, at+i, offset) = v
			}
			return len(run)
		}
	}
	return c
}

func same[V any](v V) (V, error) { return v, nil }

func newValueReader(from pages, f field) (columnReader, error) {
	b, column := binding{pages: from, field: f}, from.column
	kind, t := f.typ.Kind(), column.Type()
	if !f.nullable && kind != reflect.Float64 && kind != reflect.Float32 {
		b.nullErr = nullDoesNotFit(f.typ)
	}
	if f.typ == indexType && (t.Kind() == pq.Int96 || timeUnit(t) != 0) {
		r, _, err := bindIndex(b, 0)
		return r, err
	}
	var r columnReader
	switch kind {
	case reflect.Float64:
		r = bind(b, numbers(t), math.NaN(), nil)
	case reflect.Float32:
		r = bind(b, numbers(t), float32(math.NaN()), func(v float64) (float32, error) { return float32(v), nil })
	case reflect.String:
		r = bind(b, texts(t), "", nil)
	case reflect.Struct:
		if t.Kind() == pq.Int96 {
			r = bind(b, int96s, time.Time{}, julianTime)
		} else {
			r = bind(b, times(t), time.Time{}, nil)
		}
	case reflect.Bool:
		var decode decoder[bool]
		if t.Kind() == pq.Boolean {
			decode = bits(false, true)
		}
		r = bind(b, decode, false, nil)
	default:
		r = integerReaders[kind](b)
	}
	if r == nil {
		return nil, fmt.Errorf("column %q holds %v, which cannot be read as %v", column.Name(), t, f.goType())
	}
	return r, nil
}

func nullDoesNotFit(t reflect.Type) error {
	return fmt.Errorf("a null does not fit type %v: make the field a pointer", t)
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

var integerReaders = map[reflect.Kind]func(binding) columnReader{
	reflect.Int: bindInteger[int], reflect.Uint: bindInteger[uint],
	reflect.Int8: bindInteger[int8], reflect.Uint8: bindInteger[uint8],
	reflect.Int16: bindInteger[int16], reflect.Uint16: bindInteger[uint16],
	reflect.Int32: bindInteger[int32], reflect.Uint32: bindInteger[uint32],
	reflect.Int64: bindInteger[int64], reflect.Uint64: bindInteger[uint64],
	reflect.Uintptr: bindInteger[uintptr],
}

func bindInteger[F integer](b binding) columnReader {
	var decode decoder[int64]
	if isInteger(b.column.Type()) {
		decode = physical[int64](b.column.Type())
	}
	unsigned := isUnsigned(b.column.Type())
	return bind(b, decode, 0, func(n int64) (F, error) {
		switch f := F(n); {
		case int64(f) == n && (f < 0) == (n < 0 && !unsigned):
			return f, nil
		case unsigned:
			return 0, fmt.Errorf("%d does not fit type %v", uint64(n), b.field.typ)
		default:
			return 0, fmt.Errorf("%d does not fit type %v", n, b.field.typ)
		}
	})
}
