package plot

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	paper = "#ffffff"
	ink   = "#1f2933"
	muted = "#52606d"
	rule  = "#aab4be"
	grid  = "#e8ebef"
	green = "#14917e"
	red   = "#d9453d"

	fontSize = 13
)

var palette = []string{
	"#1f6bb5", "#e07b00", "#7b4fb3", "#2b9348", "#c9366f", "#0aa2b8",
	"#8c5a3c", "#5f6b76", "#a3a011", "#1b2a6b", "#e57fc4", "#7a1717",
}

// path is the data of an SVG path.
type path []byte

// to draws a line to x, y, or moves there.
func (p *path) to(draw bool, x, y float64) {
	verb := byte('M')
	if draw {
		verb = 'L'
	}
	*p = append(appendPixels(append(*p, verb), x), ' ')
	*p = appendPixels(*p, y)
}

func appendPixels(b []byte, v float64) []byte {
	return strconv.AppendFloat(b, math.Round(v*10)/10, 'f', -1, 64)
}

func (p *path) close() { *p = append(*p, 'Z') }

func (p *path) segment(x0, y0, x1, y1 float64) {
	p.to(false, x0, y0)
	p.to(true, x1, y1)
}

// dot is a segment of no length, which a round cap makes a disc.
func (p *path) dot(x, y float64) { p.segment(x, y, x, y) }

func (p *path) box(left, top, right, bottom float64) {
	p.segment(left, top, right, top)
	p.to(true, right, bottom)
	p.to(true, left, bottom)
	p.close()
}

func (p *path) candle(x, halfWidth, high, top, bottom, low float64) {
	p.segment(x, high, x, top)
	p.box(x-halfWidth, top, x+halfWidth, bottom)
	p.segment(x, bottom, x, low)
}

// canvas collects SVG elements.
type canvas struct{ bytes.Buffer }

func (c *canvas) path(class string, p path, paint string) {
	if len(p) > 0 {
		fmt.Fprintf(&c.Buffer, "<path class=\"%s\" %s d=\"%s\"/>\n", class, paint, p)
	}
}

func (c *canvas) stroke(class string, p path, colour string, width float64) {
	c.path(class, p, fmt.Sprintf(`fill="none" stroke="%s" stroke-width="%g"`, colour, width))
}

func (c *canvas) fill(class string, p path, inside, outline string) {
	c.path(class, p, fmt.Sprintf(`fill="%s" stroke="%s"`, inside, outline))
}

func (c *canvas) shade(class string, p path, colour string) {
	c.path(class, p, fmt.Sprintf(`fill="%s" fill-opacity=".2" stroke="%[1]s" stroke-opacity=".35" stroke-width=".7"`, colour))
}

// font is a way to set text.
type font struct {
	attributes string
	scale      float64 // of its width, against textWidth
}

var (
	titleFont   = font{`class="title" font-size="20" font-weight="600" fill="` + ink + `"`, 1.75}
	headingFont = font{`class="heading" font-size="14" font-weight="600" fill="` + ink + `"`, 1.2}
	legendFont  = font{`class="legend" fill="` + ink + `"`, 1}
	valueFont   = font{`class="value" text-anchor="end"`, 1}
	indexFont   = font{`class="index" text-anchor="middle"`, 1}
	noteFont    = font{`class="note" text-anchor="middle"`, 1}
)

func (f font) width(s string) float64 { return float64(f.scale * textWidth(s)) }

// shorten cuts s to fit a width, ending it with an ellipsis.
func (f font) shorten(s string, width float64) string {
	for i, r := range s {
		if width -= f.width(string(r)); width < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// text sets s with its middle at height y.
func (c *canvas) text(f font, x, y float64, s string) {
	if s != "" {
		fmt.Fprintf(&c.Buffer, "<text %s x=\"%.1f\" y=\"%.1f\">%s</text>\n", f.attributes, x, y+0.35*fontSize, escape(s))
	}
}

// escape makes s safe as the text of an XML or HTML element. Characters that
// XML forbids become U+FFFD.
func escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder never fails
	return b.String()
}

// textWidth estimates the pixels that s takes. The viewer picks the font, so
// it errs on the wide side.
func textWidth(s string) float64 {
	var ems float64
	for _, r := range s {
		switch {
		case strings.ContainsRune(" .,:;'!|()-fijlrtI", r):
			ems += 0.36
		case r >= 0x1100 || strings.ContainsRune("mwMW@%", r):
			ems++
		case r >= 'A' && r <= 'Z':
			ems += 0.72
		default:
			ems += 0.62
		}
	}
	return ems * fontSize
}
