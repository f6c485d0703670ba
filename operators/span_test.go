package operators_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// spanned wires something with a span on to a source that takes options.
type spanned func(from func(...source.Option) floats)

// spanTakers returns every operator, option and source option that takes a span.
func spanTakers[S event.Span](span S) map[string]spanned {
	sum, expire, age := window.ExpandingSum(), operators.ExpireAfter(span), operators.MaxAge(span)
	type keyed = stage.Stream[event.Keyed[int, float64]]
	takers := map[string]spanned{
		"Lateness": func(from func(...source.Option) floats) { sink.Discard(from(source.Lateness(span))) },
		"MaxJump":  func(from func(...source.Option) floats) { sink.Discard(from(source.MaxJump(span))) },
	}
	for name, wire := range map[string]func(floats, keyed){
		"Every":    func(s floats, _ keyed) { sink.Discard(operators.Resample(s, operators.Every(span), sum)) },
		"Sliding":  func(s floats, _ keyed) { sink.Discard(operators.Resample(s, operators.Sliding(span, span), sum)) },
		"Sessions": func(s floats, _ keyed) { sink.Discard(operators.Resample(s, operators.Sessions(span), sum)) },
		"Delay":    func(s floats, _ keyed) { sink.Discard(operators.Delay(s, span)) },
		"Loop": func(s floats, _ keyed) {
			part := operators.Part[int, float64, int, int]{OnInput: func(*int, event.Event[float64], func(int) error) error { return nil }}
			sent, _ := operators.Loop(s, part, part, span)
			sink.Discard(sent)
		},
		"Throttle": func(_ floats, k keyed) { sink.Discard(operators.Throttle(k, span)) },
		"Silence":  func(_ floats, k keyed) { sink.Discard(operators.Silence(k, span, nil)) },
		"Sustained": func(_ floats, k keyed) {
			sink.Discard(operators.Sustained(k, func(float64) bool { return true }, span))
		},
		"JoinWithin before":   func(_ floats, k keyed) { sink.Discard(operators.JoinWithin(k, k, span, 0)) },
		"JoinWithin after":    func(_ floats, k keyed) { sink.Discard(operators.JoinWithin(k, k, 0, span)) },
		"WindowJoin":          func(s floats, _ keyed) { sink.Discard(operators.WindowJoin(s, s, span, 0, sum)) },
		"WindowJoinByKey":     func(_ floats, k keyed) { sink.Discard(operators.WindowJoinByKey(k, k, 0, span, sum)) },
		"MaxAge of AsOf":      func(s floats, _ keyed) { sink.Discard(operators.AsOf(s, s, age)) },
		"MaxAge of AsOfByKey": func(_ floats, k keyed) { sink.Discard(operators.AsOfByKey(k, k, age)) },
		"MaxAge of Across":    func(_ floats, k keyed) { sink.Discard(operators.Across(k, age)) },
		"ExpireAfter of ApplyByKey": func(_ floats, k keyed) {
			sink.Discard(operators.ApplyByKey(k, sum, expire))
		},
		"ExpireAfter of ResampleByKey": func(_ floats, k keyed) {
			sink.Discard(operators.ResampleByKey(k, operators.ByCount(2), sum, expire))
		},
	} {
		takers[name] = func(from func(...source.Option) floats) {
			s := from()
			wire(s, oneKey(s))
		}
	}
	return takers
}

// onTimes runs a taker on a source that declares its times, and on one that finds
// them in its data. It returns the result of each.
func onTimes(t *testing.T, wire spanned) []error {
	declared, found := stage.NewPipeline(), stage.NewPipeline()
	wire(func(opts ...source.Option) floats {
		return source.Seconds(declared, []float64{1}, []float64{1000}, opts...)
	})
	wire(func(opts ...source.Option) floats {
		fileOpts := []source.FileOption{source.FromReader(strings.NewReader("time,v\n2024-03-01T09:30:00Z,1\n"))}
		for _, opt := range opts {
			fileOpts = append(fileOpts, opt)
		}
		return source.CSV(found, "times.csv", "v", fileOpts...)
	})
	return []error{declared.Run(t.Context()), found.Run(t.Context())}
}

func TestAPlainNumberIsNoSpanOfTime(t *testing.T) {
	for _, takers := range []map[string]spanned{spanTakers(60), spanTakers(int64(60))} {
		for name, wire := range takers {
			for _, err := range onTimes(t, wire) {
				assert.ErrorContains(t, err, "60*time.Second", name)
			}
		}
	}
}

func TestADurationAndAnIndexAreSpansOfTime(t *testing.T) {
	for _, takers := range []map[string]spanned{spanTakers(time.Minute), spanTakers(event.Index(time.Minute))} {
		for name, wire := range takers {
			assert.Equal(t, []error{nil, nil}, onTimes(t, wire), name)
		}
	}
}

func TestZeroAndACountOfSamplesNeedNoUnit(t *testing.T) {
	assert.Equal(t, []error{nil, nil}, onTimes(t, func(from func(...source.Option) floats) {
		s := operators.Apply(operators.Delay(from(source.Lateness(0)), 0), window.RollingMean(60))
		sink.Discard(operators.AsOf(s, s, operators.MaxAge(0)))
		sink.Discard(operators.Resample(s, operators.Every(time.Minute), window.ExpandingSum(), operators.Origin(0)))
	}))
}

func TestAnIntIsNoOriginInTime(t *testing.T) {
	for _, err := range onTimes(t, func(from func(...source.Option) floats) {
		sink.Discard(operators.Resample(from(), operators.Daily(time.UTC), window.ExpandingSum(), operators.Origin(9)))
	}) {
		assert.ErrorContains(t, err, "the origin 9 has no unit, but the stream has times: give a time.Time")
	}
}

// That is the upgrade for a job that gave its spans as nanoseconds.
func TestAnIndexResumesTheCheckpointOfAPlainNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		restart := restarts(t)
		p := restart()
		news(operators.Resample(openFeed(p, 1, 2), operators.Every(10), window.ExpandingSum()))
		suspendAfter(t, p, time.Second)

		p = restart()
		sums := news(operators.Resample(openFeed(p, 3, 11), operators.Every(event.Index(10)), window.ExpandingSum()))
		suspendAfter(t, p, time.Second)
		require.Equal(t, "10:6", sums())
	})
}
