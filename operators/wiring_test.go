package operators_test

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// kinds is a stream of each kind, in a pipeline that must not start.
type kinds struct {
	rows, ticks, times floats
	table              stage.Stream[event.Row]
	words              stage.Stream[string]
	keyed              stage.Stream[event.Keyed[int, float64]]
}

func oneKey(s floats) stage.Stream[event.Keyed[int, float64]] {
	return KeyBy(s, func(x float64) (int, float64) { return 0, x })
}

func equal[T comparable](a, b T) bool { return a == b }

// refused holds that each wiring is refused before anything starts, with a message
// that has its key in it.
func refused(t *testing.T, cases map[string]func(kinds)) {
	for want, wire := range cases {
		p := stage.NewPipeline()
		ticks := source.Push(p, func(context.Context, func(event.Index, float64) error) error {
			t.Errorf("%s: a source started", want)
			return nil
		})
		wire(kinds{
			rows: source.Slice(p, counting(3)), ticks: ticks, times: timed(p, time.Unix(0, 0)), keyed: oneKey(ticks),
			table: source.Indexed(p, []event.Row{{1, 2}}, []event.Index{1}, source.Columns("bid", "ask")),
			words: Map(ticks, func(float64) string { return "" }),
		})
		assert.ErrorContains(t, p.Run(t.Context()), want)
	}
}

func TestBadParameters(t *testing.T) {
	echo := func(_ context.Context, x float64) (float64, error) { return x, nil }
	refused(t, map[string]func(kinds){
		"Apply(RollingMean(0)): ":                                 func(s kinds) { Apply(s.ticks, window.RollingMean(0)) },
		"ApplyField(RollingSum(-1)): ":                            func(s kinds) { ApplyField(s.ticks, math.Abs, window.RollingSum(-1)) },
		"ApplyColumns(RollingMax(0)): ":                           func(s kinds) { ApplyColumns(s.table, window.RollingMax(0)) },
		"ApplyByKey(RollingMin(0)): ":                             func(s kinds) { ApplyByKey(s.keyed, window.RollingMin(0)) },
		"Apply(): the window function is empty":                   func(s kinds) { Apply(s.ticks, window.Func[float64, int]{}) },
		"Delay(-1): a negative delay would show the future":       func(s kinds) { Delay(s.ticks, -1) },
		"Take(-1): the count cannot be negative":                  func(s kinds) { Take(s.ticks, -1) },
		"Split(0): the number of streams must be from 1":          func(s kinds) { Split(Merge(s.ticks), 0) },
		"Split(2147483647): the number of streams must be":        func(s kinds) { Split(Merge(s.ticks), math.MaxInt32) },
		"Select: it needs at least one column":                    func(s kinds) { Select(s.table) },
		"Select(0, -1): there is no column -1":                    func(s kinds) { Select(s.table, 0, -1) },
		`no column 2: the 2 columns, counting from 0, are ["bid"`: func(s kinds) { Column(s.table, 2) },
		"Dropna: a string holds no floats":                        func(s kinds) { Dropna(s.words) },
		"not yet seen, but a string has none":                     func(s kinds) { CombineLatest2(s.ticks, s.words, OnAny()) },
		"MapContext: Workers(0): must be at least 1":              func(s kinds) { MapContext(s.ticks, echo, Workers(0)) },
		"AsOf: MaxAge(-1): cannot be negative":                    func(s kinds) { AsOf(s.ticks, s.ticks, MaxAge(-1)) },
		"AsOf: the option OnAny does not apply":                   func(s kinds) { AsOf(s.ticks, s.ticks, OnAny()) },
		"MaxKeys(0): must be at least 1":                          func(s kinds) { AsOfByKey(s.keyed, s.keyed, MaxKeys(0)) },
		"ExpireAfter(-1): cannot be negative":                     func(s kinds) { Silence(s.keyed, 1, nil, ExpireAfter(-1)) },
		"Silence(0): the span must be positive":                   func(s kinds) { Silence(s.keyed, 0, nil) },
		"Replay(0): the speed must be positive":                   func(s kinds) { Replay(s.times, 0) },
		"Replay(NaN): the speed must be positive":                 func(s kinds) { Replay(s.times, nan) },
	})
}

