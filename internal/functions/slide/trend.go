package slide

// These have the fields of window.Line and window.Parabola.
type (
	line     = struct{ Value, Slope float64 }
	parabola = struct{ Value, Slope, Acceleration float64 }
)

// Lines returns a maker of windows that fit a line. Over a span, the slope is for
// unit ticks of the index.
func Lines[Out ~line](s Shape, unit float64) func() State[float64, Out] {
	if s.Count > 0 {
		return Aggregate(s, evenLine[Out]{})
	}
	return stamping(Aggregate(s, timedLine[Out]{unit: unit}))
}

// Parabolas is [Lines] for a parabola.
func Parabolas[Out ~parabola](s Shape, unit float64) func() State[float64, Out] {
	if s.Count > 0 {
		return Aggregate(s, evenParabola[Out]{})
	}
	return stamping(Aggregate(s, timedParabola[Out]{unit: unit}))
}

// leverage holds Σd, Σk·d and Σk²·d, where d is a sample less the pivot and k is
// its place, counted from the pivot. As a cell it holds a sample in d.
type leverage struct {
	d    float64 `checkpoint:"d"`
	kd   float64 `checkpoint:"kd"`
	kkd  float64 `checkpoint:"kkd"`
	next float64 `checkpoint:"next"` // in a running block, the place of the next sample
}

func (l leverage) add(k, d float64) leverage {
	kd := float64(k * d)
	return leverage{l.d + d, l.kd + kd, l.kkd + float64(k*kd), k + 1}
}

type leverBlock = Block[float64, leverage]

// even aggregates samples that are evenly spaced.
type even struct{}

func (even) Zeros(n int, pivot float64) leverage {
	if n == 0 {
		return leverage{}
	}
	k := float64(n)
	places := k * (k + 1) / 2
	return leverage{d: -pivot * k, kd: pivot * places, kkd: -pivot * (places * (k + k + 1) / 3)}
}

func (even) Fold(cells []leverage, pivot float64) {
	var tail leverage
	k := 0.0
	for i := len(cells) - 1; i >= 0; i-- {
		k--
		cells[i], tail = tail, tail.add(k, cells[i].d-pivot)
	}
}

// lineFit holds what a line through n evenly spaced samples needs of n.
type lineFit struct{ half, perSample, perSpread float64 }

func newLineFit(n float64) lineFit {
	return lineFit{float64((n - 1) / 2), 1 / n, 12 / ((n - 1) * n * (n + 1))}
}

// through fits the samples with the sums d and kd. The newest is at the place k,
// and the value is less the pivot.
func (f lineFit) through(d, kd, k float64) (value, slope float64) {
	slope = float64((kd - float64((k-f.half)*d)) * f.perSpread)
	return float64(d*f.perSample) + float64(slope*f.half), slope
}

type evenLine[Out ~line] struct{ even }

// Fold leaves out the sum that only a parabola needs.
func (evenLine[Out]) Fold(cells []leverage, pivot float64) {
	var k, d, kd float64
	for i := len(cells) - 1; i >= 0; i-- {
		cell := &cells[i]
		sample := cell.d - pivot
		cell.d, cell.kd = d, kd
		k--
		d, kd = d+sample, kd+float64(k*sample)
	}
}

func (evenLine[Out]) Push(b *leverBlock, cell *leverage, v, n float64) Out {
	cells, out := [1]leverage{{d: cell.d, kd: cell.kd}}, [1]line{}
	scanLines(b, cells[:], []float64{v}, out[:], n)
	cell.d = v
	return Out(out[0])
}

func (evenLine[Out]) Scan(b *leverBlock, cells []leverage, in []float64, out []Out, n []float64) int {
	return scanLines(b, cells, in, underlying[line](out), n[0])
}

// scanLines pushes samples into windows that each hold n, as those of one Scan of a
// count window do.
func scanLines(b *leverBlock, cells []leverage, in []float64, out []line, n float64) (i int) {
	k, d, kd, pivot, fit := b.Total.next, b.Total.d, b.Total.kd, b.Pivot, newLineFit(n)
	cells, out = cells[:len(in)], out[:len(in)]
	for ; i < len(in) && !isNaN(in[i]); i++ {
		cell, v := &cells[i], in[i]
		d, kd = d+(v-pivot), kd+float64(k*(v-pivot))
		value, slope := fit.through(d+cell.d, kd+cell.kd, k)
		cell.d, out[i] = v, line{pivot + value, slope}
		k++
	}
	b.Total.next, b.Total.d, b.Total.kd = k, d, kd
	return i
}

type evenParabola[Out ~parabola] struct{ even }

// Push adds to the line a multiple of u² − mean u², where u is the place counted
// from the middle of the window. That is uncorrelated with any line.
func (evenParabola[Out]) Push(b *leverBlock, cell *leverage, v, n float64) Out {
	k := b.Total.next
	b.Total = b.Total.add(k, v-b.Pivot)
	d, kd, kkd := b.Total.d+cell.d, b.Total.kd+cell.kd, b.Total.kkd+cell.kkd
	cell.d = v
	if n < 3 {
		return Out(parabola{nan, nan, nan})
	}
	value, slope := newLineFit(n).through(d, kd, k)
	half := float64((n - 1) / 2)
	middle, spread := k-half, (n-1)*(n+1)/12
	bend := kkd - float64(2*middle*kd) + float64((float64(middle*middle)-spread)*d)
	bend = float64(bend * (15 / (spread * n * (n - 2) * (n + 2))))
	value += float64(bend * (float64(half*half) - spread))
	return Out(parabola{b.Pivot + value, slope + float64(2*bend*half), 2 * bend})
}
