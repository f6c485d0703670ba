package plot

import (
	"fmt"
	"math"

	"github.com/braid/braid/event"
)

// Sizes in pixels.
const (
	figureWidth = 1100
	margin      = 20
	rowHeight   = 22
	panelGap    = 10
	swatchWidth = 18
	textGap     = 7
	legendGap   = 18
	minTickGap  = 66
	tickPadding = 24
	lineInset   = 8 // between the border and the first and last index
	candleInset = maxCandleWidth/2 + lineInset
)

// Figure is a stack of panels on one index axis.
type Figure struct {
	Title  string
	Kind   event.Kind
	Panels []Panel
}

// HTML returns a page that holds the picture and refers to nothing else.
func (f Figure) HTML() []byte {
	return fmt.Appendf(nil, `<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>body{margin:0;background:%s}svg{display:block;margin:auto;max-width:100%%;height:auto}</style>
</head>
<body>
%s</body>
</html>
`, escape(f.Title), paper, f.SVG())
}

// SVG returns the picture. It merges crowded candles for good, so call it after
// the last event.
func (f Figure) SVG() []byte {
	var c canvas
	y := float64(margin) / 2
	if f.Title != "" {
		c.text(titleFont, margin, y+rowHeight*3/4, titleFont.shorten(f.Title, figureWidth-3*margin))
		y += rowHeight * 3 / 2
	}
	left, right := f.leftEdge(), float64(figureWidth-margin)
	x := f.fit(left, right)
	ticks := indexTicks(x, f.Kind)
	used := 0
	for i, p := range f.Panels {
		colours := p.colours(&used)
		top := p.drawHeader(&c, left, right, y+panelGap, colours) + 2
		y = top + f.panelHeight(i)
		area := frame{x, valueScale{p.values(), top, y}}
		drawGrid(&c, area, left, right, ticks)
		p.drawSeries(&c, area, colours)
	}
	y = f.drawAxis(&c, x, y, ticks) + margin/2
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" role="img" `+
		`font-family="Helvetica, Arial, sans-serif" font-size="%d" fill="%s" stroke-linecap="round" stroke-linejoin="round">
<title>%s</title>
<rect width="100%%" height="100%%" fill="%s"/>
%s</svg>
`, figureWidth, y, fontSize, muted, escape(f.Title), paper, c.Bytes())
}

// leftEdge leaves room for the widest value label.
func (f Figure) leftEdge() float64 {
	widest := 0.0
	for _, p := range f.Panels {
		for _, t := range valueTicks(p.values()) {
			widest = max(widest, textWidth(t.label))
		}
	}
	return math.Ceil(margin + widest + textGap)
}

// panelHeight favours candles, which need height to show their bodies.
func (f Figure) panelHeight(i int) float64 {
	height := max(160, 440/float64(len(f.Panels)))
	for _, s := range f.Panels[i].Series {
		if _, ok := s.Shape.(*Candles); ok {
			height = max(height, 360)
		}
	}
	return math.Round(height)
}

// fit returns the shared scale, having merged the candles that it crowds.
func (f Figure) fit(left, right float64) indexScale {
	x := indexScale{f.indexes(), left + lineInset, right - lineInset}
	for _, p := range f.Panels {
		for _, s := range p.Series {
			if c, ok := s.Shape.(*Candles); ok {
				x.left, x.right = left+candleInset, right-candleInset
				c.fit(x)
			}
		}
	}
	x.interval = f.indexes() // a merged candle may end after the last event
	return x
}

func (f Figure) indexes() (all interval) {
	for _, p := range f.Panels {
		for _, s := range p.Series {
			indexes, _ := s.Shape.extent()
			all.join(indexes)
		}
	}
	return all
}

// drawAxis labels the shared axis below top and returns the height at which it
// ends.
func (f Figure) drawAxis(c *canvas, x indexScale, top float64, ticks []indexTick) float64 {
	const lineHeight = fontSize + 4
	centred := func(s string, at, y float64) {
		half := float64(textWidth(s)/2) + 2
		c.text(indexFont, min(max(at, half), figureWidth-half), y, s)
	}
	var marks path
	context := ""
	for _, t := range ticks {
		at := math.Floor(x.pixel(t.at)) + 0.5
		marks.segment(at, top+1, at, top+5)
		centred(t.label, at, top+lineHeight)
		if t.context != context {
			context = t.context
			centred(context, at, top+2*lineHeight)
		}
	}
	c.stroke("ticks", marks, rule, 1)
	y := top + 2*lineHeight + 2
	if context != "" {
		y += lineHeight
	}
	caption := map[event.Kind]string{event.Positional: "row", event.Ticks: "index", event.Times: "time (UTC)"}
	c.text(noteFont, (x.left+x.right)/2, y, caption[f.Kind])
	return y + lineHeight/2
}
