package plot

import (
	"slices"

	"github.com/braid/braid/event"
)

// fewPoints is the most points a line can have and still mark each one.
const fewPoints = 60

// Line joins values with straight strokes. The zero value is ready for use.
type Line struct {
	trace trace
}

// Add takes the next event. NaN and the infinities break the line.
func (l *Line) Add(at event.Index, v float64) { l.trace.add(at, v) }

func (l *Line) extent() (interval, bounds) { return l.trace.seen, l.trace.values() }

func (l *Line) draw(c *canvas, f frame, colour string) {
	runs := l.trace.runs(f.x)
	points := 0
	for _, run := range runs {
		points += len(run)
	}
	var strokes, dots path
	for _, run := range runs {
		for i, p := range run {
			x, y := f.place(p)
			strokes.to(i > 0, x, y)
			if len(run) == 1 || points <= fewPoints {
				dots.dot(x, y)
			}
		}
	}
	width, dot := 1.6, 5.0
	if points > fewPoints {
		dot = 2.5
	}
	if float64(points) > f.x.right-f.x.left {
		width, dot = 1.1, 1.8
	}
	c.stroke("line", strokes, colour, width)
	c.stroke("dots", dots, colour, dot)
}

func (*Line) swatch(c *canvas, x, y float64, colour string) {
	var p path
	p.segment(x, y, x+swatchWidth, y)
	c.stroke("key", p, colour, 2.5)
}

// Band shades the area between two values. The zero value is ready for use.
type Band struct {
	lower, upper trace
}

// Add takes the next event, with its edges in either order. An edge that is
// NaN or infinite breaks the band.
func (b *Band) Add(at event.Index, low, high float64) {
	switch {
	case !finite(low):
		high = low
	case !finite(high):
		low = high
	}
	b.lower.add(at, min(low, high))
	b.upper.add(at, max(low, high))
}

func (b *Band) extent() (interval, bounds) {
	values := b.lower.values()
	values.join(b.upper.values())
	return b.lower.seen, values
}

func (b *Band) draw(c *canvas, f frame, colour string) {
	var area path
	lower := b.lower.runs(f.x) // both edges have the same gaps, so their runs pair up
	for r, outline := range b.upper.runs(f.x) {
		slices.Reverse(lower[r])
		for i, p := range append(outline, lower[r]...) {
			x, y := f.place(p)
			area.to(i > 0, x, y)
		}
		area.close()
	}
	c.shade("band", area, colour)
}

func (*Band) swatch(c *canvas, x, y float64, colour string) {
	var p path
	p.box(x, y-5, x+swatchWidth, y+5)
	c.shade("key", p, colour)
}
