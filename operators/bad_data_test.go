package operators_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func TestInputsThatAreNotInLockstep(t *testing.T) {
	first := func(v event.Pair[float64, float64]) float64 { return v.A }
	for name, join := range map[string]func(a, b floats) floats{
		"Zip":         func(a, b floats) floats { return Map(Zip(a, b), first) },
		"Add":         Add[floats],
		"And":         And,
		"Where":       func(a, b floats) floats { return Where(a, 1, b) },
		"ByThreshold": func(a, b floats) floats { return Resample(a, ByThreshold(b, 2), window.ExpandingSum()) },
	} {
		fails(t, func(p pipeline) floats { return join(numbered(p, 1, 2, 4), numbered(p, 1, 2, 3)) },
			name, "row 2: input 1 has index 3, but input 0 has index 4", "CombineLatest")
		fails(t, func(p pipeline) floats { return join(numbered(p, 1, 2, 2), numbered(p, 1, 2)) },
			name, "row 2: input 0 has index 2, but input 1 has ended", "CombineLatest")
		fails(t, func(p pipeline) floats { return join(source.Slice(p, counting(100)), source.Slice(p, counting(101))) },
			name, "row 100: input 1 has index 100, but input 0 has ended", "equally long")
	}
}

func TestPositionalInputsOfCombineLatestMustBeEquallyLong(t *testing.T) {
	fails(t, func(p pipeline) stage.Stream[event.Pair[float64, float64]] {
		return CombineLatest2(source.Slice(p, counting(3)), source.Slice(p, counting(2)))
	}, "CombineLatest: row 2", "input 1 has ended", "equally long")
	fails(t, func(p pipeline) stage.Stream[event.Row] {
		return CombineLatest([]floats{source.Slice(p, counting(30)), source.Slice(p, counting(20)), source.Slice(p, counting(30))})
	}, "CombineLatest: row 20", "input 1 has ended", "equally long")
}

func TestATagOutOfRange(t *testing.T) {
	for tag, want := range map[int]string{2: "its tag 2 is not from 0 to 1", -1: "its tag -1"} {
		fails(t, func(p pipeline) floats {
			return Split(source.Indexed(p, []event.Tagged[float64]{{Source: 1}, {Source: tag}}, []event.Index{5, 8}), 2)[0]
		}, "Split(2): row 1, at index 8", want)
	}
}

func TestARowThatIsTooShort(t *testing.T) {
	ragged := func(p pipeline) stage.Stream[event.Row] {
		return source.Slice(p, append(slices.Repeat([]event.Row{{1, 2}}, 20), event.Row{3}))
	}
	fails(t, func(p pipeline) floats { return Column(ragged(p), 1) }, "Column(1): row 20 has no column 1")
	fails(t, func(p pipeline) stage.Stream[event.Row] { return Select(ragged(p), 1, 0) }, "Select(1, 0): row 20 has no column 1")
	fails(t, func(p pipeline) stage.Stream[event.Row] { return ApplyColumns(ragged(p), window.Ffill()) },
		"ApplyColumns(Ffill()): row 20 has 1 columns, but the rows before it have 2")
}

func TestTheEndsOfTheIndexRange(t *testing.T) {
	sum := window.ExpandingSum()
	gives(t, "-1:1 9223372036854775807:2", func(p pipeline) floats { return Delay(numbered(p, lowest, 0), highest) })
	fails(t, func(p pipeline) floats { return Delay(numbered(p, 0, highest-1), 2) }, "Delay(2)", "index 9223372036854775806 overflows")

	gives(t, "-9223372036854775800:1 9223372036854775800:2", func(p pipeline) floats {
		return Resample(numbered(p, lowest, highest-8), Every(10), sum)
	})
	gives(t, "-9223372036854775807:1 0:2 9223372036854775807:3", func(p pipeline) floats {
		return Resample(numbered(p, lowest, -1, highest-1), Every(highest), sum)
	})
	gives(t, "2:1", func(p pipeline) floats { return Resample(numbered(p, 0), Every(10), sum, Origin(lowest)) })
	gives(t, "9223372036854775800:1", func(p pipeline) floats { return Resample(numbered(p, highest), Every(10), sum, StampStart()) })
	fails(t, func(p pipeline) floats { return Resample(numbered(p, 0, highest-7), Every(10), sum) },
		"at index 9223372036854775800: the stamp of its bar would overflow")
	fails(t, func(p pipeline) floats { return Resample(numbered(p, lowest), Every(10), sum, StampStart()) }, "would overflow")

	gives(t, "-9223372036854775808:1 9223372036854775807:2", func(p pipeline) floats {
		return Resample(numbered(p, lowest, highest), ByClock(numbered(p, lowest, highest)), sum)
	})
	gives(t, "-9223372036854775808:1 9223372036854775807:2", func(p pipeline) floats {
		return Filter(numbered(p, lowest, highest), numbered(p, lowest))
	})
	gives(t, "-1:{1 1 true 9223372036854775807} 0:{2 NaN false 0}", func(p pipeline) stage.Stream[Match[float64, float64]] {
		return AsOf(numbered(p, -1, 0), numbered(p, lowest), MaxAge(highest))
	})
	gives(t, "0:{0 1} 9223372036854775807:{0 3}", func(p pipeline) stage.Stream[event.Keyed[int, float64]] {
		return ApplyByKey(oneKey(numbered(p, 0, highest)), sum, ExpireAfter(highest))
	})
}

func TestHugeParametersCostNothingUpFront(t *testing.T) {
	gives(t, "1:NaN 2:NaN", func(p pipeline) floats { return Apply(numbered(p, 1, 2), window.RollingMean(math.MaxInt)) })
	gives(t, "2:3", func(p pipeline) floats {
		return Resample(numbered(p, 1, 2), ByCount(math.MaxInt), window.ExpandingSum())
	})
	gives(t, "1:1 2:2", func(p pipeline) floats {
		echo := func(_ context.Context, x float64) (float64, error) { return x, nil }
		return Take(MapContext(numbered(p, 1, 2), echo, Workers(math.MaxInt)), math.MaxInt)
	})
}

func TestAFailingFunctionNamesItsStageAndIndex(t *testing.T) {
	cause := errors.New("no such account")
	p := stage.NewPipeline()
	sink.Discard(MapContext(numbered(p, 10, 20, 30), func(_ context.Context, x float64) (float64, error) {
		if x == 2 {
			return 0, cause
		}
		return x, nil
	}, Workers(2)).Named("lookup"))
	err := p.Run(t.Context())
	assert.ErrorIs(t, err, cause)
	assert.EqualError(t, err, `MapContext(Workers(2)) "lookup": at index 20: no such account`)
}
