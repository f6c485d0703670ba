package model

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/scale"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Mixture is the output of [HiddenMarkov].
type Mixture struct {
	// Volatile is the probability that this sample came from the state with more variance.
	Volatile float64
	// Mean and Deviation forecast the next sample.
	Mean, Deviation float64
}

// HiddenMarkov takes returns to switch between two states, a calm and a volatile one,
// each of which is normal noise. It fits the states and the chances of a switch to the
// last n samples, by Baum and Welch's method, and fits afresh after every so many. In
// between, it only updates its belief in the state.
//
// A fit makes up to 50 passes over the window. It needs hundreds of samples to mean
// much. If they are all equal, or one is infinite, the outputs are NaN until the next fit.
func HiddenMarkov(n, every int) window.Func[float64, Mixture] {
	c := define.Named("HiddenMarkov", n, every).Period("window", n, 4).Period("number of samples between fits", every, 1)
	return define.Func(c, n-1, nil, func() formula.Formula[float64, Mixture] {
		return &hiddenMarkov{path: path[float64]{horizon: n - 1}, every: every}
	})
}

type hiddenMarkov struct {
	path  path[float64] `checkpoint:"path"`
	every int           `checkpoint:"-"`
	wait  int           `checkpoint:"wait"` // the samples before the next fit
	// The chain is of (x − center) / unit, so that its numbers are near 1.
	center float64 `checkpoint:"center"`
	unit   float64 `checkpoint:"unit"`
	chain  chain   `checkpoint:"chain"`
	belief float64 `checkpoint:"belief"` // in state 1
}

func (s *hiddenMarkov) Run(_ []event.Index, in []float64, out []Mixture) {
	for t, x := range in {
		samples := s.path.push(x)
		switch {
		case samples == nil:
			out[t] = Mixture{math.NaN(), math.NaN(), math.NaN()}
			continue
		case s.wait > 0:
			s.wait--
			s.belief, _ = update(s.chain.ahead(s.belief), s.chain.logOdds((x-s.center)/s.unit, s.chain.logWidths()))
		default:
			s.wait = s.every - 1
			s.fit(samples)
		}
		out[t] = s.forecast()
	}
}

func (s *hiddenMarkov) fit(samples []float64) {
	const passes, leastGain = 50, 1e-6
	s.center, s.unit = meanAndDeviation(samples)
	if math.IsNaN(s.unit) {
		s.belief = math.NaN()
		return
	}
	steps := make([]step, len(samples))
	for t, x := range samples {
		steps[t].x = (x - s.center) / s.unit
	}
	s.chain = firstGuess(steps)
	likelihood := s.chain.forward(steps)
	for range passes {
		before := likelihood
		s.chain.improve(steps)
		likelihood = s.chain.forward(steps)
		if likelihood-before < leastGain {
			break
		}
	}
	s.belief = steps[len(steps)-1].belief
}

// meanAndDeviation gives a deviation of NaN if it is 0 or out of range.
func meanAndDeviation(samples []float64) (mean, deviation float64) {
	var offset, squares float64
	for _, x := range samples {
		offset += x - samples[0]
	}
	n := float64(len(samples))
	mean = samples[0] + offset/n
	for _, x := range samples {
		squares += float64((x - mean) * (x - mean))
	}
	if !scale.Sound(squares / n) {
		return mean, math.NaN()
	}
	return mean, math.Sqrt(squares / n)
}

func (s *hiddenMarkov) forecast() Mixture {
	c := &s.chain
	p, gap := c.ahead(s.belief), c.mean[1]-c.mean[0]
	mean := c.mean[0] + float64(p*gap)
	variance := float64((1-p)*c.variance[0]) + float64(p*c.variance[1]) + float64(p*(1-p)*gap*gap)
	volatile := formula.Choose(c.variance[1] >= c.variance[0], s.belief, 1-s.belief)
	return Mixture{volatile, s.center + float64(mean*s.unit), math.Sqrt(variance) * s.unit}
}

// chain is a model with the states 0 and 1.
type chain struct {
	mean     [2]float64 `checkpoint:"mean"`
	variance [2]float64 `checkpoint:"variance"`
	next     [2]float64 `checkpoint:"next"`  // the chance that state 1 follows each state
	start    float64    `checkpoint:"start"` // the chance that the window begins in state 1
}

