package model

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// PermutationEntropy says how evenly the last n patterns are spread. A pattern is
// the way in which order samples in a row rank among themselves; of two equal ones, the
// earlier is lower. It is 0 if one pattern repeats, and near 1 for noise. order is
// from 2 to 7, and n from 2 to 65,536. p is each pattern's share.
//
//	−Σ p·ln p / ln(order!)
func PermutationEntropy(n, order int) window.Func[float64, float64] {
	c := define.Named("PermutationEntropy", n, order).Count("window", n, 2, 1<<16).Count("order", order, 2, 7)
	patterns, terms := 1, []int64{0}
	if c.Err == nil {
		for k := range order {
			patterns *= k + 1
		}
		for k := 1.0; k <= float64(n); k++ {
			terms = append(terms, int64(k*math.Log(k)*entropyUnit))
		}
	}
	factor := 1 / (entropyUnit * float64(n) * math.Log(float64(patterns)))
	return define.Func(c, n+order-2, nil, func() formula.Formula[float64, float64] {
		return &entropy{
			terms: terms, factor: factor, wait: order - 1,
			recent: make([]float64, order), counts: make([]int32, patterns), patterns: formula.NewLag(n),
		}
	})
}

// entropyUnit makes each count·ln(count) a whole number, so that a pattern leaves the
// sum with no trace of rounding.
const entropyUnit = 1 << 42

type entropy struct {
	terms    []int64     `checkpoint:"-"` // by count
	factor   float64     `checkpoint:"-"`
	wait     int         `checkpoint:"wait"` // the samples before the first pattern
	recent   []float64   `checkpoint:"recent"`
	patterns formula.Lag `checkpoint:"patterns"`
	counts   []int32     `checkpoint:"counts"`
	sum      int64       `checkpoint:"sum"`
}

func (s *entropy) Run(_ []event.Index, in, out []float64) {
	for t, x := range in {
		copy(s.recent, s.recent[1:])
		s.recent[len(s.recent)-1] = x
		if s.wait > 0 {
			s.wait--
			continue
		}
		pattern := patternOf(s.recent)
		if left := s.patterns.Next(float64(pattern)); !math.IsNaN(left) {
			s.count(int(left), -1)
		}
		s.count(pattern, 1)
		out[t] = min(float64(s.terms[len(s.terms)-1]-s.sum)*s.factor, 1)
	}
}

func (s *entropy) count(pattern int, change int32) {
	before := s.counts[pattern]
	s.counts[pattern] += change
	s.sum += s.terms[before+change] - s.terms[before]
}

// patternOf numbers an ordering by its Lehmer code.
func patternOf(samples []float64) (code int) {
	for i, x := range samples {
		code *= len(samples) - i
		for _, later := range samples[i+1:] {
			lower := 0
			if later < x {
				lower = 1
			}
			code += lower
		}
	}
	return code
}
