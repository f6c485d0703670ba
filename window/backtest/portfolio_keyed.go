package backtest

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// PortfolioSummary describes several accounts together, from the start to one sample.
type PortfolioSummary struct {
	// Equity is the sum of every account's latest equity.
	Equity float64
	Summary
}

// PortfolioByKey is [Portfolio] for accounts that are known by their keys. A sample
// lists any of them in any order, as operators.Across does at each index and
// [window.Values] for each bar. A key may come several times in one, oldest first.
//
// An account that is absent or NaN has stood still, and its equity still counts.
// So has one that is listed again unchanged, as with operators.MaxAge. The
// portfolio's pnl is the change of its equity. A sample with no account that is not
// NaN is ignored.
//
// It holds every key that it has seen, and a sample costs O(those keys).
func PortfolioByKey[K comparable]() window.Func[[]event.Keyed[K, Account], PortfolioSummary] {
	missing := func(accounts []event.Keyed[K, Account]) bool {
		return !slices.ContainsFunc(accounts, func(a event.Keyed[K, Account]) bool { return !a.Value.isNaN() })
	}
	canonical := codec.Canonical[K]()
	return define.Func(define.Named("PortfolioByKey"), 0, missing, func() formula.Formula[[]event.Keyed[K, Account], PortfolioSummary] {
		return &keyedPortfolio[K]{canonical: canonical}
	})
}

type keyedPortfolio[K comparable] struct {
	totals    totals    `checkpoint:"totals"`
	members   []member  `checkpoint:"members"`     // in order of first appearance, which fixes the rounding of their sum
	canonical func(K) K `checkpoint:"-"`           // nil unless a key may hold a time
	places    map[K]int `checkpoint:"places,keys"` // of each key in members
}

type member struct {
	latest Account `checkpoint:"latest"`
	traded bool    `checkpoint:"traded"` // whether latest changed the position
}

// repeats reports whether a is the latest sample over again. An equal one can be
// new only if it changes neither the equity nor the position, as when both sides of
// a quote fill.
func (m *member) repeats(a Account) bool { return a == m.latest && (a.Pnl != 0 || m.traded) }

func (s *keyedPortfolio[K]) Run(_ []event.Index, in [][]event.Keyed[K, Account], out []PortfolioSummary) {
	for i := range in {
		s.next(in[i], &out[i])
	}
}

func (s *keyedPortfolio[K]) next(accounts []event.Keyed[K, Account], out *PortfolioSummary) {
	var equity, pnl float64
	for _, keyed := range accounts {
		a := keyed.Value
		if a.isNaN() {
			continue
		}
		m := s.member(keyed.Key)
		if m.repeats(a) {
			continue
		}
		s.totals.trade(a.Position-m.latest.Position, a.Cost)
		pnl += a.Equity - m.latest.Equity
		*m = member{latest: a, traded: a.Position != m.latest.Position}
	}
	for i := range s.members {
		equity += s.members[i].latest.Equity
	}
	out.Equity = equity
	s.totals.close(equity, pnl, &out.Summary)
}

// member returns the account of a key, and opens an empty one for a new key.
func (s *keyedPortfolio[K]) member(key K) *member {
	if s.canonical != nil {
		key = s.canonical(key)
	}
	place, known := s.places[key]
	if !known {
		if s.places == nil {
			s.places = map[K]int{}
		}
		place = len(s.members)
		s.places[key] = place
		s.members = append(s.members, member{})
	}
	return &s.members[place]
}
