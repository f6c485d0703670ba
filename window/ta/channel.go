package ta

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Channel is the output of [Donchian] and [Keltner].
type Channel struct {
	Lower, Middle, Upper float64
}

// Donchian is the channel from the lowest low to the highest high of the last n
// bars, with the level halfway between them.
func Donchian(period int) window.Func[event.Bar, Channel] {
	lowest, highest := window.RollingMin(period), window.RollingMax(period)
	return onBars(define.WithPeriod("Donchian", period, 1), period-1, define.HL, func() formula.Formula[event.Bar, Channel] {
		return &donchian{define.Start(lowest), define.Start(highest)}
	})
}

type donchian struct {
	lowest  formula.Window `checkpoint:"lowest"`
	highest formula.Window `checkpoint:"highest"`
}

func (s *donchian) Run(_ []event.Index, in []event.Bar, out []Channel) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	highs, lows := highsAndLows(in, scratch)
	lowest, highest := scratch.Column(), scratch.Column()
	s.lowest.Run(nil, lows, lowest)
	s.highest.Run(nil, highs, highest)
	for i, low := range lowest {
		out[i] = Channel{low, float64(low/2) + float64(highest[i]/2), highest[i]}
	}
}

// Keltner is a channel around the [EMA] of the close, usually Keltner(20, 2).
//
//	Middle = EMA(close)
//	Lower  = Middle − width·ATR
//	Upper  = Middle + width·ATR
func Keltner(period int, width float64) window.Func[event.Bar, Channel] {
	c := define.Named("Keltner", period, width).Period("period", period, 1).NotNegative("width", width)
	return onBars(c, period, define.HLC, func() formula.Formula[event.Bar, Channel] {
		return &keltner{width, formula.Exponential(period), *newATR(period)}
	})
}

type keltner struct {
	width   float64          `checkpoint:"-"`
	average formula.Smoother `checkpoint:"average"`
	atr     atr              `checkpoint:"atr"`
}

func (s *keltner) Run(_ []event.Index, in []event.Bar, out []Channel) {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	ranges, average := scratch.Column(), s.average
	s.atr.Run(nil, in, ranges)
	for i := range in {
		var middle float64
		average, middle = average.Next(in[i].Close)
		reach := float64(s.width * ranges[i])
		out[i] = Channel{middle - reach, middle, middle + reach}
	}
	s.average = average
}
