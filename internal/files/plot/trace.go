package plot

import (
	"math"

	"github.com/braid/braid/event"
)

// maxColumns bounds a summary. Widening about halves the columns, and half of
// this is still several to a pixel.
const maxColumns = 8192

type point struct {
	at    event.Index
	value float64
}

// column stands for a run of neighbouring points.
type column struct {
	first, low, high, last point
	afterGap               bool // a gap parts first from the column before
}

func (c *column) absorb(next column) {
	if next.low.value < c.low.value {
		c.low = next.low
	}
	if next.high.value > c.high.value {
		c.high = next.high
	}
	c.last = next.last
}

// points returns the column's four points in index order.
func (c *column) points() [4]point {
	falls := c.high.at < c.low.at || c.high.at == c.low.at && c.last.value < c.first.value
	if falls {
		return [4]point{c.first, c.high, c.low, c.last}
	}
	return [4]point{c.first, c.low, c.high, c.last}
}

// trace summarises a sequence of values as columns 1<<shift indexes wide. Only
// columns that hold a value are stored, and they double in width when there
// are too many, so the range need not be known in advance.
type trace struct {
	columns []column
	shift   uint
	inGap   bool
	seen    interval // gaps included
}

func (t *trace) add(at event.Index, v float64) {
	t.seen.include(at)
	if !finite(v) {
		t.inGap = true
		return
	}
	p := point{at, v}
	if n := len(t.columns); n > 0 && t.columns[n-1].last.at>>t.shift == at>>t.shift {
		c := &t.columns[n-1]
		if v < c.low.value {
			c.low = p
		}
		if v > c.high.value {
			c.high = p
		}
		c.last = p
	} else {
		t.open(p)
	}
	t.inGap = false
}

// open starts a column at p.
func (t *trace) open(p point) {
	t.columns = append(t.columns, column{p, p, p, p, t.inGap})
	for len(t.columns) >= maxColumns {
		t.shift++
		t.columns = regroup(t.columns[:0], t.columns, func(i event.Index) int64 { return int64(i >> t.shift) })
	}
}

// regroup appends columns to dst, joining neighbours that start in one group.
func regroup(dst, columns []column, group func(event.Index) int64) []column {
	for _, c := range columns {
		if n := len(dst); n > 0 && group(dst[n-1].first.at) == group(c.first.at) {
			dst[n-1].absorb(c)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

// runs returns the unbroken stretches of t, with at most four points for each
// pixel column of x. A gap within one pixel column does not show.
func (t *trace) runs(x indexScale) [][]point {
	var runs [][]point
	for _, c := range regroup(nil, t.columns, func(i event.Index) int64 { return int64(x.pixel(i)) }) {
		if c.afterGap || runs == nil {
			runs = append(runs, []point{c.first})
		}
		run := &runs[len(runs)-1]
		for _, p := range c.points() {
			if p != (*run)[len(*run)-1] {
				*run = append(*run, p)
			}
		}
	}
	return runs
}

func (t *trace) values() (b bounds) {
	for _, c := range t.columns {
		b.include(c.low.value)
		b.include(c.high.value)
	}
	return b
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
