package plot

const pointSize = 6

// Points is a [Line] that is drawn as dots alone. The zero value is ready for use.
type Points struct{ Line }

func (p *Points) draw(c *canvas, f frame, colour string) {
	var dots path
	for _, run := range p.trace.runs(f.x) {
		for _, at := range run {
			dots.dot(f.place(at))
		}
	}
	c.stroke("dots", dots, colour, pointSize)
}

func (*Points) swatch(c *canvas, x, y float64, colour string) {
	var p path
	p.dot(x+swatchWidth/2, y)
	c.stroke("key", p, colour, pointSize)
}
