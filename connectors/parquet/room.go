package parquet

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/slab"
)

// room is the memory that a batch is read into, column by column.
type room[T any] interface {
	// reserve returns n records to fill.
	reserve(n int) records
	// clear zeroes them.
	clear()
	// filled returns them as values. The slice is good until the next reserve.
	filled() []T
}

// valueRoom is the room for values whose fields are the columns.
type valueRoom[T any] struct{ values []T }

func (r *valueRoom[T]) reserve(n int) records { return recordsOf(resize(&r.values, n), 1) }
func (r *valueRoom[T]) clear()                { clear(r.values) }
func (r *valueRoom[T]) filled() []T           { return r.values }

// rowRoom is the room for rows. It copies each out of the batch's cells, so that a
// reader who keeps one row does not keep them all.
type rowRoom struct {
	width int
	cells []float64
	rows  []event.Row
	slab  slab.Rows
}

func (r *rowRoom) reserve(n int) records { return recordsOf(resize(&r.cells, n*r.width), r.width) }

func (r *rowRoom) clear() { clear(r.cells) }

func (r *rowRoom) filled() []event.Row {
	rows := resize(&r.rows, len(r.cells)/r.width)
	for i := range rows {
		rows[i] = r.slab.Next(r.width)
		copy(rows[i], r.cells[i*r.width:])
	}
	return rows
}
