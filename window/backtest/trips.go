package backtest

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// TripSummary describes the round trips of a backtest from its start to one sample. A
// ratio with nothing to divide by is NaN.
type TripSummary struct {
	// Exposure is the share of the samples that ended with a position.
	Exposure float64
	// Trips counts those that have ended. The rest of the fields are about these.
	Trips float64
	// WinRate is the share with a profit.
	WinRate float64
	// ProfitFactor is the sum of the profits over that of the losses.
	ProfitFactor float64
	// MeanWin and MeanLoss are of the trips with a profit, and with a loss. MeanLoss is negative.
	MeanWin, MeanLoss float64
	// MeanHeld is the mean number of samples for which a position was held.
	MeanHeld float64
}

// Trips sums up an account's round trips. One begins when the position leaves 0, and
// ends when it returns there or changes its sign. A sample that ends one trip and begins
// another gives all its Pnl to the first.
func Trips() window.Func[Account, TripSummary] {
	return define.Func(define.Named("Trips"), 0, nil, func() formula.Formula[Account, TripSummary] { return new(trips) })
}

type trips struct {
	samples float64 `checkpoint:"samples"`
	exposed float64 `checkpoint:"exposed"`
	// The next three are of the open trip.
	position float64 `checkpoint:"position"`
	pnl      float64 `checkpoint:"pnl"`
	held     float64 `checkpoint:"held"`
	// The rest are of those that have ended.
	ended   float64 `checkpoint:"ended"`
	wins    float64 `checkpoint:"wins"`
	losses  float64 `checkpoint:"losses"`
	won     float64 `checkpoint:"won"`
	lost    float64 `checkpoint:"lost"`
	heldAll float64 `checkpoint:"heldAll"`
}

func (s *trips) Run(_ []event.Index, in []Account, out []TripSummary) {
	for i, a := range in {
		if s.position != 0 || a.Position != 0 {
			s.pnl += a.Pnl
		}
		if s.position != 0 && !sameSide(s.position, a.Position) {
			s.end()
		}
		s.samples, s.position = s.samples+1, a.Position
		if a.Position != 0 {
			s.exposed, s.held = s.exposed+1, s.held+1
		}
		out[i] = TripSummary{
			s.exposed / s.samples, s.ended, formula.Ratio(s.wins, s.ended), formula.Ratio(s.won, math.Abs(s.lost)),
			formula.Ratio(s.won, s.wins), formula.Ratio(s.lost, s.losses), formula.Ratio(s.heldAll, s.ended),
		}
	}
}

func sameSide(a, b float64) bool { return a > 0 && b > 0 || a < 0 && b < 0 }

func (s *trips) end() {
	if s.pnl > 0 {
		s.wins, s.won = s.wins+1, s.won+s.pnl
	} else if s.pnl < 0 {
		s.losses, s.lost = s.losses+1, s.lost+s.pnl
	}
	s.ended, s.heldAll = s.ended+1, s.heldAll+s.held
	s.pnl, s.held = 0, 0
}

// Trip is one round trip, or the zero value for none.
type Trip struct {
	// Side is 1 if the asset was owned, and −1 if it was owed.
	Side float64
	// Held is the number of samples from the trip's beginning to its end.
	Held float64
	// Pnl is the profit after costs, and Cost is their sum.
	Pnl, Cost float64
}

// EndedTrip gives the round trip that ends at each sample, as [Trips] counts them.
// To list the trips, keep the outputs whose Side is not 0.
func EndedTrip() window.Func[Account, Trip] {
	return define.Func(define.Named("EndedTrip"), 0, nil, func() formula.Formula[Account, Trip] { return new(endedTrip) })
}

type endedTrip struct {
	open Trip `checkpoint:"open"`
}

func (s *endedTrip) Run(_ []event.Index, in []Account, out []Trip) {
	open := s.open
	for i, a := range in {
		var ended Trip
		if open.Side != 0 || a.Position != 0 {
			open.Pnl, open.Cost = open.Pnl+a.Pnl, open.Cost+a.Cost
		}
		if open.Side != 0 && !sameSide(open.Side, a.Position) {
			ended, open = open, Trip{}
		}
		if a.Position != 0 {
			open.Side, open.Held = math.Copysign(1, a.Position), open.Held+1
		}
		out[i] = ended
	}
	s.open = open
}
