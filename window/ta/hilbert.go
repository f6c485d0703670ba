package ta

import (
	"math"
	"sync"

	"github.com/braid/braid/internal/functions/scale"
)

// TA-Lib's cycle functions have two schedules. Each gives its first samples only to
// the smoothing, and then lets the transform settle before it answers.
const (
	shortLead, shortWarmup = 12, 32
	longLead, longWarmup   = 37, 63
)

// hilbert is Ehlers' homodyne discriminator, which the cycle functions share. A
// Hilbert transform turns the price's swings into a point that circles the origin,
// and the angle that the point turns in one sample gives the period.
type hilbert struct {
	lead   int        `checkpoint:"lead"`   // the samples left before the transform starts
	prices [3]float64 `checkpoint:"prices"` // the last three, newest first
	// The inputs of the transforms: the smoothed price, what is left of that without
	// its trend, and that a quarter turn on. Each is a ring whose newest is at now.
	smooth [ringSize]float64 `checkpoint:"smooth"`
	level  [ringSize]float64 `checkpoint:"level"`
	turned [ringSize]float64 `checkpoint:"turned"`
	now    uint              `checkpoint:"now"`
	// The point, smoothed.
	x float64 `checkpoint:"x"`
	y float64 `checkpoint:"y"`
	// Its turn in one sample as a complex number, smoothed.
	re float64 `checkpoint:"re"`
	im float64 `checkpoint:"im"`
	// The period, smoothed once and twice.
	period float64 `checkpoint:"period"`
	cycle  float64 `checkpoint:"cycle"`
}

const ringSize = 16

// reading is what the discriminator makes of one sample.
type reading struct {
	smooth, inPhase, quadrature, cycle float64
}

// leadIn gives the smoothing the samples that come before the transform starts, and
// returns how many of in those were.
func (h *hilbert) leadIn(in []float64) int {
	n := min(h.lead, len(in))
	for _, price := range in[:n] {
		h.prices = [3]float64{price, h.prices[0], h.prices[1]}
	}
	h.lead -= n
	return n
}

// fourWeighted is the WMA of four values, newest first.
func fourWeighted(x float64, before *[3]float64) float64 {
	mean := x + float64((float64(3*(before[0]-x))+float64(2*(before[1]-x))+(before[2]-x))*0.1)
	before[0], before[1], before[2] = x, before[0], before[1]
	return mean
}

// transform is the Hilbert transform, before its gain, of the values in a ring up to
// the one at now, which is x.
func transform(x float64, ring *[ringSize]float64, now uint) float64 {
	return float64(0.0962*(x-ring[(now-6)%ringSize])) + float64(0.5769*(ring[(now-2)%ringSize]-ring[(now-4)%ringSize]))
}

// blend moves an average a fifth of the way to x.
func blend(average, x float64) float64 { return float64(0.2*x) + float64(0.8*average) }

func (h *hilbert) next(price float64) reading {
	now := (h.now + 1) % ringSize
	gain := float64(0.075*h.period) + 0.54
	smooth := fourWeighted(price, &h.prices)
	level := float64(gain * transform(smooth, &h.smooth, now))
	quadrature := float64(gain * transform(level, &h.level, now))
	inPhase := h.level[(now-3)%ringSize]
	x := blend(h.x, inPhase-float64(gain*transform(quadrature, &h.turned, now)))
	y := blend(h.y, quadrature+float64(gain*transform(inPhase, &h.level, now-3)))
	h.smooth[now], h.level[now], h.turned[now], h.now = smooth, level, quadrature, now

	h.re = blend(h.re, float64(x*h.x)+float64(y*h.y))
	h.im = blend(h.im, float64(x*h.y)-float64(y*h.x))
	h.x, h.y = x, y
	period := h.period
	if h.re != 0 && h.im != 0 {
		period = periodOf(h.im / h.re)
	}
	period = within(within(period, 0.67*h.period, 1.5*h.period), shortestCycle, longestCycle)
	h.period = blend(h.period, period)
	h.cycle = float64(0.33*h.period) + float64(0.67*h.cycle)
	if level != 0 && !scale.Sound(float64(x*x)+float64(y*y)) { // the price moves, but the products are out of range
		return reading{smooth, math.NaN(), math.NaN(), math.NaN()}
	}
	return reading{smooth, inPhase, quadrature, h.cycle}
}

const shortestCycle, longestCycle = 6, 50

// periodOf returns the samples in a whole turn, given the tangent of one's turn.
func periodOf(tangent float64) float64 { return 2 * math.Pi / math.Atan(tangent) }

// within limits x to a range, and passes NaN on.
func within(x, low, high float64) float64 {
	switch {
	case x < low:
		return low
	case x > high:
		return high
	}
	return x
}

// trail holds the last values of a series, as many as the longest cycle.
type trail struct {
	values []float64 `checkpoint:"values"`
}

// push adds x, and returns the values of one cycle, oldest first. Zeros come before
// the first. It returns none if the cycle is NaN.
func (t *trail) push(x, cycle float64) []float64 {
	switch len(t.values) {
	case 0:
		t.values = make([]float64, longestCycle, 4*longestCycle)
	case 4 * longestCycle:
		t.values = t.values[:copy(t.values, t.values[3*longestCycle:])]
	}
	t.values = append(t.values, x)
	if math.IsNaN(cycle) {
		return nil
	}
	return t.values[len(t.values)-int(cycle+0.5):]
}

// waves holds, for each length of cycle, the sine and cosine at each of its samples,
// oldest first. The newest is at the angle 0.
var waves = sync.OnceValue(func() *[longestCycle + 1][]wave {
	var all [longestCycle + 1][]wave
	for n := range all {
		for age := n - 1; age >= 0; age-- {
			sin, cos := math.Sincos(2 * math.Pi * float64(age) / float64(n))
			all[n] = append(all[n], wave{sin, cos})
		}
	}
	return &all
})

type wave struct{ sin, cos float64 }

const degrees = 180 / math.Pi

// phaseOf returns the phase, in degrees, of one cycle of smoothed prices. It is NaN
// if they are all equal.
func phaseOf(smoothed []float64, cycle float64) float64 {
	var sin, cos float64
	for i, w := range waves()[len(smoothed)] {
		// A whole wave adds up to 0, so the level can be left out, and costs no digits.
		swing := smoothed[i] - smoothed[len(smoothed)-1]
		sin += float64(w.sin * swing)
		cos += float64(w.cos * swing)
	}
	phase := float64(math.Atan(sin/cos)*degrees) + 90 + 360/cycle // the last term makes up for the smoothing's lag
	if cos < 0 {
		phase += 180
	}
	if phase > 315 {
		phase -= 360
	}
	return phase
}

// trendline averages the price over one cycle, which removes that cycle.
type trendline struct {
	prices trail      `checkpoint:"prices"`
	means  [3]float64 `checkpoint:"means"`
}

func (t *trendline) next(price, cycle float64) float64 {
	prices := t.prices.push(price, cycle)
	var even, odd float64 // two sums, which do not wait for each other
	// Of an odd number of prices this leaves out the newest, whose term is 0.
	for i := 1; i < len(prices); i += 2 {
		even += prices[i-1] - price
		odd += prices[i] - price
	}
	if len(prices) > 0 || math.IsNaN(cycle) {
		price += (even + odd) / float64(len(prices))
	}
	return fourWeighted(price, &t.means)
}
