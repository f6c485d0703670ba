package parquet

import (
	"fmt"
	"reflect"
	"time"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"

	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/event"
)

// columnWriter moves one field of records into one column of a file.
type columnWriter struct {
	name string
	node pq.Node
	// encode sets dst[i] from record i, or returns how many it set before an
	// error.
	encode func(dst []pq.Value, src records.View, column int) (int, error)
}

var (
	timestampNode = pq.Timestamp(pq.Nanosecond)
	stringNode    = pq.Encoded(pq.String(), &pq.RLEDictionary)
)

func newValueWriter(f records.Field) columnWriter {
	switch f.Type.Kind() {
	case reflect.Float64:
		return encoder(f, pq.Leaf(pq.DoubleType), doubleValues, nil)
	case reflect.Float32:
		return encoder(f, pq.Leaf(pq.FloatType), floatValues, nil)
	case reflect.Bool:
		return encoder(f, pq.Leaf(pq.BooleanType), booleanValues, nil)
	case reflect.String:
		return encoder(f, stringNode, stringValues, checkString)
	case reflect.Struct:
		return encoder(f, timestampNode, timeValues, checkTime)
	default:
		return integerWriters[f.Type.Kind()](f)
	}
}

func newIndexWriter(f records.Field, kind event.Kind) columnWriter {
	node := timestampNode
	if kind == event.Positional || kind == event.Ticks {
		node = pq.Int(64)
	}
	return encoder(f, node, int64Values[int64], nil)
}

// checkString refuses what would make the whole file unreadable to pandas and
// polars.
func checkString(s string) error {
	if !utf8.ValidString(s) {
		return fmt.Errorf("%.40q is not UTF-8", s)
	}
	return nil
}

func checkTime(t time.Time) error {
	if _, err := event.FromTime(t); err != nil {
		return fmt.Errorf("time %s is outside the years 1677 to 2262 of a nanosecond timestamp; "+
			"a nil *time.Time writes a null", t.Format(time.RFC3339Nano))
	}
	return nil
}

var integerWriters = map[reflect.Kind]func(records.Field) columnWriter{
	reflect.Int: integerEncoder[int], reflect.Uint: integerEncoder[uint],
	reflect.Int8: integerEncoder[int8], reflect.Uint8: integerEncoder[uint8],
	reflect.Int16: integerEncoder[int16], reflect.Uint16: integerEncoder[uint16],
	reflect.Int32: integerEncoder[int32], reflect.Uint32: integerEncoder[uint32],
	reflect.Int64: integerEncoder[int64], reflect.Uint64: integerEncoder[uint64],
	reflect.Uintptr: integerEncoder[uintptr],
}

func integerEncoder[F records.Integer](f records.Field) columnWriter {
	bits := f.Type.Bits()
	if kind := f.Type.Kind(); kind == reflect.Int || kind == reflect.Uint || kind == reflect.Uintptr {
		bits = 64 // the same file on every machine
	}
	node := pq.Int(bits)
	if ^F(0) > 0 {
		node = pq.Uint(bits)
	}
	if bits == 64 {
		return encoder(f, node, int64Values[F], nil)
	}
	return encoder(f, node, int32Values[F], nil)
}

// encoder makes the writer of a field laid out as F. check may be nil.
func encoder[F any](f records.Field, node pq.Node, convert func([]pq.Value, []F), check func(F) error) columnWriter {
	if f.Nullable {
		node = pq.Optional(node)
	}
	scratch := make([]F, stepRows)
	return columnWriter{f.Name, node, func(dst []pq.Value, src records.View, column int) (int, error) {
		present := gather(scratch[:len(dst)], src, f)
		for i := 0; check != nil && i < len(present); i++ {
			if err := check(present[i]); err != nil {
				return recordOf[F](src, f, i), err
			}
		}
		convert(dst, present)
		// Make room for the nulls, from the back. Other columns need no levels.
		for i, n := len(dst)-1, len(present); f.Nullable && i >= 0; i-- {
			if *records.Cell[*F](src, i, f.Offset) == nil {
				dst[i] = pq.NullValue().Level(0, 0, column)
			} else {
				n--
				dst[i] = dst[n].Level(0, 1, column)
			}
		}
		return len(dst), nil
	}}
}

// schemaOf keeps the columns in order, where a pq.Group sorts them by name.
func schemaOf(columns []columnWriter) *pq.Schema {
	root := orderedGroup{Group: pq.Group{}}
	for _, c := range columns {
		root.Group[c.name] = c.node
		root.fields = append(root.fields, pq.Group{c.name: c.node}.Fields()...)
	}
	return pq.NewSchema("schema", root)
}

type orderedGroup struct {
	pq.Group
	fields []pq.Field
}

func (g orderedGroup) Fields() []pq.Field { return g.fields }
