package operators_test

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// crowd has a few busy keys and many rare ones, with values whose sums round.
func crowd(p pipeline) keyedFloats {
	r := seeded(9)
	index := walk(r, 8000)
	values := make([]event.Keyed[int, float64], len(index))
	for i := range values {
		values[i] = event.Keyed[int, float64]{Key: r.IntN(1 << r.IntN(8)), Value: r.NormFloat64()}
	}
	return source.Indexed(p, values, index)
}

func TestWorkersChangeNoBitAndNoOrder(t *testing.T) {
	median, std := window.RollingMedian(20, window.Partial()), window.ExpandingStd()
	bars := func(b Buckets, f window.Func[float64, float64], option Option) func(keyedFloats, ...Option) keyedFloats {
		return func(s keyedFloats, o ...Option) keyedFloats { return ResampleByKey(s, b, f, append(o, option)...) }
	}
	for name, wire := range map[string]func(keyedFloats, ...Option) keyedFloats{
		"apply":    func(s keyedFloats, o ...Option) keyedFloats { return ApplyByKey(s, median, o...) },
		"scan":     func(s keyedFloats, o ...Option) keyedFloats { return ScanByKey(s, nil, everyThird, o...) },
		"every":    bars(Every(300), median, Option{}),
		"filled":   bars(Every(40), std, FillCarry()),
		"count":    bars(ByCount(7), median, Option{}),
		"sessions": bars(Sessions(20), std, Option{}),
		"sliding":  bars(Sliding(400, 150), median, Option{}),
		"forming": func(s keyedFloats, o ...Option) keyedFloats {
			return MapValues(ResampleFormingByKey(s, Every(300), std, o...), func(u Update[float64]) float64 { return u.Value })
		},
	} {
		run := func(workers int) string {
			p := stage.NewPipeline(stage.BatchSize(5000), stage.Capacity(20_000))
			got := sink.Collect(wire(crowd(p), Workers(workers), ExpireAfter(150)))
			require.NoError(t, p.Run(t.Context()), name)
			require.Greater(t, len(got.Values()), 500, name)
			return show(slices.Collect(got.All()))
		}
		assert.True(t, run(1) == run(3), name)
	}
}

func TestWorkersRunKeysAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var meeting sync.WaitGroup
		meeting.Add(2)
		meet := func(events *int, _ event.Event[float64]) (int, bool) {
			*events++
			if *events == 400 { // with one worker, the first key to get here waits for ever
				meeting.Done()
				meeting.Wait()
			}
			return 0, false
		}
		p := stage.NewPipeline(stage.BatchSize(1000), stage.Capacity(1000))
		halves := KeyBy(source.Slice(p, counting(1000)), func(x float64) (int, float64) { return int(x) % 2, x })
		sink.Discard(ScanByKey(halves, nil, meet, Workers(2)))
		assert.NoError(t, p.Run(t.Context()))
	})
}

func TestWorkersFailAsOneDoes(t *testing.T) {
	run := func(wire func(keyedFloats) keyedFloats) error {
		p := stage.NewPipeline(stage.BatchSize(5000), stage.Capacity(5000))
		sink.Discard(wire(visitors(p, 5000)))
		return p.Run(t.Context())
	}
	assert.ErrorContains(t, run(func(s keyedFloats) keyedFloats { return ApplyByKey(s, window.Ffill(), Workers(2), MaxKeys(900)) }),
		`at index 9000: the key "900" is one more than the limit`)

	bad := window.Of(window.ExpandingSum(), func(float64) float64 { panic("a bad part") })
	assert.ErrorContains(t, run(func(s keyedFloats) keyedFloats { return ApplyByKey(s, bad, Workers(2)) }), "a bad part")
	assert.ErrorContains(t, run(func(s keyedFloats) keyedFloats { return ResampleByKey(s, Every(5000), bad, Workers(2)) }), "a bad part")
}
