package backtest

import (
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/refusal"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// Basket is [Target] for several assets that share their capital. A has a weight for
// each asset, and B its price. It gives their accounts, which [Portfolio] sums up.
//
//	position = weight · max(capital + Σ equity, 0) / (price · Multiplier)
//
// The equity there is valued at this sample's prices, before its trades. A weight that
// is not finite is no new decision. An asset whose price is not positive and finite
// has a NaN account, and its decision waits. If every price is NaN, the sample is
// ignored and gives nil.
//
// A sample with another number of weights or prices is an error, as in Portfolio.
func Basket(assets int, capital, spread float64, opts ...Option) window.Func[event.Pair[event.Row, event.Row], []Account] {
	t, c := withTerms(opts, "Basket", assets, capital, spread)
	read := func(price *float64) (fill, mark float64) { return *price, *price }
	return defineBasket[event.Row](c, basketRules{t, assets, capital, spread, false}, read)
}

// BasketOnBars is [Basket] that trades at each asset's next open, and values the
// equity there. The mark is the close. It reads no other field.
func BasketOnBars(assets int, capital, spread float64, opts ...Option) window.Func[event.Pair[event.Row, []event.Bar], []Account] {
	t, c := withTerms(opts, "BasketOnBars", assets, capital, spread)
	read := func(b *event.Bar) (fill, mark float64) { return b.Open, b.Close }
	return defineBasket[[]event.Bar](c, basketRules{t, assets, capital, spread, true}, read)
}

type basketRules struct {
	terms           *terms
	assets          int
	capital, spread float64
	waits           bool // a decision trades at the next sample
}

func defineBasket[S ~[]M, M any](c define.Call, rules basketRules, read func(*M) (fill, mark float64)) window.Func[event.Pair[event.Row, S], []Account] {
	c = c.Count("number of assets", rules.assets, 1, 1<<20).Positive("capital", rules.capital).NotNegative("spread", rules.spread)
	missing := func(v event.Pair[event.Row, S]) bool {
		for i := range v.B {
			if !eitherNaN(read(&v.B[i])) {
				return false
			}
		}
		return true
	}
	return define.Func(c, 0, missing, func() formula.Formula[event.Pair[event.Row, S], []Account] {
		return &basket[S, M]{rules: rules, read: read, assets: slices.Repeat([]asset{{weight: math.NaN()}}, rules.assets)}
	})
}

type basket[S ~[]M, M any] struct {
	rules  basketRules                   `checkpoint:"-"`
	read   func(*M) (fill, mark float64) `checkpoint:"-"`
	assets []asset                       `checkpoint:"assets"`
}

type asset struct {
	ledger  ledger  `checkpoint:"ledger"`
	weight  float64 `checkpoint:"weight"` // of the decision that has yet to trade, or NaN
	decided bool    `checkpoint:"decided"`
}

// Run cuts its outputs from blocks, which are small so that a kept one pins little.
func (s *basket[S, M]) Run(_ []event.Index, in []event.Pair[event.Row, S], out [][]Account) {
	const blockAccounts = 128
	var block []Account
	n := s.rules.assets
	for i, v := range in {
		if len(v.A) != n || len(v.B) != n {
			refusal.Raise("backtest: a basket of %d assets got a sample with %d weights and %d prices: give NaN for one that is absent", n, len(v.A), len(v.B))
		}
		if len(block) == 0 {
			block = make([]Account, n*min(len(in)-i, 1+blockAccounts/n))
		}
		out[i], block = block[:n:n], block[n:]
		s.next(v.A, v.B, out[i])
	}
}

func (s *basket[S, M]) next(weights event.Row, market S, out []Account) {
	worth := s.rules.capital
	for i := range s.assets {
		l := s.assets[i].ledger
		if fill, mark := s.read(&market[i]); isPrice(fill) && isPrice(mark) {
			worth += l.cash + float64(l.position*fill*s.rules.terms.multiplier)
		} else {
			worth += l.equity
		}
	}
	for i := range s.assets {
		fill, mark := s.read(&market[i])
		out[i] = s.assets[i].next(&s.rules, weights[i], max(worth, 0), fill, mark)
	}
}

func isPrice(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// next takes the asset's part of a sample. worth is what its weight is a share of.
func (a *asset) next(r *basketRules, weight, worth, fill, mark float64) Account {
	isNew := math.Abs(weight) <= math.MaxFloat64
	a.decided = a.decided || isNew
	if isNew && !r.waits {
		a.weight = weight
	}
	account := noAccount
	if a.decided && isPrice(fill) && isPrice(mark) {
		d := a.ledger.open(mark)
		if !math.IsNaN(a.weight) {
			target := r.terms.allowed(a.weight * worth / (fill * r.terms.multiplier))
			d = d.fill(r.terms, target, fill+math.Copysign(fill*r.spread/2, target-d.position))
		}
		a.ledger, account = a.ledger.settle(r.terms, d)
		a.weight = math.NaN()
	}
	if isNew && r.waits {
		a.weight = weight
	}
	return account
}
