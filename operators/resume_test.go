package operators_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// restarts returns a function that makes pipelines over one folder of checkpoints.
func restarts(t *testing.T) func() pipeline {
	dir := t.TempDir()
	return func() pipeline { return stage.NewPipeline(stage.Checkpoints(dir, time.Hour)) }
}

// suspendAfter runs p in a synctest bubble, and suspends it after a time.
func suspendAfter(t *testing.T, p pipeline, d time.Duration) {
	t.Helper()
	require.False(t, completes(t, p, d))
}

// completes is suspendAfter for a run that may end first.
func completes(t *testing.T, p pipeline, d time.Duration) bool {
	t.Helper()
	defer time.AfterFunc(d, p.Suspend).Stop()
	require.NoError(t, p.Run(t.Context()))
	return p.Completed()
}

// openFeed sends each index as its value too, and then stays silent.
func openFeed(p pipeline, index ...event.Index) floats {
	return source.Push(p, func(ctx context.Context, emit func(event.Index, float64) error) error {
		for _, at := range index {
			if err := emit(at, float64(at)); err != nil {
				return err
			}
		}
		<-ctx.Done()
		return nil
	})
}

func TestAResumedReplayPlaysOnFromWhereItWas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next := restarts(t)
		replayed := func(p pipeline) floats { return Replay(atSeconds(p, 100, 102, 110, 111), 1) }
		p := next()
		before := news(replayed(p))
		suspendAfter(t, p, 4050*time.Millisecond)
		assert.Equal(t, "100000000000:1 102000000000:2", before())

		time.Sleep(time.Hour) // the downtime is not made up for
		p = next()
		assert.InDeltaSlice(t, []float64{6, 7}, arrivals(t, p, replayed(p)), 0.1)
	})
}

func TestASeamIsRestored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next := restarts(t)
		wire := func(p pipeline, live ...event.Index) (func() string, *Seam) {
			s, seam := HistoryThenLive(numbered(p, 1, 2), openFeed(p, live...), equal)
			return news(s), seam
		}
		p := next()
		got, _ := wire(p, 1, 2, 3)
		suspendAfter(t, p, time.Second)
		assert.Equal(t, "1:1 2:2 3:3", got())

		p = next()
		got, seam := wire(p, 4)
		suspendAfter(t, p, time.Second)
		assert.Equal(t, "4:4", got())
		assert.Equal(t, []bool{false, true}, []bool{seam.Live(2), seam.Live(3)})
		assert.EqualValues(t, 2, seam.Overlap())
	})
}

func TestASettingIsRestoredUnlessItWasSetAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next := restarts(t)
		run := func(at event.Index, initial int, set ...int) string {
			p, limit := next(), NewSetting(initial)
			for _, v := range set {
				limit.Set(v)
			}
			got := news(Control(openFeed(p, at), limit))
			suspendAfter(t, p, time.Second)
			return got()
		}
		assert.Equal(t, "1:{1 80}", run(1, 80))
		assert.Equal(t, "2:{2 90}", run(2, 90), "it was never set, so a new initial value holds")
		assert.Equal(t, "3:{3 70}", run(3, 90, 70))
		assert.Equal(t, "4:{4 70}", run(4, 90))
		assert.Equal(t, "5:{5 60}", run(5, 90, 60))
	})
}

func TestParametersThatTheNameHidesAreCompared(t *testing.T) {
	table := func(f window.Func[float64, float64]) func(floats) {
		return func(s floats) { sink.Discard(Apply(s, window.Table(window.Named("x", f)))) }
	}
	initial := func(x float64) func(floats) { return func(s floats) { sink.Discard(AsOf(s, s, Initial(x))) } }
	for name, versions := range map[string][2]func(floats){
		"Apply": {table(window.RollingMean(3)), table(window.RollingMean(4))},
		"AsOf":  {initial(1), initial(2)},
		"Where": {func(s floats) { sink.Discard(Where(s, s, 0)) }, func(s floats) { sink.Discard(Where(s, 0, s)) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			next := restarts(t)
			p := next()
			versions[0](openFeed(p, 1))
			suspendAfter(t, p, time.Second)
			p = next()
			versions[1](openFeed(p, 2))
			assert.ErrorContains(t, p.Run(t.Context()), name)
		})
	}
}