// step is one sample of a fit, with the chance of state 1 before and after it was seen.
type step struct{ x, prior, belief float64 }

// firstGuess gives state 0 the samples that lie nearer to the mean, and lets each state last.
func firstGuess(steps []step) chain {
	sizes := make([]float64, len(steps))
	for t := range steps {
		sizes[t] = math.Abs(steps[t].x)
	}
	slices.Sort(sizes)
	c := chain{next: [2]float64{0.1, 0.9}, start: 0.5}
	for state, half := range [2][]float64{sizes[:len(sizes)/2], sizes[len(sizes)/2:]} {
		var squares float64
		for _, size := range half {
			squares += float64(size * size)
		}
		c.variance[state] = max(squares/float64(len(half)), leastVariance)
	}
	return c
}

// These bounds keep a state from closing in on one sample, or becoming impossible.
const leastVariance, leastChance = 1e-6, 1e-9

func possible(chance float64) float64 { return min(max(chance, leastChance), 1-leastChance) }

// ahead returns the chance of state 1 at the next sample.
func (c *chain) ahead(belief float64) float64 {
	return c.next[0] + float64(belief*(c.next[1]-c.next[0]))
}

// logWidths is the part of logOdds that is the same for every sample.
func (c *chain) logWidths() float64 { return math.Log(c.variance[0] / c.variance[1]) }

// misfit is the squared distance of x from a state, in its deviations.
func (c *chain) misfit(state int, x float64) float64 {
	return (x - c.mean[state]) * (x - c.mean[state]) / c.variance[state]
}

// logOdds compares the density of x in state 1 with that in state 0.
func (c *chain) logOdds(x, logWidths float64) float64 {
	return float64((logWidths + c.misfit(0, x) - c.misfit(1, x)) / 2)
}

// update is Bayes' rule. evidence is the sample's density, over that in the state which suits it better.
func update(prior, logOdds float64) (belief, evidence float64) {
	zero, one := 1-prior, prior
	if worse := math.Exp(-math.Abs(logOdds)); logOdds > 0 {
		zero = float64(zero * worse)
	} else {
		one = float64(one * worse)
	}
	return one / (zero + one), zero + one
}

// forward fills in the steps' chances. It returns the log likelihood, less a constant.
func (c *chain) forward(steps []step) float64 {
	prior, logWidths := c.start, c.logWidths()
	logs, product := float64(-float64(len(steps))*math.Log(c.variance[0])/2), 1.0
	for t := range steps {
		x := steps[t].x
		logOdds := c.logOdds(x, logWidths)
		belief, evidence := update(prior, logOdds)
		steps[t].prior, steps[t].belief, prior = prior, belief, c.ahead(belief)
		logs += formula.Gain(logOdds) - float64(c.misfit(0, x)/2)
		product *= evidence
		if product < 1e-200 { // a logarithm for each sample would be slow
			logs, product = logs+math.Log(product), 1
		}
	}
	return logs + math.Log(product)
}

// improve goes back through the steps to find each state's chance given the whole
// window, and then sets the parameters that are likeliest under those chances.
func (c *chain) improve(steps []step) {
	var weight, sum, squares, left, toOne [2]float64
	last := len(steps) - 1
	chance := [2]float64{1 - steps[last].belief, steps[last].belief}
	for t := last; ; t-- {
		for state, p := range chance {
			d := steps[t].x - c.mean[state]
			weight[state] += p
			sum[state] += float64(p * d)
			squares[state] += float64(p * d * d)
		}
		if t == 0 {
			break
		}
		zero, one := chance[0]/(1-steps[t].prior), chance[1]/steps[t].prior
		for state, p := range [2]float64{1 - steps[t-1].belief, steps[t-1].belief} {
			thenOne := float64(p * c.next[state] * one)
			chance[state] = thenOne + float64(p*(1-c.next[state])*zero)
			left[state] += chance[state]
			toOne[state] += thenOne
		}
	}
	c.start = possible(chance[1])
	for state := range weight {
		if left[state] > 0 { // or else it has no samples to learn from
			shift := sum[state] / weight[state]
			c.mean[state] += shift
			c.variance[state] = max(squares[state]/weight[state]-float64(shift*shift), leastVariance)
			c.next[state] = possible(toOne[state] / left[state])
		}
	}
}
