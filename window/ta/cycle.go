package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// HilbertPeriod is the length in samples, from about 6 to 50, of the strongest cycle
// in the price: TA-Lib's HT_DCPERIOD. It and the other Hilbert functions are Ehlers'.
// They need swings between about 1e-150 and 1e150, and never recover from an infinity.
func HilbertPeriod() window.Func[float64, float64] {
	return onPrices(define.Named("HilbertPeriod"), shortWarmup, func() priceFormula { return &cyclePeriod{hilbert{lead: shortLead}} })
}

type cyclePeriod struct {
	hilbert hilbert `checkpoint:"hilbert"`
}

func (s *cyclePeriod) Run(_ []event.Index, in, out []float64) {
	for i := s.hilbert.leadIn(in); i < len(in); i++ {
		out[i] = s.hilbert.next(in[i]).cycle
	}
}

// Phasor is the output of [HilbertPhasor].
type Phasor struct {
	InPhase, Quadrature float64
}

// HilbertPhasor is the price without its trend, and that a quarter of a cycle on:
// TA-Lib's HT_PHASOR. Together they are a point whose distance from the origin is
// the size of the cycle.
func HilbertPhasor() window.Func[float64, Phasor] {
	return onPrices(define.Named("HilbertPhasor"), shortWarmup, func() formula.Formula[float64, Phasor] {
		return &phasor{hilbert{lead: shortLead}}
	})
}

type phasor struct {
	hilbert hilbert `checkpoint:"hilbert"`
}

func (s *phasor) Run(_ []event.Index, in []float64, out []Phasor) {
	for i := s.hilbert.leadIn(in); i < len(in); i++ {
		r := s.hilbert.next(in[i])
		out[i] = Phasor{r.inPhase, r.quadrature}
	}
}

// HilbertPhase is how far the strongest cycle has come, in degrees from −45 to 315:
// TA-Lib's HT_DCPHASE. It is NaN once the price has been still for a whole cycle.
func HilbertPhase() window.Func[float64, float64] {
	return onPrices(define.Named("HilbertPhase"), longWarmup, func() priceFormula { return newCyclePhase() })
}

type cyclePhase struct {
	hilbert  hilbert `checkpoint:"hilbert"`
	smoothed trail   `checkpoint:"smoothed"`
}

func newCyclePhase() *cyclePhase { return &cyclePhase{hilbert: hilbert{lead: longLead}} }

func (s *cyclePhase) next(price float64) (phase float64, r reading) {
	r = s.hilbert.next(price)
	return phaseOf(s.smoothed.push(r.smooth, r.cycle), r.cycle), r
}

func (s *cyclePhase) Run(_ []event.Index, in, out []float64) {
	for i := s.hilbert.leadIn(in); i < len(in); i++ {
		out[i], _ = s.next(in[i])
	}
}

// SineWave is the output of [HilbertSine].
type SineWave struct {
	Sine, Lead float64
}

// HilbertSine is the sine of the [HilbertPhase], and of 45 degrees more: TA-Lib's
// HT_SINE. They cross shortly before a cycle turns.
func HilbertSine() window.Func[float64, SineWave] {
	return onPrices(define.Named("HilbertSine"), longWarmup, func() formula.Formula[float64, SineWave] {
		return &cycleSine{*newCyclePhase()}
	})
}

type cycleSine struct {
	phase cyclePhase `checkpoint:"phase"`
}

func (s *cycleSine) Run(_ []event.Index, in []float64, out []SineWave) {
	for i := s.phase.hilbert.leadIn(in); i < len(in); i++ {
		phase, _ := s.phase.next(in[i])
		out[i] = sineWaveAt(phase)
	}
}

func sineWaveAt(phase float64) SineWave {
	sin, cos := math.Sincos(phase / degrees)
	return SineWave{sin, (sin + cos) / math.Sqrt2}
}

// HilbertTrendline is the mean of the price over one [HilbertPeriod], smoothed:
// TA-Lib's HT_TRENDLINE.
func HilbertTrendline() window.Func[float64, float64] {
	return onPrices(define.Named("HilbertTrendline"), longWarmup, func() priceFormula { return &cycleTrend{hilbert: hilbert{lead: longLead}} })
}

type cycleTrend struct {
	hilbert hilbert   `checkpoint:"hilbert"`
	trend   trendline `checkpoint:"trend"`
}

