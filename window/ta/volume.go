package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// OBV is the on-balance volume. It starts from the first bar's volume.
//
//	OBV = OBV′ + sign(close − close′) · volume
func OBV() window.Func[event.Bar, float64] {
	return onBars(define.Named("OBV"), 0, define.CV, func() barFormula { return &obv{closed: math.NaN()} })
}

type obv struct {
	closed float64 `checkpoint:"closed"`
	total  float64 `checkpoint:"total"`
}

func (s *obv) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *obv) Scan(in []event.Bar, out []float64) (i int) {
	closed, total := s.closed, s.total
	out = out[:len(in)]
	for ; i < len(in) && !math.IsNaN(in[i].Close) && !math.IsNaN(in[i].Volume); i++ {
		b := &in[i]
		added := formula.Choose(b.Close < closed, -b.Volume, b.Volume)
		total += formula.Choose(b.Close == closed, 0, added)
		out[i], closed = total, b.Close
	}
	s.closed, s.total = closed, total
	return i
}

// AD is Chaikin's accumulation/distribution line. A bar with no range adds
// nothing.
//
//	AD = AD′ + volume · ((close − low) − (high − close)) / (high − low)
func AD() window.Func[event.Bar, float64] {
	return onBars(define.Named("AD"), 0, define.HLCV, func() barFormula { return new(ad) })
}

type ad struct {
	total float64 `checkpoint:"total"`
}

func (s ad) with(b *event.Bar) ad {
	if b.High > b.Low {
		s.total += float64(((b.Close - b.Low) - (b.High - b.Close)) / (b.High - b.Low) * b.Volume)
	}
	return s
}

func (s *ad) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *ad) Scan(in []event.Bar, out []float64) (i int) {
	out = out[:len(in)]
	i = adFours(&s.total, in, out)
	line := *s
	for ; i < len(in) && !lacksHLC(&in[i]) && !math.IsNaN(in[i].Volume); i++ {
		line = line.with(&in[i])
		out[i] = line.total
	}
	*s = line
	return i
}

// ADOSC is Chaikin's oscillator, usually ADOSC(3, 10). Unlike [EMA], its
// averages start from their first sample.
//
//	ADOSC = EMA(AD, fast) − EMA(AD, slow)
func ADOSC(fast, slow int) window.Func[event.Bar, float64] {
	c := define.Named("ADOSC", fast, slow).FastAndSlow(fast, slow)
	return onBars(c, slow-1, define.HLCV, func() barFormula {
		return &adosc{fast: formula.NewSmoother(2/float64(fast+1), 1), slow: formula.NewSmoother(2/float64(slow+1), 1)}
	})
}

type adosc struct {
	ad   ad               `checkpoint:"ad"`
	fast formula.Smoother `checkpoint:"fast"`
	slow formula.Smoother `checkpoint:"slow"`
}

func (s *adosc) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *adosc) Scan(in []event.Bar, out []float64) (i int) {
	out = out[:len(in)]
	i = s.fours(in, out)
	line, fast, slow := s.ad, s.fast, s.slow
	for ; i < len(in) && !lacksHLC(&in[i]) && !math.IsNaN(in[i].Volume); i++ {
		var a, b float64
		line = line.with(&in[i])
		fast, a = fast.Next(line.total)
		slow, b = slow.Next(line.total)
		out[i] = a - b
	}
	s.ad, s.fast, s.slow = line, fast, slow
	return i
}

// adoscLanes is the state as the assembly holds it: the fast average, then the slow one.
type adoscLanes struct {
	factors, averages [2]float64
	total             float64
}

// fours runs the assembly if it can, and returns how many bars that took. A total of NaN
// is left to the plain loop, whose averages pass over it.
func (s *adosc) fours(in []event.Bar, out []float64) int {
	fastFactor, fast, fastSteady := s.fast.Steady()
	slowFactor, slow, slowSteady := s.slow.Steady()
	if len(in) < 4 || !fastSteady || !slowSteady {
		return 0
	}
	lanes := adoscLanes{[2]float64{fastFactor, slowFactor}, [2]float64{*fast, *slow}, s.ad.total}
	n := adoscFours(&lanes, in, out)
	if math.IsNaN(lanes.total) {
		return 0
	}
	*fast, *slow, s.ad.total = lanes.averages[0], lanes.averages[1], lanes.total
	return n
}

// MFI is the money flow index, from 0 to 100. It is NaN if none of the last n
// bars both moved the typical price p and had volume.
//
//	p   = (high + low + close) / 3
//	MFI = 100 · Σ(p·volume where p > p′) / Σ(p·volume where p ≠ p′)
func MFI(period int) window.Func[event.Bar, float64] {
	flows := sumRatioOf(period)
	return onBars(define.WithPeriod("MFI", period, 1), period, define.HLCV, func() barFormula {
		return &mfi{math.NaN(), flows()}
	})
}

type mfi struct {
	last  float64  `checkpoint:"last"`
	flows sumRatio `checkpoint:"flows"`
}

func (s *mfi) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *mfi) Scan(in []event.Bar, out []float64) (i int) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	rising, moving, last := scratch.Column()[:len(in)], scratch.Column()[:len(in)], s.last
	for ; i < len(in) && !lacksHLC(&in[i]) && !math.IsNaN(in[i].Volume); i++ {
		p := typicalPrice(&in[i])
		flow := p * in[i].Volume
		if !scale.Sound(math.Abs(flow)) && p != 0 && in[i].Volume != 0 {
			flow = math.NaN()
		}
		rising[i], moving[i] = formula.Choose(p > last, flow, 0), formula.Choose(p == last, 0, flow)
		if math.IsNaN(p) || math.IsNaN(last) {
			rising[i], moving[i] = math.NaN(), math.NaN()
		}
		last = p
	}
	s.last = last
	s.flows.run(rising[:i], moving[:i], out[:i], scratch)
	return i
}
