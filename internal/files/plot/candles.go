package plot

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/braid/braid/event"
)

const (
	minCandlePitch = 2.5 // pixels; closer candles merge
	maxCandleWidth = 24
)

type candle struct {
	at                     event.Index
	open, high, low, close float64
}

// Candles draws bars, each centred on its index. Bars too close to tell apart
// merge into wider ones, which cover (start, end] and stand at their end. The
// zero value is ready for use.
type Candles struct {
	// Kind decides which widths are round.
	Kind event.Kind
	// StartStamped makes merged bars cover [start, end) and stand at their start.
	StartStamped bool

	candles []candle
	width   int64 // of a merged candle; 0 while none are merged
	seen    interval
}

// Add takes the next event. A bar with a price that is NaN or infinite leaves
// a gap.
func (c *Candles) Add(at event.Index, b event.Bar) {
	c.seen.include(at)
	if !finite(b.Open) || !finite(b.High) || !finite(b.Low) || !finite(b.Close) {
		return
	}
	c.push(candle{at, b.Open, max(b.Open, b.High, b.Low, b.Close), min(b.Open, b.High, b.Low, b.Close), b.Close})
	for len(c.candles) >= maxColumns {
		c.widen()
	}
}

func (c *Candles) push(next candle) {
	if c.width > 0 {
		next.at = c.stamp(next.at)
		if n := len(c.candles); n > 0 && next.at == c.candles[n-1].at {
			last := &c.candles[n-1]
			last.high, last.low, last.close = max(last.high, next.high), min(last.low, next.low), next.close
			return
		}
	}
	c.candles = append(c.candles, next)
}

// stamp returns the index of the merged candle that holds a bar.
func (c *Candles) stamp(at event.Index) event.Index {
	var origin int64
	if c.Kind == event.Times {
		origin = monday
	}
	if c.StartStamped { // the complement mirrors the axis, and cannot overflow
		at, _ = roundUp(^at, c.width, ^origin)
		return ^at
	}
	at, _ = roundUp(at, c.width, origin)
	return at
}

// clockWidths are the round widths from a second up. Each divides the next, so
// merging twice equals merging once.
var clockWidths = []time.Duration{
	time.Second, 5 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 4 * time.Hour, 12 * time.Hour, day, week,
}

// widen merges the candles to the next round width.
func (c *Candles) widen() {
	step := slices.Index(clockWidths, time.Duration(c.width))
	switch {
	case c.width == 0:
		c.width = 1
	case c.Kind == event.Times && c.width >= int64(week):
		c.width *= 2
	case c.Kind == event.Times && step >= 0:
		c.width = int64(clockWidths[step+1])
	case strconv.FormatInt(c.width, 10)[0] == '1':
		c.width *= 5
	default:
		c.width *= 2
	}
	narrow := c.candles
	c.candles = c.candles[:0]
	for _, k := range narrow {
		c.push(k)
	}
}

// fit merges the candles until x has room for them.
func (c *Candles) fit(x indexScale) {
	for c.pitch(x) < minCandlePitch {
		c.widen()
	}
}

// pitch returns the median distance between neighbours, in pixels.
func (c *Candles) pitch(x indexScale) float64 {
	if len(c.candles) < 2 {
		return math.Inf(1)
	}
	gaps := make([]uint64, len(c.candles)-1)
	for i := range gaps {
		gaps[i] = distance(c.candles[i].at, c.candles[i+1].at)
	}
	slices.Sort(gaps)
	return x.length(gaps[len(gaps)/2])
}

// note tells the legend's reader that these are not the bars that came in.
func (c *Candles) note() string {
	if c.width == 0 {
		return ""
	}
	size := grouped(strconv.FormatInt(c.width, 10))
	if c.Kind == event.Times {
		size = time.Duration(c.width).String()
		names := []string{" min", " h", " day", " wk"}
		for i, unit := range []time.Duration{time.Minute, time.Hour, day, week} {
			if c.width >= int64(unit) {
				size = strconv.FormatInt(c.width/int64(unit), 10) + names[i]
			}
		}
	}
	return " (merged, " + size + " a candle)"
}

func (c *Candles) extent() (interval, bounds) {
	indexes := c.seen
	var values bounds
	for _, k := range c.candles {
		indexes.include(k.at)
		values.include(k.low)
		values.include(k.high)
	}
	return indexes, values
}

func (c *Candles) draw(cv *canvas, f frame, colour string) {
	pitch := c.pitch(f.x)
	var rising, falling path
	for i, k := range c.candles {
		room := pitch
		if i > 0 {
			room = min(room, f.x.length(distance(c.candles[i-1].at, k.at)))
		}
		if i+1 < len(c.candles) {
			room = min(room, f.x.length(distance(k.at, c.candles[i+1].at)))
		}
		half := max(0, min(0.7*room, maxCandleWidth)-1) / 2 // the outline adds a pixel
		p := &rising
		if k.close < k.open {
			p = &falling
		}
		p.candle(f.x.pixel(k.at), half,
			f.y.pixel(k.high), f.y.pixel(max(k.open, k.close)), f.y.pixel(min(k.open, k.close)), f.y.pixel(k.low))
	}
	paintCandles(cv, "rising", "falling", rising, falling, colour)
}

func (*Candles) swatch(c *canvas, x, y float64, colour string) {
	var rising, falling path
	rising.candle(x+4, 2, y-6, y-3, y+3, y+6)
	falling.candle(x+swatchWidth-4, 2, y-6, y-3, y+3, y+6)
	paintCandles(c, "key", "key", rising, falling, colour)
}

// paintCandles uses green and red, unless the series has a colour of its own;
// then rising candles are hollow.
func paintCandles(c *canvas, risingClass, fallingClass string, rising, falling path, colour string) {
	if colour == "" {
		c.fill(risingClass, rising, green, green)
		c.fill(fallingClass, falling, red, red)
		return
	}
	c.fill(risingClass, rising, paper, colour)
	c.fill(fallingClass, falling, colour, colour)
}
