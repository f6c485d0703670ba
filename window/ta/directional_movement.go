package ta

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// PlusDM is the plus directional movement: the +DM of [PlusDI], in the units of the
// price. The period is at least 2, here and in [MinusDM].
//
//	PlusDM = n · Wilder(+DM)
func PlusDM(period int) window.Func[event.Bar, float64] { return defineDM("PlusDM", period, 1) }

// MinusDM is the minus directional movement, the mirror image of [PlusDM].
//
//	MinusDM = n · Wilder(−DM)
func MinusDM(period int) window.Func[event.Bar, float64] { return defineDM("MinusDM", period, -1) }

func defineDM(name string, period int, sign float64) window.Func[event.Bar, float64] {
	return onBars(define.WithPeriod(name, period, 2), period-1, define.HL, func() barFormula {
		return &dm{sign: sign, retained: 1 - 1/float64(period), movement: newMovement(), wait: period}
	})
}

type dm struct {
	sign, retained float64  `checkpoint:"-"`
	movement       movement `checkpoint:"movement"`
	sum            float64  `checkpoint:"sum"`
	wait           int      `checkpoint:"wait"` // the bars left that add to the sum without ageing it
}

func (s *dm) Run(_ []event.Index, in []event.Bar, out []float64) { s.Scan(in, out) }

func (s *dm) Scan(in []event.Bar, out []float64) int {
	scratch := formula.Borrow(len(in))
	defer scratch.Return()
	out = out[:s.movement.scanSide(s.sign, in, out, scratch)]
	sum, wait := s.sum, s.wait
	for i, x := range out {
		if wait > 0 {
			wait--
		} else {
			sum = float64(sum * s.retained)
		}
		sum += x
		out[i] = sum
	}
	s.sum, s.wait = sum, wait
	return len(out)
}
