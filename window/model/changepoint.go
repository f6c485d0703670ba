package model

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Regime is the output of [Changepoint].
type Regime struct {
	// Age is the expected number of samples since the last change; 0 at a change.
	Age float64
	// Mean and Deviation forecast the next sample, if it brings no change.
	Mean, Deviation float64
}

// Changepoint is Adams and MacKay's online detection of changes. It takes a series to
// be stretches of normal noise, each with its own mean and variance, that last expected
// samples on average. It weighs every age up to longest, at most 65,536, so a sample
// costs O(longest).
//
// A new stretch is expected to have a mean near 0 and a variance near 1, so give it
// standardised samples. One beyond ±1e100 gives NaN, and is left out.
func Changepoint(expected float64, longest int) window.Func[float64, Regime] {
	c := define.Named("Changepoint", expected, longest).Finite("expected length", expected).
		Require(expected > 1, "the expected length must be above 1").Count("longest age", longest, 1, 1<<16)
	var constants []float64
	for n := 0; c.Err == nil && n <= longest; n++ {
		above, _ := math.Lgamma(float64(n+3) / 2)
		below, _ := math.Lgamma(float64(n+2) / 2)
		constants = append(constants, above-below+float64(math.Log(float64(n+1)/float64(n+2))/2))
	}
	return define.Func(c, 0, nil, func() formula.Formula[float64, Regime] {
		return &changepoint{constants: constants, odds: -math.Log(expected - 1)}
	})
}

// stretch is the belief in one age, and a normal-gamma belief about its samples.
type stretch struct {
	logWeight float64 `checkpoint:"logWeight"`
	mean      float64 `checkpoint:"mean"`
	rate      float64 `checkpoint:"rate"`
	logRate   float64 `checkpoint:"logRate"`
}

type changepoint struct {
	// constants has the part of a forecast's log density that depends only on the
	// number of samples behind it.
	constants []float64 `checkpoint:"-"`
	odds      float64   `checkpoint:"-"`         // of a change, as a logarithm
	stretches []stretch `checkpoint:"stretches"` // by age
}

func (s *changepoint) Run(_ []event.Index, in []float64, out []Regime) {
	for t, x := range in {
		out[t] = Regime{math.NaN(), math.NaN(), math.NaN()}
		if math.Abs(x) <= 1e100 {
			out[t] = s.summarise(s.grow(x))
		}
	}
}

// grow makes each stretch one older and begins a new one. It returns the highest log weight.
func (s *changepoint) grow(x float64) float64 {
	if len(s.stretches) < len(s.constants) {
		s.stretches = append(s.stretches, stretch{})
	}
	highest, before := math.Inf(-1), stretch{logWeight: s.odds, rate: 1}
	for age := range s.stretches {
		n, surprise := float64(age), x-before.mean
		share := 1 / (n + 2)
		rate := before.rate + float64(surprise*surprise*(1-share)*0.5)
		logRate, shape := math.Log(rate), 1+float64(n*0.5)
		logWeight := before.logWeight + s.constants[age] + float64(shape*before.logRate) - float64((shape+0.5)*logRate)
		before, s.stretches[age] = s.stretches[age], stretch{logWeight, before.mean + float64(surprise*share), rate, logRate}
		highest = max(highest, logWeight)
	}
	return highest
}

// summarise scales the weights to add up to 1, and mixes the stretches' forecasts.
func (s *changepoint) summarise(highest float64) Regime {
	var total, age, mean, squares float64
	for i, r := range s.stretches {
		weight, n := math.Exp(r.logWeight-highest), float64(i)
		if weight == 0 {
			continue
		}
		total += weight
		age += float64(weight * n)
		surprise := r.mean - mean
		mean += float64(surprise * (weight / total))
		variance := 2 * r.rate * (n + 3) / ((n + 2) * (n + 1))
		squares += float64(weight * (variance + float64(surprise*(r.mean-mean))))
	}
	logTotal := highest + math.Log(total)
	for i := range s.stretches {
		s.stretches[i].logWeight -= logTotal
	}
	return Regime{age / total, mean, math.Sqrt(squares / total)}
}
