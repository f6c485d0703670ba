package plot

// Shape is a [*Line], [*Points], a [*Band] or [*Candles].
type Shape interface {
	// extent returns the indexes seen and the values to show.
	extent() (interval, bounds)
	draw(c *canvas, f frame, colour string)
	// swatch draws the legend's sample, rightwards from x and centred on y.
	swatch(c *canvas, x, y float64, colour string)
}

// Series is a shape with its name in the legend. A series with no name is left
// out of the legend.
type Series struct {
	Name  string
	Shape Shape
}

// Panel holds series that share a value axis.
type Panel struct {
	Title  string
	Series []Series
}

// frame places points in a panel.
type frame struct {
	x indexScale
	y valueScale
}

func (f frame) place(p point) (x, y float64) { return f.x.pixel(p.at), f.y.pixel(p.value) }

// values returns the range of the panel's value axis.
func (p Panel) values() bounds {
	var all bounds
	for _, s := range p.Series {
		_, values := s.Shape.extent()
		all.join(values)
	}
	return padded(all)
}

// colours returns a colour for each series, going on through the palette from
// *used. A panel's only candles get none: they are green and red.
func (p Panel) colours(used *int) []string {
	candles := 0
	for _, s := range p.Series {
		if _, ok := s.Shape.(*Candles); ok {
			candles++
		}
	}
	colours := make([]string, len(p.Series))
	for i, s := range p.Series {
		if _, ok := s.Shape.(*Candles); !ok || candles > 1 {
			colours[i] = palette[*used%len(palette)]
			*used++
		}
	}
	return colours
}

// drawHeader sets the title and the legend between left and right, from top
// down in as many rows as they need, and returns the height at which they end.
func (p Panel) drawHeader(c *canvas, left, right, top float64, colours []string) float64 {
	x, y := left, top+rowHeight/2
	if p.Title != "" {
		title := headingFont.shorten(p.Title, right-left)
		c.text(headingFont, x, y, title)
		x += headingFont.width(title) + legendGap
	}
	for i, s := range p.Series {
		name := legendFont.shorten(s.Name, (right-left)*2/3)
		if k, ok := s.Shape.(*Candles); ok {
			name += k.note()
		}
		if name == "" {
			continue
		}
		width := swatchWidth + textGap + legendFont.width(name)
		if x+width > right {
			x, y = left, y+rowHeight
		}
		s.Shape.swatch(c, x, y, colours[i])
		c.text(legendFont, x+swatchWidth+textGap, y, name)
		x += width + legendGap
	}
	return y + rowHeight/2
}

// drawGrid rules the panel between left and right and labels its value axis.
func drawGrid(c *canvas, f frame, left, right float64, ticks []indexTick) {
	crisp := func(v float64) float64 { return float64(int(v)) + 0.5 }
	var lines, border path
	for _, t := range ticks {
		x := crisp(f.x.pixel(t.at))
		lines.segment(x, f.y.top, x, f.y.bottom)
	}
	for _, t := range valueTicks(f.y.bounds) {
		y := crisp(f.y.pixel(t.value))
		lines.segment(left, y, right, y)
		c.text(valueFont, left-textGap, y, t.label)
	}
	border.box(crisp(left), crisp(f.y.top), crisp(right), crisp(f.y.bottom))
	c.stroke("grid", lines, grid, 1)
	c.stroke("border", border, rule, 1)
	if !f.y.filled {
		c.text(noteFont, (left+right)/2, (f.y.top+f.y.bottom)/2, "no data")
	}
}

// drawSeries draws the bands first, so that they tint nothing else.
func (p Panel) drawSeries(c *canvas, f frame, colours []string) {
	for _, bands := range []bool{true, false} {
		for i, s := range p.Series {
			if _, isBand := s.Shape.(*Band); isBand == bands {
				s.Shape.draw(c, f, colours[i])
			}
		}
	}
}