func TestAStateThatCannotBeSavedIsRefused(t *testing.T) {
	type hidden struct{ callback func() }
	for name, wire := range map[string]func(floats){
		"Scan": func(s floats) {
			sink.Discard(Scan(s, hidden{func() {}}, func(*hidden, sample) (int, bool) { return 0, false }))
		},
		"Control": func(s floats) { sink.Discard(Control(s, NewSetting(hidden{}))) },
		"Loop":    func(s floats) { sink.Discard(second(Loop(s, Part[hidden, float64, float64, float64]{}, teller, 1))) },
	} {
		p := restarts(t)()
		wire(numbered(p, 1))
		err := p.Run(t.Context())
		assert.ErrorContains(t, err, name)
		assert.ErrorContains(t, err, "callback")
	}
}

func TestSilenceGoesOnWithAnInputThatEndedAtAnExpiry(t *testing.T) {
	next := restarts(t)
	run := func(letters string, index ...event.Index) string {
		p := next()
		got := sink.Collect(Silence(heard(p, letters, index...), 5, nil, ExpireAfter(10)))
		require.NoError(t, p.Run(t.Context()))
		return show(slices.Collect(got.All()))
	}
	run("ab", 0, 10)
	assert.Contains(t, run("aba", 0, 10, 10), "10:{a {false 0}}")
}

func TestASettingIsUpdatedFromItsRestoredValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		next := restarts(t)
		run := func(setting *Setting[string], before, during string) string {
			setting.Update(func(s string) string { return s + before })
			time.AfterFunc(time.Second, func() { setting.Update(func(s string) string { return s + during }) })
			p := next()
			sink.Discard(Control(openFeed(p), setting))
			suspendAfter(t, p, 2*time.Second)
			return setting.Value()
		}
		first := NewSetting(">")
		assert.Equal(t, ">ab", run(first, "a", "b"))
		assert.Equal(t, ">abcd", run(first, "c", "d"), "a setting that is used again")

		tried, dry := NewSetting(">"), next()
		sink.Discard(Control(openFeed(dry), tried))
		_, err := dry.DryRun(t.Context())
		require.NoError(t, err)
		assert.Equal(t, ">abcdef", run(NewSetting(">"), "e", "f"))
		assert.Equal(t, ">abcdefgh", run(tried, "g", "h"), "one that a dry run has used")
	})
}

func TestSilenceMayExpectOtherKeys(t *testing.T) {
	for _, option := range []Option{{}, ExpireAfter(20)} {
		synctest.Test(t, func(t *testing.T) {
			next := restarts(t)
			run := func(expect []string, index ...event.Index) string {
				p := next()
				keyed := KeyBy(openFeed(p, index...), func(x float64) (string, float64) { return "a", x })
				got := news(Silence(keyed, 10, expect, option))
				suspendAfter(t, p, time.Second)
				return got()
			}
			assert.Equal(t, "10:{b {true 0}}", run([]string{"a", "b"}, 0, 10, 20, 30))
			assert.Equal(t, "40:{c {true 30}}", run([]string{"c", "b"}, 35, 45))
		})
	}
}

func TestAHolidayMayBeAdded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const day = event.Index(24 * time.Hour)
		next := restarts(t)
		run := func(holidays []string, index ...event.Index) string {
			p, hours := next(), Schedule{Zone: time.UTC, Open: "00:00", Close: "12:00", Holidays: holidays}
			feed := source.Push(p, func(ctx context.Context, emit func(event.Index, float64) error) error {
				for _, at := range index {
					if err := emit(at, 1); err != nil {
						return err
					}
				}
				<-ctx.Done()
				return nil
			}, source.Times())
			bars := Resample(Apply(During(feed, hours), ResetAtOpen(window.ExpandingSum(), hours)), EveryDuring(12*time.Hour, hours), window.Last[float64]())
			got := news(bars)
			suspendAfter(t, p, time.Second)
			return got()
		}
		assert.Empty(t, run(nil, 0, 1))
		assert.Equal(t, "43200000000000:3 216000000000000:1", run([]string{"1970-01-02"}, 2, day, 2*day, 3*day))
	})
}
