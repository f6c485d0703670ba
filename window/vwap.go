package window

import (
	"math"

	"github.com/braid/braid/event"
)

// VWAP is the volume-weighted average of all the prices so far, from pairs of
// a price (A) and a volume (B). It is NaN until some volume has traded.
//
//	VWAP = Σ price·|volume| / Σ |volume|
func VWAP() Func[event.Pair[float64, float64], float64] {
	return defineTally[event.Pair[float64, float64], float64, vwapTally]("VWAP()")
}

type vwapTally struct{ turnover, volume wideSum }

func (s *vwapTally) Step(_ event.Index, v event.Pair[float64, float64]) float64 {
	if eitherIsNaN(v) {
		return math.NaN()
	}
	s.Add(nil, []event.Pair[float64, float64]{v})
	return s.Result()
}

func (s *vwapTally) Add(_ []event.Index, in []event.Pair[float64, float64]) {
	turnover, volume := s.turnover, s.volume
	for _, v := range in {
		if !eitherIsNaN(v) {
			size := math.Abs(v.B)
			turnover, volume = turnover.plusProduct(v.A, size), volume.plus(size)
		}
	}
	s.turnover, s.volume = turnover, volume
}

func (s *vwapTally) Result() float64 { return s.turnover.over(s.volume) }
func (s *vwapTally) Reset()          { *s = vwapTally{} }
