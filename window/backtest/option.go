package backtest

import (
	"fmt"
	"math"

	"github.com/braid/braid/window/internal/define"
)

// Option sets one of an account's terms.
type Option func(*terms)

// Fee charges a fraction of each fill's value: 0.001 is 0.1%. Give a target the
// taker's fee, and quotes the maker's. A negative fee is a rebate.
func Fee(fraction float64) Option { return func(t *terms) { t.fee = fraction } }

// FeePerUnit charges an amount for each unit that is bought or sold.
func FeePerUnit(amount float64) Option { return func(t *terms) { t.perUnit = amount } }

// Multiplier is what one unit gains when the price rises by 1. The default is 1.
func Multiplier(amount float64) Option { return func(t *terms) { t.multiplier = amount } }

// Limit keeps the position from −units to units. By default there is none.
func Limit(units float64) Option { return func(t *terms) { t.limit = units } }

type terms struct{ fee, perUnit, multiplier, limit float64 }

// withTerms applies the options, and returns the call of a function that has
// them after its own parameters.
func withTerms(opts []Option, name string, parameters ...any) (*terms, define.Call) {
	standard := terms{multiplier: 1, limit: math.Inf(1)}
	t := standard
	for _, opt := range opts {
		if opt != nil {
			opt(&t)
		}
	}
	show := func(option string, value, byDefault float64) {
		if value != byDefault {
			parameters = append(parameters, fmt.Sprintf("%s(%v)", option, value))
		}
	}
	show("Fee", t.fee, standard.fee)
	show("FeePerUnit", t.perUnit, standard.perUnit)
	show("Multiplier", t.multiplier, standard.multiplier)
	show("Limit", t.limit, standard.limit)
	return &t, define.Named(name, parameters...).
		Finite("fee", t.fee).Finite("fee per unit", t.perUnit).Positive("multiplier", t.multiplier).
		Require(t.limit >= 0, "the limit must be at least 0")
}

// allowed returns the position nearest to the given one that is within the limit.
func (t *terms) allowed(position float64) float64 {
	return min(max(position, -t.limit), t.limit) + 0 // adding turns -0 into 0
}
