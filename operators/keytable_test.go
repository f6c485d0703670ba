package operators_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// holders wires each operator that holds keys.
func holders[K comparable]() map[string]func(stage.Stream[event.Keyed[K, float64]], ...Option) {
	type keyed = stage.Stream[event.Keyed[K, float64]]
	sum := window.ExpandingSum()
	return map[string]func(keyed, ...Option){
		"ApplyByKey":          func(s keyed, o ...Option) { sink.Discard(ApplyByKey(s, sum, o...)) },
		"ScanByKey":           func(s keyed, o ...Option) { sink.Discard(ScanByKey(s, nil, everyThird, o...)) },
		"AsOfByKey":           func(s keyed, o ...Option) { sink.Discard(AsOfByKey(s, s, o...)) },
		"Silence":             func(s keyed, o ...Option) { sink.Discard(Silence(s, 5, nil, o...)) },
		"Across":              func(s keyed, o ...Option) { sink.Discard(Across(s, o...)) },
		"Throttle":            func(s keyed, o ...Option) { sink.Discard(Throttle(s, 100, o...)) },
		"Sustained":           func(s keyed, o ...Option) { sink.Discard(Sustained(s, func(float64) bool { return true }, 5, o...)) },
		"ResampleByKey(By":    func(s keyed, o ...Option) { sink.Discard(ResampleByKey(s, ByCount(9), sum, o...)) },
		"ResampleByKey(Every": func(s keyed, o ...Option) { sink.Discard(ResampleByKey(s, Every(5), sum, append(o, FillNaN())...)) },
	}
}

// visitors has a new key at every tenth index.
func visitors(p pipeline, n int) keyedFloats {
	values, index := make([]event.Keyed[int, float64], n), make([]event.Index, n)
	for i := range n {
		values[i].Key, index[i] = i, event.Index(10*i)
	}
	return source.Indexed(p, values, index)
}

func TestTheKeyLimit(t *testing.T) {
	for name, wire := range holders[int]() {
		run := func(keys int, opts ...Option) error {
			p := stage.NewPipeline()
			wire(visitors(p, keys), opts...)
			return p.Run(t.Context())
		}
		assert.NoError(t, run(3, MaxKeys(3)), name)
		assert.NoError(t, run(5000, MaxKeys(3), ExpireAfter(20)), name)
		err := run(4, MaxKeys(3))
		assert.ErrorContains(t, err, name)
		assert.ErrorContains(t, err, `at index 30: the key "3" is one more than the limit of 3 keys: raise operators.MaxKeys`, name)
	}
}

func TestKeysWithNothingToRememberAreNotHeld(t *testing.T) {
	p, sum := stage.NewPipeline(), window.ExpandingSum()
	s := visitors(p, 5000)
	sink.Discard(ResampleByKey(s, Every(20), sum, MaxKeys(2)))
	sink.Discard(ResampleByKey(s, ByCount(1), sum, MaxKeys(1)))
	sink.Discard(AsOfByKey(s, s, MaxAge(10), MaxKeys(2)))
	sink.Discard(ResampleByKey(s, Sliding(30, 10), sum, MaxKeys(3), MaxHeld(3)))
	sink.Discard(ResampleByKey(s, Sessions(20), sum, MaxKeys(2)))
	sink.Discard(JoinWithin(s, s, 10, 10, MaxKeys(2), MaxHeld(4)))
	sink.Discard(WindowJoinByKey(s, s, 10, 10, sum, MaxKeys(3), MaxHeld(5)))
	sink.Discard(Throttle(s, 20, MaxKeys(2)))
	sink.Discard(Sustained(s, func(float64) bool { return false }, 20, MaxKeys(1)))
	assert.NoError(t, p.Run(t.Context()))
}

func TestAKeyThatIsNaN(t *testing.T) {
	for name, wire := range holders[float64]() {
		p := stage.NewPipeline()
		wire(KeyBy(numbered(p, 7), func(x float64) (float64, float64) { return nan, x }))
		assert.ErrorContains(t, p.Run(t.Context()), "at index 7: the key NaN does not equal itself", name)
	}
}

func TestALongKeyIsCutShortInTheMessage(t *testing.T) {
	fails(t, func(p pipeline) stage.Stream[event.Keyed[string, float64]] {
		keyed := KeyBy(numbered(p, 1, 2), func(x float64) (string, float64) { return strings.Repeat("\n", 1000*int(x)), x })
		return ApplyByKey(keyed, window.Ffill(), MaxKeys(1))
	}, `the key "`+strings.Repeat(`\n`, 80)+`" is`)
}
