package backtest

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// QuotesOnBars offers the quote A during the next bar, so it cannot fill on the
// data that it was made from. The bid fills if that bar's low is below it, and
// then the ask if the high is above it, each wholly and at its own price. A side
// of size 0 offers nothing. The mark is the close.
//
// Each quote replaces the one before. One with a NaN in it is no new decision, so
// what has not filled of the one before goes on waiting.
func QuotesOnBars(opts ...Option) window.Func[event.Pair[event.Quote, event.Bar], Account] {
	t, c := withTerms(opts, "QuotesOnBars")
	return defineQuotes(c, t, func(b *event.Bar) reach { return reach{low: b.Low, high: b.High, mark: b.Close} })
}

// QuotesOnBook is [QuotesOnBars] on the top of the book. The bid fills when the
// market's ask is below it, and the ask when the market's bid is above it. The
// mark is the mid. The market's sizes are not used, but must not be NaN.
func QuotesOnBook(opts ...Option) window.Func[event.Pair[event.Quote, event.Quote], Account] {
	t, c := withTerms(opts, "QuotesOnBook")
	return defineQuotes(c, t, func(book *event.Quote) reach { return reach{low: book.Ask, high: book.Bid, mark: markOf(*book)} })
}

// QuotesOnTrades is [QuotesOnBars] on trades, which are pairs of a price and a
// size. A side fills wholly when the next trade goes through it. A trade exactly
// at it fills no more than a share, from 0 to 1, of the trade's size, since others
// wait at that price too. A size counts without its sign, and a size of 0 is no
// trade. The mark is the trade's price.
func QuotesOnTrades(share float64, opts ...Option) window.Func[event.Pair[event.Quote, event.Pair[float64, float64]], Account] {
	t, c := withTerms(opts, "QuotesOnTrades", share)
	return defineQuotes(c.Fraction("share", share), t, func(trade *event.Pair[float64, float64]) reach {
		return traded(trade.A, trade.B, share, trade.A)
	})
}

// Tape is a trade beside the top of the book. Where only the book has changed,
// Size is 0.
type Tape struct {
	Price, Size float64
	Book        event.Quote
}

// QuotesOnTape is [QuotesOnTrades] with the mid of the book as its mark.
func QuotesOnTape(share float64, opts ...Option) window.Func[event.Pair[event.Quote, Tape], Account] {
	t, c := withTerms(opts, "QuotesOnTape", share)
	return defineQuotes(c.Fraction("share", share), t, func(tape *Tape) reach {
		return traded(tape.Price, tape.Size, share, markOf(tape.Book))
	})
}

// reach is what one sample of any market means for a waiting quote.
type reach struct {
	low, high float64 // a bid above low fills wholly, as does an ask below high
	touch     float64 // the most that fills exactly at low or high
	mark      float64
}

func (r reach) isNaN() bool { return eitherNaN(r.low, r.high) || eitherNaN(r.touch, r.mark) }

func traded(price, size, share, mark float64) reach {
	if size == 0 && !math.IsNaN(price) {
		return reach{low: math.Inf(1), high: math.Inf(-1), mark: mark}
	}
	return reach{low: price, high: price, touch: share * math.Abs(size), mark: mark}
}

// markOf returns the mid, or NaN if there is any in the book.
func markOf(book event.Quote) float64 {
	if quoteIsNaN(book) {
		return math.NaN()
	}
	return mid(book)
}

func defineQuotes[M any](c define.Call, t *terms, read func(*M) reach) window.Func[event.Pair[event.Quote, M], Account] {
	missing := func(v event.Pair[event.Quote, M]) bool { return read(&v.B).isNaN() }
	return define.Func(c, 0, missing, func() formula.Formula[event.Pair[event.Quote, M], Account] {
		return &quoter[M]{terms: t, read: read}
	})
}

type quoter[M any] struct {
	terms   *terms         `checkpoint:"-"`
	read    func(*M) reach `checkpoint:"-"`
	ledger  ledger         `checkpoint:"ledger"`
	waiting event.Quote    `checkpoint:"waiting"` // what has not filled of the latest quote
	decided bool           `checkpoint:"decided"` // see ledger.exists
}

func (s *quoter[M]) Run(_ []event.Index, in []event.Pair[event.Quote, M], out []Account) {
	for i := range in {
		out[i] = s.next(&in[i])
	}
}

func (s *quoter[M]) next(v *event.Pair[event.Quote, M]) (account Account) {
	isNew := !quoteIsNaN(v.A)
	if !isNew && !s.ledger.exists(s.decided || s.waiting != event.Quote{}) {
		return noAccount
	}
	market := s.read(&v.B)
	if market.isNaN() { // infinities can make it so, and a run looks only for samples that hold a NaN
		return noAccount
	}
	t, q, d := s.terms, s.waiting, s.ledger.open(market.mark)
	if size := filled(q.BidSize, q.Bid-market.low, market.touch); size > 0 {
		before := d.position
		d = d.fill(t, t.allowed(before+size), q.Bid)
		q.BidSize = unfilled(q.BidSize, size, before+size-d.position)
	}
	if size := filled(q.AskSize, market.high-q.Ask, market.touch); size > 0 {
		before := d.position
		d = d.fill(t, t.allowed(before-size), q.Ask)
		q.AskSize = unfilled(q.AskSize, size, d.position-(before-size))
	}
	s.ledger, account = s.ledger.settle(t, d)
	switch {
	case isNew:
		// Even a sample that was not kept replaces the quote, which may be the cause.
		s.waiting, s.decided = v.A, true
	case !math.IsNaN(account.Equity):
		s.waiting = q
	}
	return account
}

// unfilled returns what remains of an offer, when the market would take some of it
// and the limit has cut a part of that.
func unfilled(offer, taken, cut float64) float64 {
	if math.IsInf(offer, 1) {
		return offer
	}
	return offer - taken + cut
}

// filled returns how much of an offer fills, if the market went so far through it.
func filled(size, through, touch float64) float64 {
	switch {
	case through > 0:
		return size
	case through == 0:
		return min(size, touch)
	}
	return 0
}
