package window

import "github.com/braid/braid/event"

func (s *ohlcTally) absorb(later *ohlcTally) {
	if later.started {
		s.extend(later.open, later.high, later.low, later.close)
	}
}

func (s *ohlcTally) Merge(later Merger[float64, event.Bar]) bool {
	other, ok := later.(*ohlcTally)
	if ok {
		s.absorb(other)
	}
	return ok
}

func (s *extremeTally) Merge(later Merger[float64, float64]) bool {
	other, ok := later.(*extremeTally)
	if ok {
		s.Step(0, other.best)
	}
	return ok
}

func (s *volumeTally) absorb(later *volumeTally) {
	s.prices.absorb(&later.prices)
	s.volume = s.volume.plusSum(later.volume)
}

func (s *ohlcvTally) Merge(later Merger[event.Pair[float64, float64], event.Bar]) bool {
	other, ok := later.(*ohlcvTally)
	if ok {
		s.absorb(&other.volumeTally)
	}
	return ok
}

func (s *mergeTally) Merge(later Merger[event.Bar, event.Bar]) bool {
	other, ok := later.(*mergeTally)
	if ok {
		s.absorb(&other.volumeTally)
	}
	return ok
}

func (s *vwapTally) Merge(later Merger[event.Pair[float64, float64], float64]) bool {
	other, ok := later.(*vwapTally)
	if ok {
		s.turnover = s.turnover.plusSum(other.turnover)
		s.beyond |= other.beyond
		s.volume = s.volume.plusSum(other.volume)
	}
	return ok
}
