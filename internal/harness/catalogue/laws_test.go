package catalogue

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

// forAll runs a law on every subject of every entry.
func forAll(t *testing.T, law func(t *testing.T, e entry, s subject)) {
	for _, e := range entries() {
		for _, s := range e.subjects {
			t.Run(e.name+"/"+s.String(), func(t *testing.T) { law(t, e, s) })
		}
	}
}

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func requireSame(t *testing.T, want, got []event.Row, what string) {
	t.Helper()
	require.Equal(t, len(want), len(got), "%s: number of outputs", what)
	for i := range want {
		if !slices.EqualFunc(want[i], got[i], sameBits) {
			require.Failf(t, what, "output %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func anyNaN(row event.Row) bool { return slices.ContainsFunc(row, math.IsNaN) }

func allNaN(row event.Row) bool {
	return !slices.ContainsFunc(row, func(x float64) bool { return !math.IsNaN(x) })
}

// requireFormsAgree compares single steps with every other way to run s.
func requireFormsAgree(t *testing.T, s subject, in feed) {
	t.Helper()
	want := s.steps(t, in)
	requireSame(t, want, s.slice(t, in), "a slice")
	requireSame(t, want, s.runs(t, in, seeded(1)), "runs in random cuts")
	requireSame(t, want, s.stage(t, in, seeded(2)), "a stage in random cuts")
}

func TestFormsAgree(t *testing.T) {
	smooth, bumpy := walk(seeded(3), 1200), rough(seeded(4), 1500)
	forAll(t, func(t *testing.T, _ entry, s subject) {
		requireFormsAgree(t, s, smooth)
		requireFormsAgree(t, s, bumpy)
	})
}

func TestOddInputNeverPanics(t *testing.T) {
	rng, inf := seeded(5), math.Inf(1)
	in := walk(rng, 80)
	farApart := slices.Clone(in)
	farApart[0].Index, farApart[len(in)-1].Index = math.MinInt64, math.MaxInt64
	odd := []feed{
		nil, in[:1], in[:3], farApart,
		in.sprinkle(rng, 1, 0), in.sprinkle(rng, 1, 0.1), in.sprinkle(rng, 1, inf), in.sprinkle(rng, 1, math.NaN()),
		in.sprinkle(rng, 1, 0, math.Copysign(0, -1)),
		in.sprinkle(rng, 0.05, inf, -inf),
		in.sprinkle(rng, 0.5, inf, -inf, math.NaN(), math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64),
	}
	forAll(t, func(t *testing.T, e entry, s subject) {
		for _, in := range odd {
			requireFormsAgree(t, s, in)
		}
		requireReducerAgrees(t, e, s, odd)
	})
}

func TestCausality(t *testing.T) {
	in, other := rough(seeded(6), 300), rough(seeded(7), 300)
	forAll(t, func(t *testing.T, _ entry, s subject) {
		whole := s.slice(t, in)
		for _, n := range []int{1, 5, 14, 41, 200, 299} {
			changed := slices.Clone(in)
			for i := n; i < len(in); i++ {
				changed[i].Value = other[i].Value
			}
			requireSame(t, whole[:n], s.slice(t, changed)[:n], "another future")
			requireSame(t, whole[:n], s.slice(t, in[:n]), "no future")
		}
	})
}

func TestWarmup(t *testing.T) {
	in := walk(seeded(8), 100)
	forAll(t, func(t *testing.T, e entry, s subject) {
		out := s.slice(t, in)
		if strings.Contains(s.String(), "Strict") && s.Check(event.Positional) != nil {
			// Time fills a span, so here Warmup is only the least that it takes.
			full := slices.IndexFunc(in.index(), func(at event.Index) bool { return at-in[0].Index >= span })
			assert.Equal(t, full, slices.IndexFunc(out, func(row event.Row) bool { return !allNaN(row) }))
			assert.LessOrEqual(t, s.Warmup(), full)
			return
		}
		complete := slices.IndexFunc(out, func(row event.Row) bool { return !anyNaN(row) })
		assert.Equal(t, s.Warmup()+e.late, complete, "the first complete result")
		if !strings.HasPrefix(s.String(), "Table") {
			assert.Equal(t, s.Warmup(), slices.IndexFunc(out, func(row event.Row) bool { return !allNaN(row) }), "the first number")
		}
	})
}

func TestNaNPolicy(t *testing.T) {
	whole := walk(seeded(9), 400)
	holed := whole.sprinkle(seeded(10), 0.08, math.NaN())
	holed[0].Value = whole.sprinkle(seeded(10), 1, math.NaN())[0].Value
	forAll(t, func(t *testing.T, e entry, s subject) {
		out := s.slice(t, holed)
		switch e.policy {
		case propagate:
			// An output is what it would have been, unless a sample it uses is NaN.
			want := s.slice(t, whole)
			for i := s.Warmup(); i < len(want); i++ {
				if seesNaN(s, holed[i-s.Warmup()].Value) || e.name != "Lag" && seesNaN(s, holed[i].Value) {
					want[i][0] = math.NaN()
				}
			}
			requireSame(t, want, out, "NaN keeps its place")
		case counts:
			for i, row := range out {
				require.EqualValues(t, i+1, row[0], "output %d", i)
			}
		case aware:
			for i, row := range out {
				if !seesNaN(s, holed[i].Value) {
					require.Equal(t, event.Row{holed[i].Value.Close}, row, "output %d", i)
				} else if i > 0 {
					require.False(t, anyNaN(row), "output %d", i)
				}
			}
		default:
			// The other outputs are those of the feed without the samples that
			// are NaN, and without the NaNs in fields that are not read.
			var kept feed
			var got []event.Row
			for i, row := range out {
				if seesNaN(s, holed[i].Value) {
					require.True(t, allNaN(row), "output %d is %v", i, row)
					continue
				}
				kept, got = append(kept, whole[i]), append(got, row)
				if e.name == "MergeBars" && math.IsNaN(holed[i].Value.Volume) {
					kept[len(kept)-1].Value.Volume = 0
				}
			}
			requireSame(t, s.slice(t, kept), got, "NaN leaves the state untouched")
		}
	})
}

// requireReducerAgrees checks that each bar reduces to the output at its last
// sample that is not NaN.
func requireReducerAgrees(t *testing.T, e entry, s subject, bars []feed) {
	t.Helper()
	for i, got := range s.reduce(t, seeded(11), bars...) {
		last := len(bars[i]) - 1
		for last >= 0 && e.policy != counts && seesNaN(s, bars[i][last].Value) {
			last--
		}
		switch {
		case last >= 0:
			requireSame(t, s.steps(t, bars[i])[last:last+1], []event.Row{got}, "a bar")
		case e.name == "ExpandingSum" || strings.HasPrefix(e.name, "Count") || e.policy == counts:
			require.Equal(t, make(event.Row, len(got)), got, "a bar of only NaN")
		default:
			require.True(t, allNaN(got), "a bar of only NaN gives %v", got)
		}
	}
}

func TestReducers(t *testing.T) {
	rng := seeded(12)
	in := rough(rng, 1500)
	bars := []feed{walk(rng, 1100)}
	for from, to := range cuts(rng, len(in)) {
		bars = append(bars, in[from:to])
	}
	forAll(t, func(t *testing.T, e entry, s subject) { requireReducerAgrees(t, e, s, bars) })
}
