package stage_test

import (
	"encoding/json"
	"expvar"
	"log/slog"
	"runtime"
	"strings"
	"sync"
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
)

// stalled starts a pipeline with a stage in each state.
func stalled(t *testing.T) *stage.Pipeline {
	p := small()
	f, live := newFeed(p, source.DropLate())
	sink.Discard(operators.Merge(counting(p, long).Named("stored"), live))
	source.Slice(p, []int{1, 2})
	for _, s := range p.Snapshot() {
		assert.Equal(t, stage.NotStarted, s.State)
	}
	start(t, p)
	f.send(4, 0)
	f.send(3, 0)
	pass(time.Minute)
	return p
}

func TestSnapshot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const m, ticks = time.Minute, event.Ticks
		assert.Equal(t, stage.Snapshot{
			{Name: "Chan", State: stage.Working, For: m, Working: m, Out: 1, Late: 1, Watermark: 4, Kind: ticks},
			{Name: `Indexed "stored"`, State: stage.HeldBack, For: m, HeldBack: m, Peer: "Merge", Out: 40, Watermark: 39, Kind: ticks},
			{Name: "Merge", State: stage.Waiting, For: m, Waiting: m, Peer: "Chan", Input: 1, In: 9, Out: 6, Queued: 32, MaxQueued: 32, Watermark: 4, Kind: ticks},
			{Name: "Discard", State: stage.Waiting, For: m, Waiting: m, Peer: "Merge", In: 6, MaxQueued: 6, Watermark: 4, Kind: ticks},
			{Name: "Slice", State: stage.Finished, For: m, Out: 2, Watermark: 2, Kind: event.Positional},
		}, stalled(t).Snapshot())
	})
	assert.Equal(t, stage.NotStarted, ints{}.Stats().State)
}

func TestSnapshotFitsExpvarAndSlog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stalled(t)
		var published []json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(expvar.Func(func() any { return p.Snapshot() }).String()), &published))
		assert.JSONEq(t, `{"name": "Merge", "state": "waiting", "for_ns": 60000000000, "peer": "Chan", "input": 1, "in": 9, "out": 6,
			"queued": 32, "max_queued": 32, "late": 0, "dropped": 0, "failures": 0, "watermark": 4,
			"working_ns": 0, "waiting_ns": 60000000000, "held_back_ns": 0}`, string(published[2]))

		var line strings.Builder
		slog.New(slog.NewTextHandler(&line, nil)).Info("stalled", "p", p.Snapshot())
		assert.Contains(t, line.String(), ` p.Chan.state=working p.Chan.for=1m0s p.Chan.watermark=4 p.Chan.out=1 p.Chan.late=1 `)
		assert.Contains(t, line.String(), ` p.Merge.state=waiting p.Merge.for=1m0s p.Merge.peer=Chan p.Merge.input=1 `)
	})
}

func TestStageNames(t *testing.T) {
	p := small()
	s := counting(p, 1).ReadBy("scale")
	operators.Map(counting(p, 1), same)
	operators.Map(s, same)
	operators.Map(counting(p, 1).Named("a\nb"), same)
	var names []string
	for _, stats := range p.Snapshot() {
		names = append(names, stats.Name)
	}
	assert.Equal(t, []string{"Indexed", "Indexed #2", "Map", `Map "scale"`, `Indexed "a\nb"`, "Map #3"}, names)
}

func TestWatchingARunFromOutside(t *testing.T) {
	p := small()
	s := counting(p, 4*long)
	got := operators.Merge(stage.Workers(s, stage.Spec{}, 2, echo), operators.Delay(s, 500))
	sink.Discard(got)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for sent := int64(0); p.Explain() != "the pipeline has finished"; runtime.Gosched() {
			assert.Contains(t, p.DOT(), "Merge")
			next := p.Snapshot()[0].Out
			assert.GreaterOrEqual(t, next, sent)
			sent = next
		}
	})
	require.NoError(t, p.Run(t.Context()))
	watcher.Wait()
	assert.EqualValues(t, 8*long, got.Stats().In)
	assert.EqualValues(t, 8*long, got.Stats().Out)
}

func TestDescribeMayAskForStats(t *testing.T) {
	p := small()
	s := counting(p, long)
	var seen stage.Stats
	sink.Discard(stage.MapEach(s, stage.Spec{Describe: func(*stage.Info, []stage.Info) error {
		seen = s.Stats()
		return nil
	}}, same))
	require.NoError(t, p.Run(t.Context()))
	assert.Equal(t, stage.NotStarted, seen.State)
}
