package filter

import (
	"fmt"
	"math"
	"math/cmplx"

	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Band says which frequencies a [Butterworth] filter keeps. A cutoff is a
// fraction of the Nyquist frequency, which is half the rate of the samples, so it
// lies between 0 and 1: a wave of p samples has the frequency 2/p. At a cutoff,
// half the power passes.
type Band struct {
	kind      bandKind
	low, high float64 // equal if there is one cutoff
}

type bandKind string

const (
	lowPass  bandKind = "LowPass"
	highPass bandKind = "HighPass"
	bandPass bandKind = "BandPass"
	bandStop bandKind = "BandStop"
)

// LowPass keeps the frequencies below the cutoff.
func LowPass(cutoff float64) Band { return Band{lowPass, cutoff, cutoff} }

// HighPass keeps the frequencies above the cutoff.
func HighPass(cutoff float64) Band { return Band{highPass, cutoff, cutoff} }

// BandPass keeps the frequencies between two cutoffs.
func BandPass(low, high float64) Band { return Band{bandPass, low, high} }

// BandStop removes the frequencies between two cutoffs.
func BandStop(low, high float64) Band { return Band{bandStop, low, high} }

func (b Band) twoSided() bool { return b.kind == bandPass || b.kind == bandStop }

// String returns the call that makes the band.
func (b Band) String() string {
	if b.twoSided() {
		return fmt.Sprintf("%s(%v, %v)", b.kind, b.low, b.high)
	}
	return fmt.Sprintf("%s(%v)", b.kind, b.low)
}

const maxOrder = 32

// Butterworth is the filter whose response is flattest within the band. A higher
// order, up to 32, cuts off more sharply and delays more. It gives the numbers of
// scipy's butter and sosfilt, with sosfilt_zi times the first sample as the initial
// state, or with none under [window.ZeroPad]. It runs as sections of the second
// order, so high orders stay stable, and a sample costs O(order).
func Butterworth(order int, band Band, opts ...window.Option) window.Func[float64, float64] {
	c := define.Named("Butterworth", order, band).Count("order", order, 1, maxOrder).
		Require(band.kind != "", "the band is empty: make one with LowPass, HighPass, BandPass or BandStop").
		Require(min(band.low, band.high) > 0 && max(band.low, band.high) < 1,
			"a cutoff must be above 0 and below 1, as a fraction of half the rate of the samples").
		Require(!band.twoSided() || band.low < band.high, "the low cutoff must be below the high one")
	if c.Err != nil {
		return defineCascade(c, opts)
	}
	return defineCascade(c, opts, band.sections(order)...)
}

// sections designs the filter. The poles of the analog low-pass filter lie evenly
// on the left half of the unit circle. Each is moved to the band, and then made
// digital by the bilinear transform.
func (b Band) sections(order int) []section {
	low, high := math.Tan(math.Pi*b.low/2), math.Tan(math.Pi*b.high/2) // undoes the transform's warping
	width, centre2 := high-low, float64(low*high)                      // centre2 is the square of the band's centre
	var sections []section
	// From the real axis outwards, so that the sections that ring most come last.
	// Each pole stands for its conjugate too.
	for k := 1 - order%2; k < order; k += 2 {
		pole := -cmplx.Rect(1, math.Pi*float64(k)/float64(2*order))
		damping := float64(-2 * real(pole) * low)
		switch {
		case b.kind == lowPass && k == 0:
			sections = append(sections, section{b0: low / (low + 1), b1: low / (low + 1), a1: (low - 1) / (low + 1), level: 1})
		case b.kind == highPass && k == 0:
			sections = append(sections, section{b0: 1 / (low + 1), b1: -1 / (low + 1), a1: (low - 1) / (low + 1)})
		case b.kind == lowPass:
			sections = append(sections, bilinear(quadratic{0, 0, centre2}, quadratic{1, damping, centre2}))
		case b.kind == highPass:
			sections = append(sections, bilinear(quadratic{1, 0, 0}, quadratic{1, damping, centre2}))
		default:
			zeros := quadratic{0, width, 0}
			if b.kind == bandStop {
				zeros = quadratic{1, 0, centre2}
			}
			if k == 0 {
				sections = append(sections, bilinear(zeros, quadratic{1, width, centre2}))
				continue
			}
			// The pole becomes the two roots of s² − pole·width·s + centre².
			// Products of complex numbers are spelt out, since they would be fused.
			re, im := float64(real(pole)*(width/2)), float64(imag(pole)*(width/2))
			half := complex(re, im)
			offset := cmplx.Sqrt(complex(float64(re*re)-float64(im*im)-centre2, 2*float64(re*im)))
			sections = append(sections, bilinear(zeros, withRoot(half+offset)), bilinear(zeros, withRoot(half-offset)))
		}
	}
	return sections
}

// quadratic is the polynomial s2·s² + s1·s + s0.
type quadratic struct{ s2, s1, s0 float64 }

// withRoot returns the quadratic whose roots are r and its conjugate.
func withRoot(r complex128) quadratic {
	return quadratic{1, float64(-2 * real(r)), float64(real(r)*real(r)) + float64(imag(r)*imag(r))}
}

// bilinear turns the analog filter zeros/poles into a digital one, by putting
// (z − 1)/(z + 1) for s.
func bilinear(zeros, poles quadratic) section {
	scale := poles.s2 + poles.s1 + poles.s0
	return section{
		b0: (zeros.s2 + zeros.s1 + zeros.s0) / scale,
		b1: 2 * (zeros.s0 - zeros.s2) / scale,
		b2: (zeros.s2 - zeros.s1 + zeros.s0) / scale,
		a1: 2 * (poles.s0 - poles.s2) / scale,
		a2: (poles.s2 - poles.s1 + poles.s0) / scale,

		level: zeros.s0 / poles.s0, // a constant has s = 0
	}
}
