package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// OBV is the on-balance volume. It starts from the first bar's volume.
//
//	OBV = OBV′ + sign(close − close′) · volume
func OBV() window.Func[event.Bar, float64] {
	return defineOnBars(named("OBV"), 0, readsCV, func() formula[*event.Bar, float64] { return &obv{closed: noPrevious()} })
}

type obv struct {
	closed previous
	total  float64
}

func (s *obv) next(b *event.Bar) float64 {
	if closed := s.closed.swap(b.Close); b.Close < closed {
		s.total -= b.Volume
	} else if b.Close != closed {
		s.total += b.Volume
	}
	return s.total
}

// AD is Chaikin's accumulation/distribution line. A bar with no range adds
// nothing.
//
//	AD = AD′ + volume · ((close − low) − (high − close)) / (high − low)
func AD() window.Func[event.Bar, float64] {
	return defineOnBars(named("AD"), 0, readsHLCV, func() formula[*event.Bar, float64] { return new(ad) })
}

type ad struct{ total float64 }

func (s *ad) next(b *event.Bar) float64 {
	if b.High > b.Low {
		s.total += float64(((b.Close - b.Low) - (b.High - b.Close)) / (b.High - b.Low) * b.Volume)
	}
	return s.total
}

// ADOSC is Chaikin's oscillator, usually ADOSC(3, 10). Unlike [EMA], its
// averages start from their first sample.
//
//	ADOSC = EMA(AD, fast) − EMA(AD, slow)
func ADOSC(fast, slow int) window.Func[event.Bar, float64] {
	return defineOnBars(named("ADOSC", fast, slow).fastAndSlow(fast, slow), slow-1, readsHLCV, func() formula[*event.Bar, float64] {
		s := &adosc{fast: exponential(fast), slow: exponential(slow)}
		s.fast.seed, s.slow.seed = 1, 1
		return s
	})
}

type adosc struct {
	ad         ad
	fast, slow smoother
}

func (s *adosc) next(b *event.Bar) float64 {
	line := s.ad.next(b)
	return s.fast.next(line) - s.slow.next(line)
}

// MFI is the money flow index, from 0 to 100. It is NaN if none of the last n
// bars both moved the typical price p and had volume.
//
//	p   = (high + low + close) / 3
//	MFI = 100 · Σ(p·volume where p > p′) / Σ(p·volume where p ≠ p′)
func MFI(period int) window.Func[event.Bar, float64] {
	flows := sumRatioOf(period)
	return defineOnBars(withPeriod("MFI", period, 1), period, readsHLCV, func() formula[*event.Bar, float64] {
		return &mfi{noPrevious(), flows()}
	})
}

type mfi struct {
	last  previous
	flows sumRatio
}

func (s *mfi) next(b *event.Bar) float64 {
	p := typicalPrice(b)
	switch last, flow := s.last.swap(p), float64(p*b.Volume); {
	case p > last:
		return s.flows.next(flow, flow)
	case p < last:
		return s.flows.next(0, flow)
	case p == last:
		return s.flows.next(0, 0)
	}
	return s.flows.next(math.NaN(), math.NaN())
}
