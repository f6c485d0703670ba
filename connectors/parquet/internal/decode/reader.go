package decode

import (
	"fmt"
	"math"
	"reflect"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/braid/braid/connectors/parquet/internal/records"
)

// Reader moves one column of a file into one field of records.
type Reader interface {
	// Read fills the field in every record, or returns how many it filled
	// before an error.
	Read(dst records.View) (int, error)
}

// converter is the Reader from values V to fields F.
type converter[V, F any] struct {
	cursor[V]
	field   records.Field
	convert func(V) (F, error)
	null    F
	nullErr error // set if the field cannot hold a null
	// bulk, if set, does convert's work on a run with no nulls, from record at
	// on. It returns how many it did, and leaves a faulty value to convert.
	bulk func(dst records.View, at int, run []V) int
}

func (c *converter[V, F]) Read(dst records.View) (int, error) {
	for i := 0; i < dst.Len; {
		n, err := c.ready(dst.Len - i)
		if err != nil {
			return i, err
		}
		end := min(i+n, dst.Len)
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
			case !c.field.Nullable:
				*records.Cell[F](dst, i, c.field.Offset) = out
			case present:
				*records.Cell[*F](dst, i, c.field.Offset) = new(out)
			default:
				*records.Cell[*F](dst, i, c.field.Offset) = nil
			}
		}
	}
	return dst.Len, nil
}

// binding is a column of a file and the field it is read into.
type binding struct {
	pages
	field   records.Field
	nullErr error
}

// bind returns nil if decode is. A nil convert keeps the values, and F is V.
func bind[V, F any](b binding, decode decoder[V], null F, convert func(V) (F, error)) Reader {
	if _, allNull := logicalType(b.column.Type()).(*format.NullType); decode == nil && !allNull {
		return nil
	}
	c := &converter[V, F]{cursor[V]{decode: decode, pages: b.pages}, b.field, convert, null, b.nullErr, nil}
	if convert != nil {
		return c
	}
	c.convert = any(same[V]).(func(V) (F, error))
	if offset := b.field.Offset; !b.field.Nullable {
		c.bulk = func(dst records.View, at int, run []V) int {
			for i, v := range run {
				*records.Cell[V](dst, at+i, offset) = v
			}
			return len(run)
		}
	}
	return c
}

func same[V any](v V) (V, error) { return v, nil }

// Into returns the reader of the column into a field, or fails if their types do not
// suit each other.
func (c Column) Into(f records.Field) (Reader, error) {
	b, column := binding{pages: c.pages, field: f}, c.pages.column
	kind, t := f.Type.Kind(), column.Type()
	if !f.Nullable && kind != reflect.Float64 && kind != reflect.Float32 {
		b.nullErr = NullDoesNotFit(f.Type)
	}
	if f.Type == indexType && (t.Kind() == pq.Int96 || timeUnit(t) != 0) {
		r, _, err := bindIndex(b, 0)
		return r, err
	}
	var r Reader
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
		return nil, fmt.Errorf("column %q holds %v, which cannot be read as %v", column.Name(), t, f.GoType())
	}
	return r, nil
}

// NullDoesNotFit is the error for a null in a field that cannot hold one.
func NullDoesNotFit(t reflect.Type) error {
	return fmt.Errorf("a null does not fit type %v: make the field a pointer", t)
}

var integerReaders = map[reflect.Kind]func(binding) Reader{
	reflect.Int: bindInteger[int], reflect.Uint: bindInteger[uint],
	reflect.Int8: bindInteger[int8], reflect.Uint8: bindInteger[uint8],
	reflect.Int16: bindInteger[int16], reflect.Uint16: bindInteger[uint16],
	reflect.Int32: bindInteger[int32], reflect.Uint32: bindInteger[uint32],
	reflect.Int64: bindInteger[int64], reflect.Uint64: bindInteger[uint64],
	reflect.Uintptr: bindInteger[uintptr],
}

func bindInteger[F records.Integer](b binding) Reader {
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
			return 0, fmt.Errorf("%d does not fit type %v", uint64(n), b.field.Type)
		default:
			return 0, fmt.Errorf("%d does not fit type %v", n, b.field.Type)
		}
	})
}
