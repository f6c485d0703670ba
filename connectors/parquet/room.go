package parquet

import (
	"reflect"

	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/internal/base/untyped"
)

// room is the memory that a batch is read into, column by column.
type room interface {
	// reserve returns n records to fill.
	reserve(n int) records.View
	// clear zeroes them.
	clear()
	// filled returns them as values. The slice is good until the next reserve.
	filled() untyped.Slice
}

// valueRoom is the room for values whose fields are the columns.
type valueRoom struct {
	typ         *untyped.Type
	all, values untyped.Slice // values is the start of all
}

func (r *valueRoom) reserve(n int) records.View {
	if n > r.all.Len() {
		r.all = r.typ.Make(max(n, 2*r.all.Len()))
	}
	r.values = r.all.Range(0, n)
	return records.OfUntyped(r.values)
}

func (r *valueRoom) clear() {
	reflect.SliceAt(r.typ.Reflect, r.values.First(), r.values.Len()).Clear()
}

func (r *valueRoom) filled() untyped.Slice { return r.values }

var rowType = untyped.TypeOf[event.Row]()

// rowRoom is the room for rows. It copies each out of the batch's cells, so that a
// reader who keeps one row does not keep them all.
type rowRoom struct {
	width int
	cells []float64
	rows  []event.Row
	slab  slab.Rows
}

func (r *rowRoom) reserve(n int) records.View {
	return records.Of(records.Resize(&r.cells, n*r.width), r.width)
}

func (r *rowRoom) clear() { clear(r.cells) }

func (r *rowRoom) filled() untyped.Slice {
	rows := records.Resize(&r.rows, len(r.cells)/r.width)
	for i := range rows {
		rows[i] = r.slab.Next(r.width)
		copy(rows[i], r.cells[i*r.width:])
	}
	return untyped.SliceOf(rowType, rows)
}
