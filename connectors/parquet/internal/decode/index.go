package decode

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/event"
)

var indexType = reflect.TypeFor[event.Index]()

// AsIndex returns the reader of the column into event.Index values, and their kind.
// A unit other than 0 makes times of plain integers.
func (c Column) AsIndex(unit time.Duration) (Reader, event.Kind, error) {
	return bindIndex(binding{c.pages, records.Field{Type: indexType}, errors.New("the index is null")}, unit)
}

func bindIndex(b binding, unit time.Duration) (Reader, event.Kind, error) {
	t := b.column.Type()
	switch {
	case t.Kind() == pq.Int96:
		return bind(b, int96s, 0, julianIndex), event.Times, nil
	case timeUnit(t) != 0:
		unit = timeUnit(t)
	case !isInteger(t):
		return nil, 0, fmt.Errorf("column %q holds %v, but an index needs timestamps, dates or integers", b.column.Name(), t)
	case unit == 0:
		return bindInteger[event.Index](b), event.Ticks, nil
	}
	least, most := math.MinInt64/int64(unit), math.MaxInt64/int64(unit)
	if isUnsigned(t) {
		least = 0
	}
	r := bind(b, physical[int64](t), 0, func(n int64) (event.Index, error) {
		if n < least || n > most {
			return 0, fmt.Errorf("%d times %v since 1970 is out of range: an index holds times from 1677-09-21 to 2262-04-11", n, unit)
		}
		return event.Index(n * int64(unit)), nil
	}).(*converter[int64, event.Index])
	if b.field.Nullable {
		return r, event.Times, nil
	}
	offset := b.field.Offset
	r.bulk = func(dst records.View, at int, run []int64) int {
		for i, n := range run {
			if n < least || n > most {
				return i
			}
			*records.Cell[int64](dst, at+i, offset) = n * int64(unit)
		}
		return len(run)
	}
	return r, event.Times, nil
}

func julianIndex(v deprecated.Int96) (event.Index, error) {
	t, err := julianTime(v)
	if err != nil {
		return 0, err
	}
	return event.FromTime(t)
}
