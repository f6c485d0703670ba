package slide

import (
	"math"

	"github.com/braid/braid/internal/scale"
)

// slopeSums holds the sums of x, y, y², xy and |x|, each less the pivot. As a cell
// it holds a sample in x and y.
type slopeSums struct{ x, y, yy, xy, reach float64 }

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
func pushSlope(b *slopeBlock, c *slopeSums, v Pair, n float64) (x, y, slope float64) {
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
	_, _, slope := pushSlope(b, cell, v, n)
	return slope
}

// Scan pushes many samples.
func (Beta) Scan(b *slopeBlock, cells []slopeSums, in []Pair, out, n []float64) (i int) {
	for ; i < len(in) && !missing(in[i]); i++ {
		_, _, out[i] = pushSlope(b, &cells[i], in[i], n[i])
	}
	return i
}

// Alpha is the kernel of mean(x) - beta·mean(y).
type Alpha struct{ slopes }

// Push implements [Kernel].
func (Alpha) Push(b *slopeBlock, cell *slopeSums, v Pair, n float64) float64 {
	x, y, slope := pushSlope(b, cell, v, n)
	return b.Pivot.A + x/n - float64(slope*(b.Pivot.B+y/n))
}
