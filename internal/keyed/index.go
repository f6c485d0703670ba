package keyed

// index finds slots by the hashes of their keys, by linear probing. Unlike a Go
// map it does not hold the keys a second time, and takes 8 bytes a cell.
type index struct {
	cells []cell // their number is a power of two
	used  int
}

type cell struct {
	hash uint32
	id   ID
}

func newIndex() index { return index{cells: make([]cell, 4)} }

func (x *index) mask() uint32 { return uint32(len(x.cells) - 1) }

// crowded reports whether the index should grow. One that fits in the cache is
// kept emptier, since there a collision costs more than the room.
func (x *index) crowded() bool {
	const cached = 1 << 15
	if len(x.cells) < cached {
		return x.used >= len(x.cells)/4
	}
	return x.used >= len(x.cells)/2
}

func (x *index) add(c cell) {
	if x.crowded() {
		old := x.cells
		x.cells = make([]cell, 2*len(old))
		for _, c := range old {
			if c.id != 0 {
				x.place(c)
			}
		}
	}
	x.place(c)
	x.used++
}

func (x *index) place(c cell) {
	mask := x.mask()
	i := c.hash & mask
	for x.cells[i].id != 0 {
		i = (i + 1) & mask
	}
	x.cells[i] = c
}

// remove takes a cell out, and moves back the cells that had probed past it, so
// that no search stops early at the hole.
func (x *index) remove(c cell) {
	mask := x.mask()
	hole := c.hash & mask
	for x.cells[hole].id != c.id {
		hole = (hole + 1) & mask
	}
	for i := (hole + 1) & mask; x.cells[i].id != 0; i = (i + 1) & mask {
		probed := (i - x.cells[i].hash) & mask
		if probed >= (i-hole)&mask {
			x.cells[hole] = x.cells[i]
			hole = i
		}
	}
	x.cells[hole] = cell{}
	x.used--
}
