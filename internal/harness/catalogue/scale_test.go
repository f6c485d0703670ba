package catalogue

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

// scaled returns a copy with the given fields multiplied by 2^power, which
// changes no digit.
func (in feed) scaled(fields string, power int) feed {
	in = slices.Clone(in)
	for i := range in {
		for _, initial := range fields {
			x := field(&in[i].Value, initial)
			*x = math.Ldexp(*x, power)
		}
	}
	return in
}

// degreeOf returns the k for which a column of scaled is that of plain times
// factor^k, where factor is 2^power. It is false if there is none, as for a
// function with a threshold among its parameters.
func degreeOf(plain, scaled []event.Row, column, power int) (int, bool) {
	for _, k := range []int{0, 1, 2, -1, -2} {
		follows := func(a, b event.Row) bool {
			want := math.Ldexp(a[column], k*power)
			return sameBits(want, b[column]) || math.Abs(b[column]-want) <= 1e-12*math.Abs(want)
		}
		if slices.EqualFunc(plain, scaled, follows) {
			return k, true
		}
	}
	return 0, false
}

// safePower is the range that the manual states for every function.
const safePower = 200 // about 1e60

// Squares leave the range of a float64 at about 2^±511, cubes at 2^±340 and fourth
// powers at 2^±255. Each has a band below, where it keeps only some digits.
var extremePowers = []int{safePower, 250, 262, 268, 335, 350, 365, 498, 508, 516, 524, 532, 540, 600, 900}

func TestExtremeScalesGiveTheRightNumberOrNaN(t *testing.T) {
	in := walk(seeded(17), 100)
	var checked, skipped int
	forAll(t, func(t *testing.T, e entry, s subject) {
		if e.policy == inherited {
			return // one of its functions may pass over another's NaN
		}
		plain := s.slice(t, in)
		if len(plain[0]) != len(plain[len(plain)-1]) {
			return // a list, which holds the samples themselves
		}
		for _, fields := range []string{"ohlcv", "ohlc", "v"} {
			if fields != "ohlcv" && (len(s.reads) == 1 || !slices.Contains([]rune(s.reads), 'v')) {
				continue // the same as with all of them
			}
			const probe = 40
			up, down := s.slice(t, in.scaled(fields, probe)), s.slice(t, in.scaled(fields, -probe))
			degrees := map[int]int{}
			for column := range plain[0] {
				k, rises := degreeOf(plain, up, column, probe)
				j, falls := degreeOf(plain, down, column, -probe)
				if !rises || !falls || j != k {
					skipped++
					continue
				}
				checked++
				degrees[column] = k
			}
			for _, power := range extremePowers {
				requireScaled(t, plain, s.slice(t, in.scaled(fields, power)), degrees, fields, power)
				requireScaled(t, plain, s.slice(t, in.scaled(fields, -power)), degrees, fields, -power)
			}
		}
	})
	require.GreaterOrEqual(t, checked, 4*skipped, "most results scale with their samples, and so are checked")
}

func requireScaled(t *testing.T, plain, got []event.Row, degrees map[int]int, fields string, power int) {
	t.Helper()
	for column, k := range degrees {
		var size float64
		for _, row := range plain {
			if math.Abs(row[column]) > size {
				size = math.Abs(row[column])
			}
		}
		slack := math.Ldexp(1e-9*size, k*power) + 0x1p-1060
		for i, row := range got {
			x, want := row[column], math.Ldexp(plain[i][column], k*power)
			right := sameBits(x, want) || math.Abs(x-want) <= slack
			if !right && (!math.IsNaN(x) || max(power, -power) <= safePower) {
				require.Failf(t, "wrong number", "%s times 2^%d: column %d of output %d is %v, want %v", fields, power, column, i, x, want)
			}
		}
	}
}

// The manual promises numbers, not NaN, over wider ranges than safePower.
func TestTheStatedRangesGiveNumbers(t *testing.T) {
	in := walk(seeded(17), 100)
	for power, subjects := range map[int][]subject{
		481: { // about 1e145
			one(window.RollingStd(13)), one(window.RollingZscore(13)), one(window.RollingRms(13)), one(window.ExpandingStd()),
			one(window.EwStd(window.BySpan(10))), two(window.EwCorr(window.BySpan(10))), two(window.EwBeta(window.BySpan(10))),
			two(window.RollingCov(13)), two(window.RollingCorr(13)), two(window.RollingBeta(13)), two(window.VWAP()), candle("hlcv", ta.MFI(7)),
		},
		953: { // about 1e290, for prices near 1000
			one(window.RollingMean(13)), one(window.RollingMedian(13)), one(window.RollingMad(13)), one(window.EwMean(window.BySpan(10))),
			one(ta.WMA(7)), one(ta.RSI(7)), candle("hlc", ta.ATR(7)),
		},
	} {
		for _, s := range subjects {
			for _, power := range []int{power, -power} {
				out := s.slice(t, in.scaled(initials, power))
				require.False(t, slices.ContainsFunc(out[s.Warmup():], anyNaN), "%s at 2^%d", s, power)
			}
		}
	}
}
