package catalogue

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/braid/braid/event"
)

// feed is the input of any function.
type feed []event.Event[event.Bar]

const initials = "ohlcv"

func field(b *event.Bar, initial rune) *float64 {
	return [...]*float64{&b.Open, &b.High, &b.Low, &b.Close, &b.Volume}[strings.IndexRune(initials, initial)]
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// walk returns bars that always move, at indexes 0 to 3 apart.
func walk(rng *rand.Rand, n int) feed {
	in, at, price := make(feed, n), event.Index(-50), 1000.0
	for i := range in {
		open := price
		price += rng.NormFloat64()
		at += event.Index(rng.IntN(4))
		in[i].Index, in[i].Value = at, event.Bar{
			Open: open, High: max(open, price) + rng.Float64(), Low: min(open, price) - rng.Float64(),
			Close: price, Volume: 0.5 + rng.Float64(),
		}
	}
	return in
}

// rough returns a walk with NaNs, flat stretches, spikes, zeros and silences.
func rough(rng *rand.Rand, n int) feed {
	in := walk(rng, n)
	var silence event.Index
	for i := range in {
		if i%150 > 120 {
			in[i].Value = in[i-1].Value
		}
		if rng.IntN(100) == 0 {
			silence += 500
		}
		in[i].Index += silence
	}
	return in.sprinkle(rng, 0.01, 1e18, -3, 0, math.Copysign(0, -1)).sprinkle(rng, 0.04, math.NaN(), -math.NaN())
}

// sprinkle returns a copy in which each field has the chance p of holding one
// of the values.
func (in feed) sprinkle(rng *rand.Rand, p float64, values ...float64) feed {
	in = slices.Clone(in)
	for i := range in {
		for _, initial := range initials {
			if rng.Float64() < p {
				*field(&in[i].Value, initial) = values[rng.IntN(len(values))]
			}
		}
	}
	return in
}

func (in feed) index() []event.Index {
	index := make([]event.Index, len(in))
	for i, e := range in {
		index[i] = e.Index
	}
	return index
}

// cuts splits n samples at random into runs that are empty, single, short or
// long.
func cuts(rng *rand.Rand, n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < n; {
			to := min(from+rng.IntN([...]int{2, 3, 8, 8, 30, 30, 100, 700}[rng.IntN(8)]), n)
			if !yield(from, to) {
				return
			}
			from = to
		}
	}
}
