// Package slab allocates rows and texts a few at a time.
package slab

import "github.com/braid/braid/event"

// cells is the size of one allocation. A row that is kept keeps its whole slab
// alive, so a slab is only as large as it takes to make allocation cheap.
const cells = 64

// Rows cuts rows from slabs of 512 bytes. It never reuses one, so a row stays
// valid for as long as it is kept. The zero value is ready to use.
type Rows struct{ free []float64 }

// Next returns a row of zeros with no spare capacity.
func (r *Rows) Next(width int) event.Row {
	if len(r.free) < width {
		r.free = make([]float64, max(width, cells))
	}
	row := r.free[:width:width]
	r.free = r.free[width:]
	return row
}
