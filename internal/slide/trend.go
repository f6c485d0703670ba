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
	d, kd, kkd float64
	next       float64 // in a running block, the place of the next sample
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

// lineThrough fits a line to n samples with the sums d and kd. The newest is at
// the place k, and the value is less the pivot.
func lineThrough(d, kd, k, n float64) (value, slope float64) {
	half := float64((n - 1) / 2)
	slope = (kd - float64((k-half)*d)) * 6 / (half * n * (n + 1))
	return d/n + float64(slope*half), slope
}

type evenLine[Out ~line] struct{ even }

func (evenLine[Out]) Push(b *leverBlock, cell *leverage, v, n float64) Out {
	k := b.Total.next
	b.Total = b.Total.add(k, v-b.Pivot)
	value, slope := lineThrough(b.Total.d+cell.d, b.Total.kd+cell.kd, k, n)
	cell.d = v
	return Out(line{b.Pivot + value, slope})
}

func (evenLine[Out]) Scan(b *leverBlock, cells []leverage, in []float64, out []Out, n []float64) (i int) {
	total, pivot := b.Total, b.Pivot
	cells, out, n = cells[:len(in)], out[:len(in)], n[:len(in)]
	for ; i < len(in) && !isNaN(in[i]); i++ {
		k, cell := total.next, &cells[i]
		total = total.add(k, in[i]-pivot)
		value, slope := lineThrough(total.d+cell.d, total.kd+cell.kd, k, n[i])
		cell.d, out[i] = in[i], Out(line{pivot + value, slope})
	}
	b.Total = total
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
	value, slope := lineThrough(d, kd, k, n)
	half := float64((n - 1) / 2)
	middle, spread := k-half, (n-1)*(n+1)/12
	bend := kkd - float64(2*middle*kd) + float64((float64(middle*middle)-spread)*d)
	bend *= 15 / (spread * n * (n - 2) * (n + 2))
	value += float64(bend * (float64(half*half) - spread))
	return Out(parabola{b.Pivot + value, slope + float64(2*bend*half), 2 * bend})
}
