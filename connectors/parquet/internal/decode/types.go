package decode

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

const day = 24 * time.Hour

// decoder appends the values of a page or a dictionary to dst. The functions
// that return one return nil if the column's type has no such reading.
type decoder[V any] func(dst []V, data encoding.Values) []V

func logicalType(t pq.Type) format.LogicalTypeValue {
	if l := t.LogicalType(); l != nil {
		return l.Value
	}
	return nil
}

func isUnsigned(t pq.Type) bool {
	l, ok := logicalType(t).(*format.IntType)
	return ok && !l.IsSigned
}

func isInteger(t pq.Type) bool {
	switch logicalType(t).(type) {
	case nil, *format.IntType:
		return t.Kind() == pq.Int32 || t.Kind() == pq.Int64
	}
	return false
}

// lacksUnit reports a type of times whose unit is none that the format names.
func lacksUnit(t pq.Type) bool {
	switch l := logicalType(t).(type) {
	case *format.TimestampType:
		return l.Unit.Value == nil
	case *format.TimeType:
		return l.Unit.Value == nil
	}
	return false
}

// timeUnit returns the unit of a timestamp or date stored as an integer, and 0
// for any other type.
func timeUnit(t pq.Type) time.Duration {
	switch l := logicalType(t).(type) {
	case *format.TimestampType:
		return l.Unit.Value.Duration()
	case *format.DateType:
		return day
	}
	return 0
}

func appendAs[V, S int32 | uint32 | int64 | uint64 | float32 | float64](dst []V, src []S) []V {
	for _, v := range src {
		dst = append(dst, V(v))
	}
	return dst
}

// physical reads the numbers as they are stored. As int64, an unsigned 64-bit
// column keeps its bits.
func physical[V int64 | float64](t pq.Type) decoder[V] {
	unsigned := isUnsigned(t)
	return func(dst []V, data encoding.Values) []V {
		switch kind := data.Kind(); {
		case kind == encoding.Double:
			return appendAs(dst, data.Double())
		case kind == encoding.Float:
			return appendAs(dst, data.Float())
		case kind == encoding.Int32 && unsigned:
			return appendAs(dst, data.Uint32())
		case kind == encoding.Int32:
			return appendAs(dst, data.Int32())
		case unsigned:
			return appendAs(dst, data.Uint64())
		default:
			return appendAs(dst, data.Int64())
		}
	}
}

// mapped converts each value that a decoder gives.
func mapped[V, S any](decode decoder[S], convert func(S) V) decoder[V] {
	var scratch []S
	return func(dst []V, data encoding.Values) []V {
		scratch = decode(scratch[:0], data)
		for _, v := range scratch {
			dst = append(dst, convert(v))
		}
		return dst
	}
}

func numbers(t pq.Type) decoder[float64] {
	if l, ok := logicalType(t).(*format.DecimalType); ok {
		scale := int(l.Scale)
		if t.Kind() == pq.Int32 || t.Kind() == pq.Int64 {
			return mapped(physical[int64](t), func(n int64) float64 { return smallDecimal(n, scale) })
		}
		return mapped(byteStrings, func(b []byte) float64 { return wideDecimal(b, scale) })
	}
	switch {
	case t.Kind() == pq.Double, t.Kind() == pq.Float, isInteger(t):
		return physical[float64](t)
	case t.Kind() == pq.Boolean:
		return bits(0.0, 1.0)
	}
	return nil
}

// smallDecimal returns the float64 nearest to n over ten to the scale.
func smallDecimal(n int64, scale int) float64 {
	if n > -1<<53 && n < 1<<53 && scale >= 0 && scale <= 22 {
		return float64(n) / math.Pow10(scale) // both are exact, so this rounds once
	}
	return parseDecimal(strconv.FormatInt(n, 10), scale)
}

// wideDecimal is smallDecimal for a big-endian two's complement integer.
func wideDecimal(b []byte, scale int) float64 {
	var sign byte
	if len(b) > 0 && b[0] >= 0x80 {
		sign = 0xff
	}
	for len(b) > 8 && b[0] == sign && b[1]&0x80 == sign&0x80 {
		b = b[1:]
	}
	if len(b) <= 8 {
		word := [8]byte{sign, sign, sign, sign, sign, sign, sign, sign}
		copy(word[8-len(b):], b)
		return smallDecimal(int64(binary.BigEndian.Uint64(word[:])), scale)
	}
	n := new(big.Int).SetBytes(b)
	if sign != 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return parseDecimal(n.String(), scale)
}

func parseDecimal(digits string, scale int) float64 {
	v, _ := strconv.ParseFloat(digits+"e"+strconv.Itoa(-scale), 64) // an infinity if too large
	return v
}

// bits reads booleans. It may append up to seven values too many.
func bits[V any](no, yes V) decoder[V] {
	return func(dst []V, data encoding.Values) []V {
		for _, b := range data.Boolean() {
			for i := range 8 {
				dst = append(dst, [2]V{no, yes}[b>>i&1])
			}
		}
		return dst
	}
}

// byteStrings gives slices of the page itself.
func byteStrings(dst [][]byte, data encoding.Values) [][]byte {
	if data.Kind() == encoding.FixedLenByteArray {
		all, size := data.FixedLenByteArray()
		for ; size > 0 && len(all) >= size; all = all[size:] {
			dst = append(dst, all[:size])
		}
		return dst
	}
	all, offsets := data.ByteArray()
	for i := 1; i < len(offsets); i++ {
		dst = append(dst, all[offsets[i-1]:offsets[i]])
	}
	return dst
}

func texts(t pq.Type) decoder[string] {
	if _, decimal := logicalType(t).(*format.DecimalType); decimal || t.Kind() != pq.ByteArray {
		return nil
	}
	return mapped(byteStrings, func(b []byte) string { return string(b) })
}

func times(t pq.Type) decoder[time.Time] {
	switch unit := timeUnit(t); {
	case unit == day:
		return mapped(physical[int64](t), func(n int64) time.Time { return time.Unix(n*86400, 0).UTC() })
	case unit != 0:
		perSecond := int64(time.Second / unit)
		return mapped(physical[int64](t), func(n int64) time.Time {
			return time.Unix(n/perSecond, n%perSecond*int64(unit)).UTC()
		})
	}
	return nil
}

func int96s(dst []deprecated.Int96, data encoding.Values) []deprecated.Int96 {
	return append(dst, data.Int96()...)
}

// julianTime reads an INT96 timestamp, as Spark and Impala write them: the
// nanoseconds into a day, then its Julian day number. Some writers count back
// from the day's start for a time before 1970. A negative day is what is left of
// a time that overflowed in the writer.
func julianTime(v deprecated.Int96) (time.Time, error) {
	const epoch = 2440588 // 1970-01-01
	days, into := int64(int32(v[2])), time.Duration(v[1])<<32|time.Duration(v[0])
	if days < 0 || into < -day || into > day {
		return time.Time{}, fmt.Errorf("an INT96 time is out of range: %d ns into Julian day %d", int64(into), days)
	}
	return time.Unix((days-epoch)*86400, int64(into)).UTC(), nil
}