func TestNilFunctions(t *testing.T) {
	refused(t, map[string]func(kinds){
		"Map #2: its function is nil":          func(s kinds) { Map[float64, int](s.ticks, nil) },
		"MapContext: its function is nil":      func(s kinds) { MapContext[float64, int](s.ticks, nil) },
		"Keep: its function is nil":            func(s kinds) { Keep(s.ticks, nil) },
		"Scan: its function is nil":            func(s kinds) { Scan[int, float64, int](s.ticks, 0, nil) },
		"KeyBy #2: its function is nil":        func(s kinds) { KeyBy[float64, int, int](s.ticks, nil) },
		"ScanByKey: its function is nil":       func(s kinds) { ScanByKey[int, int, float64, int](s.keyed, nil, nil) },
		"(Ffill()): its function is nil":       func(s kinds) { ApplyField(s.ticks, nil, window.Ffill()) },
		"HistoryThenLive: its function is nil": func(s kinds) { HistoryThenLive(s.ticks, s.ticks, nil) },
	})
}

func TestBadBuckets(t *testing.T) {
	last := window.Last[float64]()
	the29th := time.Date(2024, 1, 29, 0, 0, 0, 0, time.UTC)
	refused(t, map[string]func(kinds){
		"the width of a bar must be positive":        func(s kinds) { Resample(s.ticks, Every(0), last) },
		"the buckets are empty":                      func(s kinds) { Resample(s.ticks, Buckets{}, last) },
		"the zone is nil":                            func(s kinds) { Resample(s.times, Daily(nil), last) },
		"a bar needs at least 1 event":               func(s kinds) { Resample(s.ticks, ByCount(0), last) },
		"(NaN), Last()): the threshold must be":      func(s kinds) { Resample(s.ticks, ByThreshold(s.ticks, nan), last) },
		"(+Inf), Last()): the threshold must be":     func(s kinds) { Resample(s.ticks, ByThreshold(s.ticks, math.Inf(1)), last) },
		"not every month has the origin's day":       func(s kinds) { Resample(s.times, Monthly(time.UTC), last, Origin(the29th)) },
		"an index holds times from 1677":             func(s kinds) { Resample(s.times, Daily(time.UTC), last, Origin(time.Time{})) },
		"its origin is a time, so it needs a stream": func(s kinds) { Resample(s.ticks, Every(5), last, Origin(the29th)) },
		"RollingMean(0): ":                           func(s kinds) { Resample(s.ticks, Every(5), window.RollingMean(0)) },
		"FillNaN needs a NaN, but a string has":      func(s kinds) { Resample(s.words, Every(5), window.Last[string](), FillNaN()) },
		"FillFlat needs candles":                     func(s kinds) { Resample(s.ticks, Every(5), last, FillFlat()) },
		"FillLimit(0): must be at least 1":           func(s kinds) { Resample(s.ticks, Every(5), last, FillLimit(0)) },
		"the option FillCarry does not apply":        func(s kinds) { Resample(s.ticks, ByCount(5), last, FillCarry()) },
		"the option Origin(1) does not apply":        func(s kinds) { Resample(s.ticks, ByClock(s.ticks), last, Origin(1)) },
		"the option StampStart does not apply":       func(s kinds) { ResampleForming(s.ticks, Every(5), last, StampStart()) },
		"the option FillLimit(5) does not apply":     func(s kinds) { Resample(s.ticks, ByClock(s.ticks), last, FillLimit(5)) },
		"the option MaxKeys(5) does not apply":       func(s kinds) { Resample(s.ticks, Every(5), last, MaxKeys(5)) },
		"input 0 is not a stream of any pipeline":    func(s kinds) { Resample(s.ticks, ByClock(floats{}), last) },
		"input 1 is not a stream of any pipeline:":   func(s kinds) { Resample(s.ticks, ByThreshold(floats{}, 1), last) },
	})
}

