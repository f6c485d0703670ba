package ta

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// SAR is Wilder's parabolic stop and reverse, usually SAR(0.02, 0.2). The stop
// trails below a rising price and above a falling one, and never moves into the
// range of the two bars before.
//
//	SAR = SAR′ + factor · (extreme − SAR′)
//
// The extreme is the trend's best price. The factor starts at acceleration and
// grows by as much with each new extreme, up to maximum. When a bar touches the
// stop, the trend turns and the stop jumps to the extreme. The first trend is
// down if the second bar has a −DM (see [MinusDI]), and up otherwise.
func SAR(acceleration, maximum float64) window.Func[event.Bar, float64] {
	c := define.Named("SAR", acceleration, maximum).
		Require(acceleration > 0, "the acceleration must be above 0").
		Require(maximum >= acceleration && !math.IsInf(maximum, 0), "the maximum must be finite and not below the acceleration")
	return onBars(c, 1, define.HL, func() barFormula {
		return &sar{acceleration: acceleration, maximum: maximum, factor: acceleration}
	})
}

// sar holds its prices negated in a falling trend, which makes that a rising one.
type sar struct {
	acceleration, maximum float64 `checkpoint:"-"`
	factor                float64 `checkpoint:"factor"`
	stop                  float64 `checkpoint:"stop"`
	extreme               float64 `checkpoint:"extreme"`
	// The high and low are the previous bar's.
	high    float64 `checkpoint:"high"`
	low     float64 `checkpoint:"low"`
	sign    float64 `checkpoint:"sign"` // 1 or −1; 0 before the second bar
	started bool    `checkpoint:"started"`
}

func (s *sar) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *sar) Scan(in []event.Bar, out []float64) (i int) {
	for ; i < len(in) && s.sign == 0 && !lacksHL(&in[i]); i++ {
		if s.started {
			s.chooseTrend(&in[i])
			break
		}
		s.high, s.low, s.started = in[i].High, in[i].Low, true
	}
	if s.sign == 0 {
		return i
	}

	sign, factor, stop, extreme, lastHigh, lastLow := s.sign, s.factor, s.stop, s.extreme, s.high, s.low
	out = out[:len(in)]
	for ; i < len(in) && !lacksHL(&in[i]); i++ {
		high, low := in[i].High, in[i].Low
		if sign < 0 {
			high, low = -low, -high
		}
		if low <= stop {
			sign, stop = -sign, -max(extreme, lastHigh, high)
			high, low, lastLow = -low, -high, -lastHigh
			extreme, factor = high, s.acceleration
		} else if high > extreme {
			extreme, factor = high, min(factor+s.acceleration, s.maximum)
		}
		out[i] = sign * stop
		stop += float64(factor * (extreme - stop))
		if limit := min(lastLow, low); stop > limit {
			stop = limit
		}
		lastHigh, lastLow = high, low
	}
	s.sign, s.factor, s.stop, s.extreme, s.high, s.low = sign, factor, stop, extreme, lastHigh, lastLow
	return i
}

// chooseTrend starts the first trend at the second bar.
func (s *sar) chooseTrend(b *event.Bar) {
	high, low := b.High, b.Low
	s.sign, s.stop = 1, s.low
	if moved(s.low-low, high-s.high) > 0 {
		s.sign, s.stop, high, low = -1, -s.high, -low, -high
	}
	s.extreme, s.high, s.low = high, high, low
}
