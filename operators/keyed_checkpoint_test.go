package operators_test

import (
	"flag"
	"os"
	"path/filepath"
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

var updateKeyed = flag.Bool("update-keyed", false, "write the keyed operators' checkpoint in testdata anew")

// keyedRun is one run of every keyed operator, on the same 600 events.
type keyedRun struct {
	dir       string  // of its checkpoints, if it takes them
	suspendAt float64 // the value of the event, if any
	tuning    []Option
	holidays  []string
}

func (r keyedRun) results(t *testing.T) (texts []string, err error) {
	synctest.Test(t, func(t *testing.T) { texts, err = r.run(t) })
	return texts, err
}

func (r keyedRun) run(t *testing.T) (texts []string, err error) {
	options := []stage.Option{stage.BatchSize(4), stage.Capacity(4)}
	if r.dir != "" {
		options = append(options, stage.Checkpoints(r.dir, time.Hour))
	}
	p := stage.NewPipeline(options...)
	times := make([]time.Time, 600)
	for i, at := range walk(seeded(4), len(times)) {
		times[i] = time.Unix(int64(at)*60, 0)
	}
	s := KeyBy(timed(p, times...), func(x float64) (string, float64) {
		if x == r.suspendAt {
			p.Suspend()
			time.Sleep(time.Second) // the bubble's clock moves once the suspend has caught up
		}
		return string(rune('a' + int(x*x)%11)), x / 7
	})
	var outputs []*sink.Collected[event.Keyed[string, float64]]
	for _, out := range r.wire(s) {
		outputs = append(outputs, sink.Collect(out))
	}
	err = p.Run(t.Context())
	for _, out := range outputs {
		texts = append(texts, show(slices.Collect(out.All())))
	}
	return texts, err
}

func (r keyedRun) wire(s lettered[float64]) []lettered[float64] {
	const m = time.Minute
	type key = Key[string, float64, float64]
	std, median := window.ExpandingStd(), window.RollingMedian(5, window.Partial())
	hours := Schedule{Zone: time.UTC, Open: "01:00", Close: "20:00", Holidays: r.holidays}
	timers := Handlers[string, float64, float64, float64]{
		OnEvent: func(k *key, e event.Event[float64]) error {
			k.State += e.Value
			k.SetTimer(e.Index + event.Index(int(7*e.Value)%40)*event.Index(m))
			return nil
		},
		OnTimer: func(k *key, _ event.Index) error {
			k.Emit(k.State)
			return nil
		},
	}
	late := Delay(s, 9*m)
	ofWindow := func(w Windowed[float64, float64]) float64 { return w.Left + w.Value }
	return []lettered[float64]{
		ApplyByKey(s, ResetAtOpen(median, hours), r.tuning...),
		ResampleByKey(s, EveryDuring(15*m, hours), std, append(r.tuning, FillCarry(), ExpireAfter(20*m))...),
		ResampleByKey(s, ByCount(7), median, r.tuning...),
		ResampleByKey(s, ByClock(late), std, FillNaN()),
		ResampleByKey(s, Sessions(12*m), std, r.tuning...),
		ResampleByKey(s, Sliding(47*m, 5*m), std, r.tuning...),
		ResampleByKey(s, Sliding(47*m, 5*m), median),
		ProcessByKey(s, timers),
		Throttle(s, 30*m),
		RankAcross(s, MaxAge(8*m)),
		MapValues(Sustained(s, func(x float64) bool { return int(x)%4 > 0 }, 10*m), func(on bool) float64 { return map[bool]float64{true: 1}[on] }),
		MapValues(Silence(s, 9*m, []string{"z"}), func(q Quiet) float64 { return float64(q.Since) }),
		MapValues(AsOfByKey(s, late), func(v Match[float64, float64]) float64 { return v.Right }),
		MapValues(JoinWithin(s, late, 2*m, 5*m, Unmatched()), func(j Joined[float64, float64]) float64 { return j.Left + 1000*j.Right }),
		MapValues(WindowJoinByKey(s, late, 30*m, 9*m, std), ofWindow),
		MapValues(WindowJoinByKey(s, late, 30*m, 9*m, median), ofWindow),
	}
}

func mustGive(t *testing.T, r keyedRun) []string {
	texts, err := r.results(t)
	require.NoError(t, err)
	return texts
}

func TestKeyedOperatorsResume(t *testing.T) {
	want, dir := mustGive(t, keyedRun{}), t.TempDir()
	for i, at := range []float64{1, 90, 180, 270, 360, 450} {
		tuning := []Option{Workers(1 + i%2), MaxKeys(20 + i)} // these may change between runs
		require.NotEqual(t, want, mustGive(t, keyedRun{dir: dir, suspendAt: at, tuning: tuning}), "it was not suspended")
	}
	for i, got := range mustGive(t, keyedRun{dir: dir, holidays: []string{"2100-01-02"}}) { // and so may those to come
		require.NotEmpty(t, got)
		assert.True(t, got == want[i], "operator %d", i)
	}
}

// If this fails, a saved form has changed, and released checkpoints need a migration.
func TestAKeyedCheckpointOfThisFormatOpens(t *testing.T) {
	saved := filepath.Join("testdata", "keyed-checkpoint")
	if *updateKeyed {
		require.NoError(t, os.RemoveAll(saved))
		mustGive(t, keyedRun{dir: saved, suspendAt: 100})
		for _, other := range []string{"lock", "write.lock", "checkpoint-000000000001.braid"} {
			require.NoError(t, os.Remove(filepath.Join(saved, other)))
		}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(saved)))
	// A run that began afresh would be suspended at once.
	assert.True(t, slices.Equal(mustGive(t, keyedRun{}), mustGive(t, keyedRun{dir: dir, suspendAt: 1})))
}

func TestKeyedStateThatCannotBeSaved(t *testing.T) {
	p := stage.NewPipeline(stage.Checkpoints(t.TempDir(), time.Hour))
	s := source.Indexed(p, []event.Keyed[string, float64]{}, []event.Index{})
	sink.Discard(ScanByKey(s, nil, func(*func(), event.Event[float64]) (float64, bool) { return 0, false }))
	err := p.Run(t.Context())
	assert.ErrorContains(t, err, "ScanByKey")
	assert.ErrorContains(t, err, "a func() cannot be saved")
}