func TestSpansThatDoNotSuitTheIndex(t *testing.T) {
	const positional, hasTicks = " needs a stream of times, but this one is positional", " needs a stream of times, but this one has ticks"
	last := window.Last[float64]()
	refused(t, map[string]func(kinds){
		"Delay(1s): the duration 1s" + positional: func(s kinds) { Delay(s.rows, time.Second) },
		"Delay(1s): the duration 1s" + hasTicks:   func(s kinds) { Delay(s.ticks, time.Second) },
		"Delay(1): the span 1 needs an index":     func(s kinds) { Delay(s.rows, 1) },
		"the duration 2s" + positional:            func(s kinds) { Resample(s.rows, Every(2*time.Second), last) },
		"the duration 2s" + hasTicks:              func(s kinds) { Resample(s.ticks, Every(2*time.Second), last) },
		"the duration 3s" + positional:            func(s kinds) { AsOf(s.rows, s.rows, MaxAge(3*time.Second)) },
		"the duration 4s" + hasTicks:              func(s kinds) { ApplyByKey(s.keyed, last, ExpireAfter(4*time.Second)) },
		"the duration 5s" + positional:            func(s kinds) { Silence(oneKey(s.rows), 5*time.Second, nil) },
		"the duration 6s" + positional:            func(s kinds) { ResampleByKey(oneKey(s.rows), ByCount(2), last, ExpireAfter(6*time.Second)) },
		"RollingMean(7s) needs an index":          func(s kinds) { Apply(s.rows, window.RollingMean(7*time.Second)) },
		"RollingMean(8s) needs an index":          func(s kinds) { Resample(s.rows, ByCount(2), window.RollingMean(8*time.Second)) },
		"Last()): it" + hasTicks:                  func(s kinds) { Resample(s.ticks, Weekly(time.UTC), last) },
		"Replay(1): it" + positional:              func(s kinds) { Replay(s.rows, 1) },
		"it needs an index to find the seam":      func(s kinds) { HistoryThenLive(s.rows, s.rows, equal) },
	})
}

// joins wires each operator that has two inputs.
var joins = map[string]func(a, b floats){
	"Merge":                   func(a, b floats) { Merge(a, b) },
	"CombineLatest":           func(a, b floats) { CombineLatest2(a, b) },
	"CombineLatest(OnAny)":    func(a, b floats) { CombineLatest([]floats{a, b}, OnAny()) },
	"Zip":                     func(a, b floats) { Zip(a, b) },
	"Sub":                     func(a, b floats) { Sub(a, b) },
	"Where(0)":                func(a, b floats) { Where(a, b, 0) },
	"Filter":                  func(a, b floats) { Filter(a, b) },
	"AsOf":                    func(a, b floats) { AsOf(a, b) },
	"AsOfByKey":               func(a, b floats) { AsOfByKey(oneKey(a), oneKey(b)) },
	"HistoryThenLive":         func(a, b floats) { HistoryThenLive(a, b, equal) },
	"(ByClock, OHLC())":       func(a, b floats) { Resample(b, ByClock(a), window.OHLC()) },
	"ByThreshold(1), OHLC())": func(a, b floats) { Resample(a, ByThreshold(b, 1), window.OHLC()) },
}

func TestStreamsThatCannotBeJoined(t *testing.T) {
	for name, join := range joins {
		refused(t, map[string]func(kinds){
			name + ": the index of input 0 is positional but that of input 1 is ticks": func(s kinds) { join(s.rows, s.ticks) },
			name + ": the index of input 0 is ticks but that of input 1 is times":      func(s kinds) { join(s.ticks, s.times) },
			name + ": input 1 belongs to another pipeline":                             func(s kinds) { join(s.ticks, numbered(stage.NewPipeline())) },
			name + ": input 1 is bars stamped at their start, and such a bar holds the future": func(s kinds) {
				join(s.ticks, Resample(s.ticks, Every(5), window.ExpandingSum(), StampStart()))
			},
		})
	}
}

func TestRunReportsAllFaultsTogether(t *testing.T) {
	p := stage.NewPipeline()
	Take(Delay(Apply(numbered(p, 1), window.RollingMean(0)), -2), -3)
	err := p.Run(t.Context())
	for _, name := range []string{"RollingMean(0)", "Delay(-2)", "Take(-3)"} {
		require.ErrorContains(t, err, name)
	}
}
