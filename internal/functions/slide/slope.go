package slide

import (
	"math"

	"github.com/braid/braid/internal/functions/scale"
)

// slopeSums holds the sums of x, y, y², xy and |x|, each less the pivot. As a cell
// it holds a sample in x and y.
type slopeSums struct {
	x     float64 `checkpoint:"x"`
	y     float64 `checkpoint:"y"`
	yy    float64 `checkpoint:"yy"`
	xy    float64 `checkpoint:"xy"`
	reach float64 `checkpoint:"reach"`
}

type slopeBlock = Block[Pair, slopeSums]

// slopes aggregates pairs for the least-squares line that predicts x from y.
type slopes struct{}

func (slopes) Zeros(n int, pivot Pair) slopeSums {
	if n == 0 {
		return slopeSums{}
	}
	x, y := float64(n)*-pivot.A, float64(n)*-pivot.B
	return slopeSums{x, y, y * -pivot.B, x * -pivot.B, math.Abs(x)}
}

// Tidy implements [tidier].
func (slopes) Tidy(samples []slopeSums) {
	for i, c := range samples {
		samples[i] = slopeSums{x: c.x, y: c.y}
	}
}

func (slopes) Fold(cells []slopeSums, pivot Pair) {
	var x, y, yy, xy, reach float64
	for i := len(cells) - 1; i >= 0; i-- {
		c := &cells[i]
		dx, dy := c.x-pivot.A, c.y-pivot.B
		c.x, c.y, c.yy, c.xy, c.reach = x, y, yy, xy, reach
		x, y, yy, xy, reach = x+dx, y+dy, yy+float64(dy*dy), xy+float64(dx*dy), reach+math.Abs(dx)
	}
}

// pushSlope returns the window's Σx and Σy about the pivot, and the slope.
func pushSlope(b *slopeBlock, c *slopeSums, v Pair, n float64) (x, y, beta float64) {
	t, dx, dy := &b.Total, v.A-b.Pivot.A, v.B-b.Pivot.B
	t.x += dx
	t.y += dy
	t.yy += float64(dy * dy)
	t.xy += float64(dx * dy)
	t.reach += math.Abs(dx)
	x, y = t.x+c.x, t.y+c.y
	c.x, c.y = v.A, v.B
	yy, xy := float64(n*(t.yy+c.yy))-float64(y*y), float64(n*(t.xy+c.xy))-float64(x*y)
	if math.Abs(xy) < scale.Least {
		// Either x does not follow y, or their products have underflowed.
		if reach := t.reach + c.reach; reach > 0 && reach*math.Sqrt(yy) < scale.Least {
			return x, y, nan
		}
	}
	return x, y, scale.Ratio(xy, yy)
}

// Beta is the kernel of cov(x, y)/var(y).
type Beta struct{ slopes }

// Push implements [Kernel].
func (Beta) Push(b *slopeBlock, cell *slopeSums, v Pair, n float64) float64 {
	_, _, beta := pushSlope(b, cell, v, n)
	return beta
}

// Scan pushes many samples. It is pushSlope with the sums in registers.
func (k Beta) Scan(b *slopeBlock, cells []slopeSums, in []Pair, out, n []float64) (i int) {
	t, pivot := &b.Total, b.Pivot
	cells, out, n = cells[:len(in)], out[:len(in)], n[:len(in)]
	tx, ty, tyy, txy, reach := t.x, t.y, t.yy, t.xy, t.reach
	for ; i < len(in); i++ {
		c, dx, dy := &cells[i], in[i].A-pivot.A, in[i].B-pivot.B
		nx, ny, nyy, nxy := tx+dx, ty+dy, tyy+float64(dy*dy), txy+float64(dx*dy)
		x, y := nx+c.x, ny+c.y
		yy, xy := float64(n[i]*(nyy+c.yy))-float64(y*y), float64(n[i]*(nxy+c.xy))-float64(x*y)
		if !(math.Abs(xy) >= scale.Least) { // as it is after a NaN
			break
		}
		tx, ty, tyy, txy, reach = nx, ny, nyy, nxy, reach+math.Abs(dx)
		c.x, c.y, out[i] = in[i].A, in[i].B, scale.Ratio(xy, yy)
	}
	*t = slopeSums{tx, ty, tyy, txy, reach}
	for ; i < len(in) && !missing(in[i]); i++ {
		out[i] = k.Push(b, &cells[i], in[i], n[i])
	}
	return i
}

// Sweep takes whole blocks.
func (Beta) Sweep(cells []slopeSums, in []Pair, out []float64, tails *tailSpace) bool {
	if !sweepPairs(in, out, tails, slope) {
		return false
	}
	for i, v := range in[len(out):] {
		cells[i].x, cells[i].y = v.A, v.B
	}
	return true
}

// Alpha is the kernel of mean(x) - beta·mean(y).
type Alpha struct{ slopes }

// Push implements [Kernel].
func (Alpha) Push(b *slopeBlock, cell *slopeSums, v Pair, n float64) float64 {
	x, y, beta := pushSlope(b, cell, v, n)
	return b.Pivot.A + x/n - float64(beta*(b.Pivot.B+y/n))
}
