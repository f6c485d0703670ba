package backtest

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Carry charges the account A for holding its position: funding, interest, or a fee to
// borrow. B is what one unit that was held into this sample pays, such as the price times
// a rate and the multiplier. A short position receives that. A NaN there charges nothing.
func Carry() window.Func[event.Pair[Account, float64], Account] {
	missing := func(v event.Pair[Account, float64]) bool { return v.A.isNaN() }
	return define.Func(define.Named("Carry"), 0, missing, func() formula.Formula[event.Pair[Account, float64], Account] { return new(carry) })
}

type carry struct {
	position float64 `checkpoint:"position"`
	paid     float64 `checkpoint:"paid"`
}

func (s *carry) Run(_ []event.Index, in []event.Pair[Account, float64], out []Account) {
	for i, v := range in {
		charge := float64(s.position * v.B)
		if math.IsNaN(charge) {
			charge = 0
		}
		s.position, s.paid = v.A.Position, s.paid+charge
		out[i] = Account{v.A.Equity - s.paid, v.A.Pnl - charge, v.A.Position, v.A.Cost + charge}
	}
}

// Margin is the output of [Liquidation]. It is all NaN while there is no position.
type Margin struct {
	// Distance is from the bar's worst price to Price, as a fraction of the former. It is
	// at most 0 if the bar reached Price.
	Distance float64
	// Price is where the position would be closed by force.
	Price float64
	// Breached is 1 once a bar has reached Price, until the position ends or changes its sign.
	Breached float64
}

// Liquidation measures how near the position A comes to being closed by force, on the
// bars B. It changes no account. A is what was held from the bar's open, as
// [TargetOnBars] reports it, and not the target. The entry is the mean of the opens at
// which the position grew, and maintenance is the fraction of that which must remain.
//
//	Price = entry · (1 ∓ (1/leverage − maintenance)), for a long and a short
func Liquidation(leverage, maintenance float64) window.Func[event.Pair[float64, event.Bar], Margin] {
	c := define.Named("Liquidation", leverage, maintenance).Positive("leverage", leverage).NotNegative("maintenance", maintenance).
		Require(maintenance < 1/leverage, "the maintenance must be below 1/leverage")
	missing := func(v event.Pair[float64, event.Bar]) bool {
		return eitherNaN(v.A, v.B.Open) || eitherNaN(v.B.High, v.B.Low)
	}
	return define.Func(c, 0, missing, func() formula.Formula[event.Pair[float64, event.Bar], Margin] {
		return &liquidation{room: 1/leverage - maintenance}
	})
}

type liquidation struct {
	room     float64 `checkpoint:"-"`
	position float64 `checkpoint:"position"`
	entry    float64 `checkpoint:"entry"`
	breached float64 `checkpoint:"breached"`
}

func (s *liquidation) Run(_ []event.Index, in []event.Pair[float64, event.Bar], out []Margin) {
	for i := range in {
		position, b := in[i].A, &in[i].B
		if !sameSide(s.position, position) {
			s.entry, s.breached = b.Open, 0
		} else if math.Abs(position) > math.Abs(s.position) {
			s.entry += float64((b.Open - s.entry) * (1 - s.position/position))
		}
		if s.position = position; position == 0 {
			out[i] = Margin{math.NaN(), math.NaN(), math.NaN()}
			continue
		}
		side, worst := math.Copysign(1, position), formula.Choose(position > 0, b.Low, b.High)
		price := float64(s.entry * (1 - float64(side*s.room)))
		gap := side * (worst - price)
		if gap <= 0 {
			s.breached = 1
		}
		out[i] = Margin{formula.Ratio(gap, worst), price, s.breached}
	}
}
