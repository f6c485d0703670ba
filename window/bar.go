package window

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
)

// OHLC is the candle of all the prices so far: the first, the highest, the
// lowest and the latest. Its volume is 0.
func OHLC() Func[float64, event.Bar] {
	return defineTally[float64, event.Bar, ohlcTally]("OHLC()")
}

type ohlcTally struct {
	opaque.State `checkpoint:"-"`
	open         float64 `checkpoint:"open"`
	high         float64 `checkpoint:"high"`
	low          float64 `checkpoint:"low"`
	close        float64 `checkpoint:"close"`
	started      bool    `checkpoint:"started"`
}

func barOfNaN() event.Bar {
	x := math.NaN()
	return event.Bar{Open: x, High: x, Low: x, Close: x, Volume: x}
}

// extend takes in a later candle.
func (s *ohlcTally) extend(open, high, low, closing float64) {
	if !s.started {
		s.open, s.high, s.low, s.started = open, high, low, true
	}
	if high >= s.high {
		s.high = max(s.high, high) // max, because 0 and -0 compare equal
	}
	if low <= s.low {
		s.low = min(s.low, low)
	}
	s.close = closing
}

func (s *ohlcTally) Step(_ event.Index, x float64) event.Bar {
	if math.IsNaN(x) {
		return barOfNaN()
	}
	s.extend(x, x, x, x)
	return s.Result()
}

func (s *ohlcTally) Run(_ []event.Index, in []float64, out []event.Bar) { stepEach(s, nil, in, out) }

func (s *ohlcTally) Add(_ []event.Index, in []float64) {
	for len(in) > 0 && math.IsNaN(in[0]) {
		in = in[1:]
	}
	if len(in) == 0 {
		return
	}
	for math.IsNaN(in[len(in)-1]) {
		in = in[:len(in)-1]
	}
	low, high := in[0], in[0]
	if len(in) > 1 {
		low, high = extremes(in)
	}
	s.extend(in[0], high, low, in[len(in)-1])
}

func (s *ohlcTally) Result() event.Bar {
	if !s.started {
		return barOfNaN()
	}
	return event.Bar{Open: s.open, High: s.high, Low: s.low, Close: s.close}
}

func (s *ohlcTally) Reset() { *s = ohlcTally{} }

// volumeTally is a candle with its volume.
type volumeTally struct {
	opaque.State `checkpoint:"-"`
	prices       ohlcTally `checkpoint:"prices"`
	volume       wideSum   `checkpoint:"volume"`
}

func (s *volumeTally) Result() event.Bar {
	bar := s.prices.Result()
	if s.prices.started {
		bar.Volume = s.volume.value()
	}
	return bar
}

func (s *volumeTally) Reset() { *s = volumeTally{} }

// OHLCV is [OHLC] with volume, from pairs of a price (A) and a volume (B). A
// volume whose sign tells buys from sells counts by its size.
func OHLCV() Func[event.Pair[float64, float64], event.Bar] {
	return defineTally[event.Pair[float64, float64], event.Bar, ohlcvTally]("OHLCV()")
}

type ohlcvTally struct {
	volumeTally `checkpoint:"candle"`
}

func (s *ohlcvTally) Step(_ event.Index, v event.Pair[float64, float64]) event.Bar {
	if eitherIsNaN(v) {
		return barOfNaN()
	}
	s.prices.extend(v.A, v.A, v.A, v.A)
	s.volume = s.volume.plus(math.Abs(v.B))
	return s.Result()
}

func (s *ohlcvTally) Run(_ []event.Index, in []event.Pair[float64, float64], out []event.Bar) {
	stepEach(s, nil, in, out)
}

func (s *ohlcvTally) Add(_ []event.Index, in []event.Pair[float64, float64]) {
	var prices [64]float64 // side by side, their extremes are quick to find
	for len(in) > 0 {
		piece := in[:min(len(in), len(prices))]
		volume, n := s.volume, 0
		for _, v := range piece {
			if !eitherIsNaN(v) {
				prices[n], volume = v.A, volume.plus(math.Abs(v.B))
				n++
			}
		}
		s.prices.Add(nil, prices[:n])
		s.volume, in = volume, in[len(piece):]
	}
}

// MergeBars joins all the bars so far into one, so resampling bars with it
// gives the candles that resampling their ticks would. It skips a bar with a
// NaN price; a NaN volume adds nothing.
func MergeBars() Func[event.Bar, event.Bar] {
	return defineTally[event.Bar, event.Bar, mergeTally]("MergeBars()")
}

type mergeTally struct {
	volumeTally `checkpoint:"candle"`
}

// take adds b and reports whether it had prices.
func (s *mergeTally) take(b event.Bar) bool {
	if math.IsNaN(b.Open) || math.IsNaN(b.High) || math.IsNaN(b.Low) || math.IsNaN(b.Close) {
		return false
	}
	s.prices.extend(b.Open, b.High, b.Low, b.Close)
	if !math.IsNaN(b.Volume) {
		s.volume = s.volume.plus(b.Volume)
	}
	return true
}

func (s *mergeTally) Step(_ event.Index, b event.Bar) event.Bar {
	if !s.take(b) {
		return barOfNaN()
	}
	return s.Result()
}

func (s *mergeTally) Run(_ []event.Index, in, out []event.Bar) { stepEach(s, nil, in, out) }

func (s *mergeTally) Add(_ []event.Index, in []event.Bar) {
	for _, b := range in {
		s.take(b)
	}
}
