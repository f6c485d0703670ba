package backtest

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Target trades to the position A at once, near the price B, which is the mark.
// spread is the gap between buying and selling as a fraction of the price, and a
// fill pays half of it.
//
// The decision trades on its own sample's price. If it was made from that price,
// and could not be carried out so fast, delay it with [window.Lag].
func Target(spread float64, opts ...Option) window.Func[event.Pair[float64, float64], Account] {
	t, c := withTerms(opts, "Target", spread)
	return define.Func(c.NotNegative("spread", spread), 0, priceIsNaN, func() formula.Formula[event.Pair[float64, float64], Account] {
		return &priceTarget{terms: t, halfSpread: spread / 2}
	})
}

func priceIsNaN(v event.Pair[float64, float64]) bool { return math.IsNaN(v.B) }

type priceTarget struct {
	terms      *terms  `checkpoint:"-"`
	halfSpread float64 `checkpoint:"-"`
	ledger     ledger  `checkpoint:"ledger"`
	decided    bool    `checkpoint:"decided"` // see ledger.exists
}

// Run fills at every sample, if only by 0, since a branch on whether the target has
// changed cannot be predicted.
func (s *priceTarget) Run(_ []event.Index, in []event.Pair[float64, float64], out []Account) {
	t, l, decided := s.terms, s.ledger, s.decided
	for i, v := range in {
		target := l.position
		switch {
		case !math.IsNaN(v.A):
			target, decided = t.allowed(v.A), true
		case !l.exists(decided):
			out[i] = noAccount
			continue
		}
		size := target - l.position
		price := v.B + math.Copysign(v.B*s.halfSpread, size)
		l, out[i] = l.settle(t, l.open(v.B).enter(t, target, price, t.fees(size, price)))
	}
	s.ledger, s.decided = l, decided
}

// TargetOnBars trades to the position A at the next bar's open, a tick away from
// it, so a decision that was made from a bar cannot trade within that bar. The
// mark is the close. It reads no other field. An infinite target that no [Limit]
// cuts can never fill, and counts as no decision.
func TargetOnBars(tick float64, opts ...Option) window.Func[event.Pair[float64, event.Bar], Account] {
	t, c := withTerms(opts, "TargetOnBars", tick)
	return define.Func(c.NotNegative("tick", tick), 0, barIsNaN, func() formula.Formula[event.Pair[float64, event.Bar], Account] {
		return &barTarget{terms: t, tick: tick}
	})
}

// TargetOnVolume is [TargetOnBars] that trades at most a share of each bar's volume.
// The rest fills in the bars that follow, unless a new decision replaces it.
func TargetOnVolume(share, tick float64, opts ...Option) window.Func[event.Pair[float64, event.Bar], Account] {
	t, c := withTerms(opts, "TargetOnVolume", share, tick)
	c = c.Positive("share", share).Fraction("share", share).NotNegative("tick", tick)
	missing := func(v event.Pair[float64, event.Bar]) bool { return barIsNaN(v) || math.IsNaN(v.B.Volume) }
	return define.Func(c, 0, missing, func() formula.Formula[event.Pair[float64, event.Bar], Account] {
		return &barTarget{terms: t, tick: tick, share: share}
	})
}

func barIsNaN(v event.Pair[float64, event.Bar]) bool { return eitherNaN(v.B.Open, v.B.Close) }

type barTarget struct {
	terms   *terms  `checkpoint:"-"`
	tick    float64 `checkpoint:"-"`
	share   float64 `checkpoint:"-"` // of the volume, or 0 for no limit
	ledger  ledger  `checkpoint:"ledger"`
	wanted  float64 `checkpoint:"wanted"`  // by the latest decision
	decided bool    `checkpoint:"decided"` // see ledger.exists
}

func (s *barTarget) Run(_ []event.Index, in []event.Pair[float64, event.Bar], out []Account) {
	for i := range in {
		out[i] = s.next(&in[i])
	}
}

func (s *barTarget) next(v *event.Pair[float64, event.Bar]) (account Account) {
	next := s.terms.allowed(v.A)
	isNew := math.Abs(next) <= math.MaxFloat64
	if !isNew && !s.ledger.exists(s.decided || s.wanted != 0) {
		return noAccount
	}
	d := s.ledger.open(v.B.Close)
	target := s.wanted
	if s.share > 0 {
		most := float64(s.share * max(v.B.Volume, 0))
		target = min(max(target, d.position-most), d.position+most)
	}
	if target != d.position {
		d = d.fill(s.terms, target, v.B.Open+math.Copysign(s.tick, target-d.position))
	}
	s.ledger, account = s.ledger.settle(s.terms, d)
	if isNew && !math.IsNaN(account.Equity) {
		s.wanted, s.decided = next, true
	}
	return account
}

// TargetOnBook trades to the position A at once against the top of the book B:
// it buys at the ask and sells at the bid. What exceeds the size on offer there
// fills a tick further away. The mark is the mid, halfway from bid to ask.
func TargetOnBook(tick float64, opts ...Option) window.Func[event.Pair[float64, event.Quote], Account] {
	t, c := withTerms(opts, "TargetOnBook", tick)
	return define.Func(c.NotNegative("tick", tick), 0, bookIsNaN, func() formula.Formula[event.Pair[float64, event.Quote], Account] {
		return &bookTarget{terms: t, tick: tick}
	})
}

func bookIsNaN(v event.Pair[float64, event.Quote]) bool { return quoteIsNaN(v.B) }

type bookTarget struct {
	terms   *terms  `checkpoint:"-"`
	tick    float64 `checkpoint:"-"`
	ledger  ledger  `checkpoint:"ledger"`
	decided bool    `checkpoint:"decided"` // see ledger.exists
}

func (s *bookTarget) Run(_ []event.Index, in []event.Pair[float64, event.Quote], out []Account) {
	for i := range in {
		out[i] = s.next(&in[i])
	}
}

func (s *bookTarget) next(v *event.Pair[float64, event.Quote]) (account Account) {
	book, target := v.B, s.ledger.position
	switch {
	case !math.IsNaN(v.A):
		target, s.decided = s.terms.allowed(v.A), true
	case !s.ledger.exists(s.decided):
		return noAccount
	}
	d := s.ledger.open(mid(book))
	switch {
	case target > d.position:
		d = d.fill(s.terms, min(target, d.position+max(book.AskSize, 0)), book.Ask)
		d = d.fill(s.terms, target, book.Ask+s.tick)
	case target < d.position:
		d = d.fill(s.terms, max(target, d.position-max(book.BidSize, 0)), book.Bid)
		d = d.fill(s.terms, target, book.Bid-s.tick)
	}
	s.ledger, account = s.ledger.settle(s.terms, d)
	return account
}