func (s *cycleTrend) Run(_ []event.Index, in, out []float64) {
	for i := s.trend.leadIn(&s.hilbert, in); i < len(in); i++ {
		out[i] = s.trend.next(in[i], s.hilbert.next(in[i]).cycle)
	}
}

// leadIn is [hilbert.leadIn] for a trendline, which averages those prices too.
func (t *trendline) leadIn(h *hilbert, in []float64) int {
	n := h.leadIn(in)
	for _, price := range in[:n] {
		t.prices.push(price, 0)
	}
	return n
}

// HilbertTrendMode is 1 while the price trends and 0 while it cycles: TA-Lib's
// HT_TRENDMODE. It cycles for half a period after the lines of [HilbertSine] cross,
// and while the phase advances at about the pace of the period. But it trends
// whenever the smoothed price is 1.5% or more from the [HilbertTrendline].
func HilbertTrendMode() window.Func[float64, float64] {
	return onPrices(define.Named("HilbertTrendMode"), longWarmup, func() priceFormula { return &trendMode{phase: *newCyclePhase()} })
}

type trendMode struct {
	phase     cyclePhase `checkpoint:"phase"`
	trend     trendline  `checkpoint:"trend"`
	lastPhase float64    `checkpoint:"lastPhase"`
	lastGap   float64    `checkpoint:"lastGap"`   // Sine − Lead
	uncrossed float64    `checkpoint:"uncrossed"` // the samples since that changed its sign
}

func (s *trendMode) Run(_ []event.Index, in, out []float64) {
	for i := s.trend.leadIn(&s.phase.hilbert, in); i < len(in); i++ {
		out[i] = s.next(in[i])
	}
}

func (s *trendMode) next(price float64) float64 {
	phase, r := s.phase.next(price)
	trend, lines := s.trend.next(price, r.cycle), sineWaveAt(phase)
	gap, advance := lines.Sine-lines.Lead, phase-s.lastPhase
	crossed := gap > 0 && s.lastGap <= 0 || gap < 0 && s.lastGap >= 0
	if crossed {
		s.uncrossed = 0
	}
	s.uncrossed++
	s.lastPhase, s.lastGap = phase, gap

	switch pace := 360 / r.cycle; {
	case math.IsNaN(trend):
		return math.NaN()
	case trend != 0 && math.Abs((r.smooth-trend)/trend) >= 0.015:
		return 1
	case crossed || s.uncrossed < r.cycle/2 || advance > 0.67*pace && advance < 1.5*pace:
		return 0
	}
	return 1
}

// MAMALines is the output of [MAMA].
type MAMALines struct {
	MAMA, FAMA float64
}

// MAMA is the MESA adaptive moving average, usually MAMA(0.5, 0.05), with FAMA, which
// follows it. Its factor α is fast over the degrees that the [HilbertPhasor] has
// turned, and lies from slow to fast. Both are from 0.01 to 0.99.
//
//	MAMA = MAMA′ + α·(x − MAMA′)
//	FAMA = FAMA′ + α/2·(MAMA − FAMA′)
func MAMA(fast, slow float64) window.Func[float64, MAMALines] {
	c := define.Named("MAMA", fast, slow).
		Require(min(fast, slow) >= 0.01 && max(fast, slow) <= 0.99, "the limits must be from 0.01 to 0.99").
		Require(slow <= fast, "the slow limit must not be above the fast one")
	return onPrices(c, shortWarmup, func() formula.Formula[float64, MAMALines] {
		return &mama{fast: fast, slow: slow, hilbert: hilbert{lead: shortLead}}
	})
}

type mama struct {
	fast, slow float64 `checkpoint:"-"`
	hilbert    hilbert `checkpoint:"hilbert"`
	phase      float64 `checkpoint:"phase"`
	mama       float64 `checkpoint:"mama"`
	fama       float64 `checkpoint:"fama"`
}

func (s *mama) Run(_ []event.Index, in []float64, out []MAMALines) {
	for i := s.hilbert.leadIn(in); i < len(in); i++ {
		r, phase := s.hilbert.next(in[i]), 0.0
		if r.inPhase != 0 {
			phase = float64(math.Atan(r.quadrature/r.inPhase) * degrees)
		}
		alpha := max(s.fast/max(s.phase-phase, 1), s.slow)
		s.phase = phase
		s.mama += float64(alpha * (in[i] - s.mama))
		s.fama += float64(alpha / 2 * (s.mama - s.fama))
		out[i] = MAMALines{s.mama, s.fama}
	}
}
