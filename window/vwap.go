package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/internal/functions/scale"
)

// VWAP is the volume-weighted average of all the prices so far, from pairs of
// a price (A) and a volume (B). It is NaN until some volume has traded.
//
//	VWAP = Σ price·|volume| / Σ |volume|
func VWAP() Func[event.Pair[float64, float64], float64] {
	return defineTally[event.Pair[float64, float64], float64, vwapTally]("VWAP()")
}

type vwapTally struct {
	opaque.State `checkpoint:"-"`
	turnover     wideSum `checkpoint:"turnover"`
	volume       wideSum `checkpoint:"volume"`
	beyond       uint8   `checkpoint:"beyond"` // how products of finite numbers have left the range
}

const (
	underflowed = 1 << iota
	overflowed
)

func (s *vwapTally) Step(_ event.Index, v event.Pair[float64, float64]) float64 {
	if eitherIsNaN(v) {
		return math.NaN()
	}
	s.Add(nil, []event.Pair[float64, float64]{v})
	return s.Result()
}

func (s *vwapTally) Run(_ []event.Index, in []event.Pair[float64, float64], out []float64) {
	stepEach(s, nil, in, out)
}

func (s *vwapTally) Add(_ []event.Index, in []event.Pair[float64, float64]) {
	turnover, volume := s.turnover, s.volume
	for _, v := range in {
		if !eitherIsNaN(v) {
			size := math.Abs(v.B)
			turnover, volume = turnover.plusProduct(v.A, size), volume.plus(size)
			if product := math.Abs(v.A * size); !scale.Sound(product) {
				s.note(product, v)
			}
		}
	}
	s.turnover, s.volume = turnover, volume
}

// note records whether the size of v's product is out of range by rounding alone.
func (s *vwapTally) note(product float64, v event.Pair[float64, float64]) {
	switch {
	case v.A == 0 || v.B == 0 || math.IsInf(v.A, 0) || math.IsInf(v.B, 0):
	case product < 1:
		s.beyond |= underflowed
	default:
		s.beyond |= overflowed
	}
}

func (s *vwapTally) Result() float64 {
	if s.beyond&overflowed != 0 || s.beyond != 0 && math.Abs(s.turnover.sum) < scale.Least {
		return math.NaN()
	}
	return s.turnover.over(s.volume)
}

func (s *vwapTally) Reset() { *s = vwapTally{} }
