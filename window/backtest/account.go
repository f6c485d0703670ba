package backtest

import (
	"math"

	"github.com/braid/braid/event"
)

// Account is the result of a backtest at one sample.
type Account struct {
	// Equity is the profit so far, with the position valued at the mark.
	Equity float64
	// Pnl is this sample's profit and loss: the change of Equity.
	Pnl float64
	// Position is the number of units held.
	Position float64
	// Cost is what this sample's fills lost against the mark, with their fees.
	Cost float64
}

var noAccount = Account{math.NaN(), math.NaN(), math.NaN(), math.NaN()}

// ledger is the state of an account between samples. It and draft are small values,
// so that a loop keeps them in registers.
type ledger struct {
	cash     float64 `checkpoint:"cash"`
	position float64 `checkpoint:"position"`
	equity   float64 `checkpoint:"equity"`
}

// draft is an account while a sample's fills are entered.
type draft struct{ cash, position, mark, cost float64 }

// exists reports whether there has been a decision, and so is an account. A state
// that an earlier release saved does not say so, and there any trade is the proof.
func (l ledger) exists(decided bool) bool { return decided || l != ledger{} }

func (l ledger) open(mark float64) draft { return draft{l.cash, l.position, mark, 0} }

// fill trades at a price until the account holds the position.
func (d draft) fill(t *terms, position, price float64) draft {
	return d.enter(t, position, price, t.fees(position-d.position, price))
}

func (t *terms) fees(size, price float64) float64 {
	return float64(math.Abs(size) * (t.perUnit + float64(math.Abs(price)*t.multiplier*t.fee)))
}

// enter is fill with its fees given. Apart, the two are short enough to be inlined.
func (d draft) enter(t *terms, position, price, fees float64) draft {
	size := (position - d.position) * t.multiplier
	return draft{d.cash - (float64(size*price) + fees), position, d.mark, d.cost + fees + float64(size*(price-d.mark))}
}

// settle keeps the draft, unless its equity is not finite.
func (l ledger) settle(t *terms, d draft) (ledger, Account) {
	equity := d.cash + float64(d.position*d.mark*t.multiplier)
	if math.Abs(equity) <= math.MaxFloat64 {
		return ledger{d.cash, d.position, equity}, Account{equity, equity - l.equity, d.position, d.cost}
	}
	return l, noAccount
}

func mid(book event.Quote) float64 { return float64((book.Bid + book.Ask) / 2) }

func eitherNaN(a, b float64) bool { return math.IsNaN(a) || math.IsNaN(b) }

func quoteIsNaN(q event.Quote) bool {
	return eitherNaN(q.Bid, q.Ask) || eitherNaN(q.BidSize, q.AskSize)
}
