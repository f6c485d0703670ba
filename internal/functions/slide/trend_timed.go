package slide

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/functions/formula"
)

// stamped is a sample with its index.
type stamped struct {
	at event.Index `checkpoint:"at"`
	x  float64     `checkpoint:"x"`
}

// since returns how long after the pivot s is.
func (s stamped) since(pivot stamped) float64 {
	if s.at < pivot.at {
		return -float64(offset.Between(s.at, pivot.at))
	}
	return float64(offset.Between(pivot.at, s.at))
}

// stamping gives windows of stamped samples the indexes of plain ones.
func stamping[Out any](inner func() State[stamped, Out]) func() State[float64, Out] {
	states := formula.States(0, nil, func() formula.Formula[float64, Out] { return &stamper[Out]{inner()} })
	return func() State[float64, Out] { return states() }
}

type stamper[Out any] struct {
	window State[stamped, Out] `checkpoint:"window"`
}

func (s *stamper[Out]) Run(at []event.Index, in []float64, out []Out) {
	for i, x := range in {
		out[i] = s.window.Step(at[i], stamped{at[i], x})
	}
}

// timedSums holds the sums of t to t⁴, and of d, t·d and t²·d, where t is an index
// and d a sample, each less the pivot's.
type timedSums struct {
	t1     float64 `checkpoint:"t1"`
	t2     float64 `checkpoint:"t2"`
	t3     float64 `checkpoint:"t3"`
	t4     float64 `checkpoint:"t4"`
	d      float64 `checkpoint:"d"`
	td     float64 `checkpoint:"td"`
	ttd    float64 `checkpoint:"ttd"`
	moves  float64 `checkpoint:"moves"`  // how often the index changes, on the way to or from the pivot
	latest stamped `checkpoint:"latest"` // the sample that was added last; as a cell, its sample
}

// add takes in v, which is next to neighbour, on the side away from the pivot.
func (s *timedSums) add(v, neighbour, pivot stamped) {
	t, d := v.since(pivot), v.x-pivot.x
	tt := float64(t * t)
	s.t1, s.t2, s.t3, s.t4 = s.t1+t, s.t2+tt, s.t3+float64(tt*t), s.t4+float64(tt*tt)
	s.d, s.td, s.ttd = s.d+d, s.td+float64(t*d), s.ttd+float64(tt*d)
	if v.at != neighbour.at {
		s.moves++
	}
	s.latest = v
}

type timedBlock = Block[stamped, timedSums]

// timed aggregates samples that are unevenly spaced.
type timed struct{}

// Zeros is only asked for the empty aggregate, since a span has no padding.
func (timed) Zeros(int, stamped) timedSums { return timedSums{} }

func (timed) Fold(cells []timedSums, pivot stamped) {
	tail := timedSums{latest: pivot}
	for i := len(cells) - 1; i >= 0; i-- {
		v := cells[i].latest
		cells[i] = tail
		tail.add(v, tail.latest, pivot)
	}
}

// pushTimed returns the window's means of each sum, and its number of moves.
func pushTimed(b *timedBlock, cell *timedSums, v stamped, n float64) timedSums {
	t := &b.Total
	if t.moves == 0 {
		t.latest.at = b.Pivot.at
	}
	t.add(v, t.latest, b.Pivot)
	means := timedSums{
		t1: (t.t1 + cell.t1) / n, t2: (t.t2 + cell.t2) / n, t3: (t.t3 + cell.t3) / n, t4: (t.t4 + cell.t4) / n,
		d: (t.d + cell.d) / n, td: (t.td + cell.td) / n, ttd: (t.ttd + cell.ttd) / n,
		moves: t.moves + cell.moves,
	}
	cell.latest = v
	return means
}

type timedLine[Out ~line] struct {
	timed
	unit float64
}

func (k timedLine[Out]) Push(b *timedBlock, cell *timedSums, v stamped, n float64) Out {
	m := pushTimed(b, cell, v, n)
	slope := ratio(m.td-float64(m.t1*m.d), m.t2-float64(m.t1*m.t1))
	value := m.d + float64(slope*(v.since(b.Pivot)-m.t1))
	return Out(line{b.Pivot.x + value, slope * k.unit})
}

type timedParabola[Out ~parabola] struct {
	timed
	unit float64
}

// Push adds to the line a multiple of u² − lean·u − mean u², where u is the index
// less its mean. lean makes that uncorrelated with any line.
func (k timedParabola[Out]) Push(b *timedBlock, cell *timedSums, v stamped, n float64) Out {
	m := pushTimed(b, cell, v, n)
	if m.moves < 2 {
		return Out(parabola{nan, nan, nan})
	}
	// The means of the powers of u, and of their products with d less its mean.
	square := float64(m.t1 * m.t1)
	u2 := m.t2 - square
	u3 := m.t3 - float64(m.t1*(float64(3*u2)+square))
	u4 := m.t4 - float64(4*m.t1*u3) - float64(square*(float64(6*u2)+square))
	ud := m.td - float64(m.t1*m.d)
	uud := m.ttd - float64(m.t2*m.d) - float64(2*m.t1*ud)

	slope, lean := ratio(ud, u2), ratio(u3, u2)
	bend := ratio(uud-float64(lean*ud), u4-float64(lean*u3)-float64(u2*u2))
	u := v.since(b.Pivot) - m.t1
	value := m.d + float64(slope*u) + float64(bend*(float64(u*(u-lean))-u2))
	slope += float64(bend * (u + u - lean))
	return Out(parabola{b.Pivot.x + value, slope * k.unit, 2 * bend * k.unit * k.unit})
}
