package ta

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
)

type barScanner interface {
	Scan(in []event.Bar, out []float64) int
}

// awkwardBars returns bars in which about one number in twenty is special.
func awkwardBars(n int) []event.Bar {
	rng := rand.New(rand.NewPCG(3, 4))
	special := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1, 5e-324, math.MaxFloat64}
	number := func(around float64) float64 {
		if rng.IntN(20) == 0 {
			return special[rng.IntN(len(special))]
		}
		return around + rng.NormFloat64()
	}
	bars := make([]event.Bar, n)
	for i := range bars {
		bars[i] = event.Bar{Open: number(0), High: number(1), Low: number(-1), Close: number(0), Volume: number(5)}
		if rng.IntN(10) == 0 {
			bars[i].Low = bars[i].High
		}
	}
	return bars
}

// One bar is too few for the assembly, so a scan of one runs the Go twin.
func TestFourBarsAtATimeGiveTheBitsOfOne(t *testing.T) {
	bars := awkwardBars(20_000)
	for name, start := range map[string]func() barScanner{
		"TrueRange": func() barScanner { return new(newTrueRange()) },
		"PlusDM":    func() barScanner { return &dm{sign: 1, retained: 0.5, movement: newMovement()} },
		"MinusDM":   func() barScanner { return &dm{sign: -1, retained: 0.5, movement: newMovement()} },
		"BOP":       func() barScanner { return new(bop) },
		"AD":        func() barScanner { return new(ad) },
		"ADOSC":     func() barScanner { return &adosc{fast: formula.NewSmoother(0.5, 1), slow: formula.NewSmoother(0.2, 1)} },
	} {
		const longest = 23
		var got, want [longest]float64
		for first := range len(bars) - 2*longest {
			many, single, next := start(), start(), first
			for _, length := range []int{first % longest, longest} { // the second begins with the state of the first
				in, taken := bars[next:][:length], 0
				for taken < length && single.Scan(in[taken:taken+1], want[taken:]) == 1 {
					taken++
				}
				if n := many.Scan(in, got[:]); n != taken {
					require.Equal(t, taken, n, "%s from bar %d", name, next)
				}
				for i := range taken {
					if math.Float64bits(got[i]) != math.Float64bits(want[i]) && !(math.IsNaN(got[i]) && math.IsNaN(want[i])) {
						t.Fatalf("%s of bar %d is %v, and %v alone", name, next+i, got[i], want[i])
					}
				}
				next += taken
			}
		}
	}
}
