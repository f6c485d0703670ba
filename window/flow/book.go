package flow

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Imbalance says how far A outweighs B, from −1 to 1. They may be the volumes
// bought and sold, or the sizes at the bid and at the ask.
//
//	(A − B) / (A + B)
func Imbalance() window.Func[event.Pair[float64, float64], float64] {
	return define.Func(define.Named("Imbalance"), 0, nil, func() formula.Formula[pair, float64] { return new(imbalance) })
}

type imbalance struct{}

func (*imbalance) Run(_ []event.Index, in []pair, out []float64) {
	for i, v := range in {
		out[i] = formula.Ratio(v.A-v.B, v.A+v.B)
	}
}

// BookFlow is the order flow imbalance of Cont, Kukanov and Stoikov: the demand that
// one change of the book added, less the supply. Brackets are 1 if true, else 0.
//
//	BidSize·[Bid ≥ Bid′] − BidSize′·[Bid ≤ Bid′] − AskSize·[Ask ≤ Ask′] + AskSize′·[Ask ≥ Ask′]
func BookFlow() window.Func[event.Quote, float64] {
	return define.Func(define.Named("BookFlow"), 1, nil, func() formula.Formula[event.Quote, float64] { return new(bookFlow) })
}

type bookFlow struct {
	last event.Quote `checkpoint:"last"`
}

func (s *bookFlow) Run(_ []event.Index, in []event.Quote, out []float64) {
	last := s.last
	for i, q := range in {
		demand := formula.Choose(q.Bid >= last.Bid, q.BidSize, 0) - formula.Choose(q.Bid <= last.Bid, last.BidSize, 0)
		supply := formula.Choose(q.Ask <= last.Ask, q.AskSize, 0) - formula.Choose(q.Ask >= last.Ask, last.AskSize, 0)
		out[i], last = demand-supply, q
	}
	s.last = last
}

// MicroPrice is the mid, moved towards the side that has less on offer.
//
//	(Bid·AskSize + Ask·BidSize) / (BidSize + AskSize)
func MicroPrice() window.Func[event.Quote, float64] {
	return define.Func(define.Named("MicroPrice"), 0, nil, func() formula.Formula[event.Quote, float64] { return new(microPrice) })
}

type microPrice struct{}

func (*microPrice) Run(_ []event.Index, in []event.Quote, out []float64) {
	for i, q := range in {
		out[i] = q.Bid + float64((q.Ask-q.Bid)*formula.Ratio(q.BidSize, q.BidSize+q.AskSize))
	}
}
