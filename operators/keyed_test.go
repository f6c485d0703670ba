package operators_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

const keyCount = 4

// keyOf gives key 0 half of the values and key 3 an eighth.
func keyOf(x float64) int { return [8]int{0, 0, 0, 0, 1, 1, 2, 3}[uint32(x)*uint32(x)*2654435761>>29] }

func byKey(s floats) stage.Stream[event.Keyed[int, float64]] {
	return KeyBy(s, func(x float64) (int, float64) { return keyOf(x), x })
}

func only(key int, s floats) floats { return Keep(s, func(x float64) bool { return keyOf(x) == key }) }

func ofKey[T any](key int, events []event.Event[event.Keyed[int, T]]) (own []event.Event[T]) {
	for _, e := range events {
		if e.Value.Key == key {
			own = append(own, event.Event[T]{Index: e.Index, Value: e.Value.Value})
		}
	}
	return own
}

var keyedIndex = walk(seeded(6), 600)

// equalsEachKeyAlone holds what keyed makes of one long stream equal to what alone
// makes of it for each key.
func equalsEachKeyAlone[T any](t *testing.T, keyed func(floats) stage.Stream[event.Keyed[int, T]], alone func(key int, s floats) stage.Stream[T]) {
	t.Helper()
	all := collect(t, func(p pipeline) stage.Stream[event.Keyed[int, T]] { return keyed(numbered(p, keyedIndex...)) })
	for key := range keyCount {
		require.NotEmpty(t, ofKey(key, all))
		gives(t, show(ofKey(key, all)), func(p pipeline) stage.Stream[T] { return alone(key, numbered(p, keyedIndex...)) })
	}
}

// everyThird keeps a count and a sum, and emits the sum at every third event.
func everyThird(state *[2]float64, e event.Event[float64]) (float64, bool) {
	state[0], state[1] = state[0]+1, state[1]+e.Value
	return state[1], int(state[0])%3 == 0
}

func everyTenth(s floats) floats { return Keep(s, func(x float64) bool { return int(x)%10 == 0 }) }

type keyedFloats = stage.Stream[event.Keyed[int, float64]]

func TestApplyAndScanByKey(t *testing.T) {
	for _, f := range []window.Func[float64, float64]{window.RollingStd(5), window.RollingMedian(event.Index(20))} {
		equalsEachKeyAlone(t, func(s floats) keyedFloats { return ApplyByKey(byKey(s), f) },
			func(key int, s floats) floats { return Apply(only(key, s), f) })
	}
	initial := func(key int) [2]float64 { return [2]float64{0, float64(key)} }
	equalsEachKeyAlone(t, func(s floats) keyedFloats { return ScanByKey(byKey(s), initial, everyThird) },
		func(key int, s floats) floats { return Scan(only(key, s), initial(key), everyThird) })
}

func TestResampleByKey(t *testing.T) {
	// With a fill, the flushed bar has keys that would have none alone.
	partial := DropPartial()
	for _, opts := range [][]Option{{}, {FillNaN(), partial}, {FillCarry(), partial}, {FillFlat(), partial}, {partial}, {StampStart()}, {Origin(3)}} {
		equalsEachKeyAlone(t,
			func(s floats) stage.Stream[event.Keyed[int, event.Bar]] {
				return ResampleByKey(byKey(s), Every(7), window.OHLC(), opts...)
			},
			func(key int, s floats) candles { return Resample(only(key, s), Every(7), window.OHLC(), opts...) })
	}
	sum := window.ExpandingSum()
	for _, opts := range [][]Option{{}, {FillCarry(), partial}} {
		equalsEachKeyAlone(t, func(s floats) keyedFloats { return ResampleByKey(byKey(s), ByClock(everyTenth(s)), sum, opts...) },
			func(key int, s floats) floats { return Resample(only(key, s), ByClock(everyTenth(s)), sum, opts...) })
		equalsEachKeyAlone(t,
			func(s floats) stage.Stream[event.Keyed[int, Update[float64]]] {
				return ResampleFormingByKey(byKey(s), Every(7), sum, opts...)
			},
			func(key int, s floats) stage.Stream[Update[float64]] {
				return ResampleForming(only(key, s), Every(7), sum, opts...)
			})
	}
	equalsEachKeyAlone(t, func(s floats) keyedFloats { return ResampleByKey(byKey(s), ByCount(4), sum, DropPartial()) },
		func(key int, s floats) floats { return Resample(only(key, s), ByCount(4), sum, DropPartial()) })
	equalsEachKeyAlone(t, func(s floats) keyedFloats { return ResampleByKey(byKey(s), ByThreshold(s, 900), sum, DropPartial()) },
		func(key int, s floats) floats {
			return Resample(only(key, s), ByThreshold(only(key, s), 900), sum, DropPartial())
		})
}

func TestTheFlushedBarHasEveryKey(t *testing.T) {
	bars := func(opts ...Option) func(pipeline) lettered[float64] {
		return func(p pipeline) lettered[float64] {
			return ResampleByKey(letters(p, "abaa", 1, 2, 11, 21), Every(10), window.Last[float64](), opts...)
		}
	}
	gives(t, "10:{a 1} 10:{b 2} 20:{a 3} 20:{b 2} 30:{a 4} 30:{b 2}", bars(FillCarry()))
	gives(t, "10:{a 1} 10:{b 2} 20:{a 3} 20:{b NaN} 30:{a 4} 30:{b NaN}", bars(FillNaN()))
	gives(t, "10:{a 1} 10:{b 2} 20:{a 3} 20:{b 2}", bars(FillCarry(), DropPartial()))
	gives(t, "10:{a 1} 10:{b 2} 20:{b 2} 20:{a 3} 30:{a 4}", bars(FillCarry(), ExpireAfter(20)))
}

type lettered[T any] = stage.Stream[event.Keyed[string, T]]

// letters is numbered with a key of one letter for each event.
func letters(p pipeline, keys string, index ...event.Index) lettered[float64] {
	return KeyBy(numbered(p, index...), func(x float64) (string, float64) { return keys[int(x)-1 : int(x)], x })
}

func TestAsOfByKey(t *testing.T) {
	type match = Match[float64, float64]
	right := func(s floats) floats { return Keep(s, func(x float64) bool { return int(x)%3 == 0 }) }
	for _, opts := range [][2]Option{{}, {StrictlyBefore(), StrictlyBefore()}, {MaxAge(6), MaxAge(6)}, {ExpireAfter(6), MaxAge(6)}} {
		equalsEachKeyAlone(t,
			func(s floats) stage.Stream[event.Keyed[int, match]] {
				return AsOfByKey(byKey(s), byKey(right(s)), opts[0])
			},
			func(key int, s floats) stage.Stream[match] { return AsOf(only(key, s), only(key, right(s)), opts[1]) })
	}
}
