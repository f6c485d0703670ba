package slide

import (
	"math"

	"github.com/braid/braid/event"
	nans "github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/scale"
)

// Pair is a sample of two numbers, x and y.
type Pair = event.Pair[float64, float64]

// products holds the sums of x, y, x², y² and xy, each less the pivot. As a
// cell it holds a sample in x and y.
type products struct {
	x  float64 `checkpoint:"x"`
	y  float64 `checkpoint:"y"`
	xx float64 `checkpoint:"xx"`
	yy float64 `checkpoint:"yy"`
	xy float64 `checkpoint:"xy"`
}

type pairBlock = Block[Pair, products]

// comoments aggregates pairs.
type comoments struct{}

func (comoments) Zeros(n int, pivot Pair) products {
	if n == 0 {
		return products{}
	}
	x, y := float64(n)*-pivot.A, float64(n)*-pivot.B
	return products{x, y, x * -pivot.A, y * -pivot.B, x * -pivot.B}
}

// Tidy implements [tidier].
func (comoments) Tidy(samples []products) {
	for i, c := range samples {
		samples[i] = products{x: c.x, y: c.y}
	}
}

func (comoments) Fold(cells []products, pivot Pair) {
	if vector {
		foldPairsAVX2(cells, pivot.A, pivot.B)
		return
	}
	var x, y, xx, yy, xy float64
	for i := len(cells) - 1; i >= 0; i-- {
		c := &cells[i]
		dx, dy := c.x-pivot.A, c.y-pivot.B
		c.x, c.y, c.xx, c.yy, c.xy = x, y, xx, yy, xy
		x, y, xx, yy, xy = x+dx, y+dy, xx+float64(dx*dx), yy+float64(dy*dy), xy+float64(dx*dy)
	}
}

// pushPair returns the window's Σx and Σy about the pivot, and n times its
// sums of products about the means.
func pushPair(b *pairBlock, c *products, v Pair, n float64) (x, y, xx, yy, xy float64) {
	t, dx, dy := &b.Total, v.A-b.Pivot.A, v.B-b.Pivot.B
	t.x += dx
	t.y += dy
	t.xx += float64(dx * dx)
	t.yy += float64(dy * dy)
	t.xy += float64(dx * dy)
	x, y = t.x+c.x, t.y+c.y
	c.x, c.y = v.A, v.B
	return x, y, scatter(x, t.xx+c.xx, n), scatter(y, t.yy+c.yy, n), float64(n*(t.xy+c.xy)) - float64(x*y)
}

// Cov is the kernel of the sample covariance.
type Cov struct{ comoments }

// Push implements [Kernel].
func (Cov) Push(b *pairBlock, cell *products, v Pair, n float64) float64 {
	_, _, _, _, xy := pushPair(b, cell, v, n)
	return scale.Finite(xy / (n * (n - 1)))
}

// Scan pushes many samples.
func (k Cov) Scan(b *pairBlock, cells []products, in []Pair, out, n []float64) (i int) {
	for ; i < len(in) && !missing(in[i]); i++ {
		out[i] = k.Push(b, &cells[i], in[i], n[i])
	}
	return i
}

// Sweep takes whole blocks.
func (Cov) Sweep(cells []products, in []Pair, out []float64, tails *tailSpace) bool {
	return sweepProducts(cells, in, out, tails, covariance)
}

// relation says what to give of a window of pairs. The assembly relies
// on the order of its values.
type relation int

const (
	covariance relation = iota
	correlated
	slope
)

func sweepPairs(in []Pair, out []float64, tails *tailSpace, give relation) bool {
	return !nans.Any(nans.Floats(in, 2)) && sweepPairsAVX2(&in[0], &out[0], tails, len(in)-len(out), len(out), give)
}

func sweepProducts(cells []products, in []Pair, out []float64, tails *tailSpace, give relation) bool {
	if !sweepPairs(in, out, tails, give) {
		return false
	}
	for i, v := range in[len(out):] {
		cells[i].x, cells[i].y = v.A, v.B
	}
	return true
}

// Corr is the kernel of Pearson's correlation.
type Corr struct{ comoments }

// Push implements [Kernel].
func (Corr) Push(b *pairBlock, cell *products, v Pair, n float64) float64 {
	_, _, xx, yy, xy := pushPair(b, cell, v, n)
	return correlation(xx, yy, xy)
}

// Scan pushes many samples.
func (k Corr) Scan(b *pairBlock, cells []products, in []Pair, out, n []float64) (i int) {
	if vector {
		i = scanCorrAVX2(b, &cells[0], &in[0], &out[0], &n[0], len(in))
	}
	for ; i < len(in) && !missing(in[i]); i++ {
		out[i] = k.Push(b, &cells[i], in[i], n[i])
	}
	return i
}

// Sweep takes whole blocks.
func (Corr) Sweep(cells []products, in []Pair, out []float64, tails *tailSpace) bool {
	return sweepProducts(cells, in, out, tails, correlated)
}

func correlation(xx, yy, xy float64) (r float64) {
	if !scale.Sound(xx) || !scale.Sound(yy) {
		return nan
	}
	if both := xx * yy; scale.Sound(both) {
		r = xy / math.Sqrt(both) // one root is faster, and gives exactly 1 for x = y
	} else {
		r = ratio(xy, math.Sqrt(xx)*math.Sqrt(yy))
	}
	switch {
	case r > 1:
		return 1
	case r < -1:
		return -1
	}
	return r
}
