package operators_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

// A life is a key's events from when it appears until it expires.
type life struct {
	first, last float64
	deadline    event.Index
}

func lives(key int, idle event.Index) (all []life) {
	for i, at := range keyedIndex {
		if x := float64(i + 1); keyOf(x) == key {
			if len(all) == 0 || at > all[len(all)-1].deadline {
				all = append(all, life{first: x})
			}
			all[len(all)-1].last, all[len(all)-1].deadline = x, at+idle
		}
	}
	return all
}

// equalsEachLifeAlone is equalsEachKeyAlone for keys that expire. Trim corrects
// what a life gives alone.
func equalsEachLifeAlone(t *testing.T, idle event.Index, keyed func(keyedFloats, Option) keyedFloats, alone func(floats) floats,
	trim func(life, []event.Event[float64]) []event.Event[float64],
) {
	t.Helper()
	all := collect(t, func(p pipeline) keyedFloats { return keyed(byKey(numbered(p, keyedIndex...)), ExpireAfter(idle)) })
	for key := range keyCount {
		require.Greater(t, len(lives(key, idle)), 3)
		var want []event.Event[float64]
		for _, l := range lives(key, idle) {
			want = append(want, trim(l, collect(t, func(p pipeline) floats {
				return alone(Keep(numbered(p, keyedIndex...), func(x float64) bool { return keyOf(x) == key && l.first <= x && x <= l.last }))
			}))...)
		}
		assert.Equal(t, show(want), show(ofKey(key, all)))
	}
}

func TestAKeyThatExpiredStartsAfresh(t *testing.T) {
	const idle = 20
	sum := window.ExpandingSum()
	asIs := func(_ life, events []event.Event[float64]) []event.Event[float64] { return events }
	equalsEachLifeAlone(t, idle, func(s keyedFloats, o Option) keyedFloats { return ApplyByKey(s, sum, o) },
		func(s floats) floats { return Apply(s, sum) }, asIs)
	equalsEachLifeAlone(t, idle, func(s keyedFloats, o Option) keyedFloats { return ScanByKey(s, nil, everyThird, o) },
		func(s floats) floats { return Scan(s, [2]float64{}, everyThird) }, asIs)
	equalsEachLifeAlone(t, idle, func(s keyedFloats, o Option) keyedFloats { return ResampleByKey(s, ByCount(3), sum, DropPartial(), o) },
		func(s floats) floats { return Resample(s, ByCount(3), sum, DropPartial()) }, asIs)

	// Empty bars go on while the key lives to their end.
	equalsEachLifeAlone(t, idle, func(s keyedFloats, o Option) keyedFloats { return ResampleByKey(s, Every(7), sum, FillCarry(), o) },
		func(s floats) floats { return Resample(s, Every(7), sum, FillCarry()) },
		func(l life, bars []event.Event[float64]) []event.Event[float64] {
			return slices.DeleteFunc(bars, func(bar event.Event[float64]) bool { return bar.Index-1 > l.deadline })
		})
}

func TestOpenCountBarsOfKeys(t *testing.T) {
	parity := func(p pipeline, index ...event.Index) keyedFloats {
		return KeyBy(numbered(p, index...), func(x float64) (int, float64) { return int(x) % 2, x })
	}
	sum := window.ExpandingSum()
	gives(t, "9:{1 4} 9:{0 2}", func(p pipeline) keyedFloats { return ResampleByKey(parity(p, 1, 2, 9), ByCount(5), sum) })
	gives(t, "4:{1 1} 5:{0 2} 9:{1 3}", func(p pipeline) keyedFloats {
		return ResampleByKey(parity(p, 1, 2, 9), ByCount(5), sum, ExpireAfter(3))
	})
}
