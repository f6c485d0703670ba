package parquet

import (
	"time"
	"unsafe"

	pq "github.com/parquet-go/parquet-go"

	"github.com/braid/braid/connectors/parquet/internal/records"
)

// Each type has a loop of its own, so that its constructor is inlined. Returning
// a pq.Value from a call costs more than compressing it.

func doubleValues(dst []pq.Value, src []float64) {
	for i, v := range src {
		dst[i] = pq.DoubleValue(v)
	}
}

func floatValues(dst []pq.Value, src []float32) {
	for i, v := range src {
		dst[i] = pq.FloatValue(v)
	}
}

func booleanValues(dst []pq.Value, src []bool) {
	for i, v := range src {
		dst[i] = pq.BooleanValue(v)
	}
}

func int32Values[F records.Integer](dst []pq.Value, src []F) {
	for i, v := range src {
		dst[i] = pq.Int32Value(int32(v))
	}
}

func int64Values[F records.Integer](dst []pq.Value, src []F) {
	for i, v := range src {
		dst[i] = pq.Int64Value(int64(v))
	}
}

func timeValues(dst []pq.Value, src []time.Time) {
	for i, v := range src {
		dst[i] = pq.Int64Value(v.UnixNano())
	}
}

// stringValues does not copy. The library copies the bytes and never writes to
// them.
func stringValues(dst []pq.Value, src []string) {
	for i, v := range src {
		dst[i] = pq.ByteArrayValue(unsafe.Slice(unsafe.StringData(v), len(v)))
	}
}

// gather returns the values of field f that are not nil. room has a place for
// each record.
func gather[F any](room []F, src records.View, f records.Field) []F {
	switch {
	case f.Nullable:
		present := room[:0]
		for i := range room {
			if v := *records.Cell[*F](src, i, f.Offset); v != nil {
				present = append(present, *v)
			}
		}
		return present
	case src.Stride == unsafe.Sizeof(room[0]):
		return unsafe.Slice(records.Cell[F](src, 0, 0), len(room))
	}
	for i := range room {
		room[i] = *records.Cell[F](src, i, f.Offset)
	}
	return room
}

// recordOf returns the record that value n of [gather] came from.
func recordOf[F any](src records.View, f records.Field, n int) int {
	for i := 0; f.Nullable && i <= n; i++ {
		if *records.Cell[*F](src, i, f.Offset) == nil {
			n++
		}
	}
	return n
}
