package stage_test

import (
	"context"
	"math"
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

func idle(context.Context) error { return nil }

func TestWiringFaults(t *testing.T) {
	one, at := []int{1}, []event.Index{1}
	for want, wire := range map[string]func(*stage.Pipeline){
		"Merge: the index of input 0 is positional but that of input 1 is ticks: give both an index": func(p *stage.Pipeline) {
			operators.Merge(source.Slice(p, one), counting(p, 1))
		},
		"Merge: the index of input 0 is ticks but that of input 1 is times: if the ticks": func(p *stage.Pipeline) {
			operators.Merge(counting(p, 1), source.Indexed(p, one, at, source.Times()))
		},
		"Merge: input 1 is not a stream of any pipeline": func(p *stage.Pipeline) { operators.Merge(counting(p, 1), ints{}) },
		"Delay(1s): the duration 1s needs a stream of times, but this one is positional": func(p *stage.Pipeline) {
			operators.Delay(source.Slice(p, one), time.Second)
		},
		"Source: its function is nil": func(p *stage.Pipeline) { stage.Source[int](p, stage.SourceConfig{}, nil) },
		"Sink: its function is nil":   func(p *stage.Pipeline) { stage.Sink(counting(p, 1), stage.Spec{}, nil) },
		"Stage: its function is nil":  func(p *stage.Pipeline) { stage.Map[int, int](counting(p, 1), stage.Spec{}, nil) },
		"Mine: its function is nil": func(p *stage.Pipeline) {
			stage.Process[int, int](counting(p, 1), stage.Spec{Name: "Mine"}, nil, nil)
		},
		"Mine: 0 workers": func(p *stage.Pipeline) { stage.Workers(counting(p, 1), stage.Spec{Name: "Mine"}, 0, echo) },
		"Mine: it has an input, but Stage.Do was never called": func(p *stage.Pipeline) {
			s := stage.New(stage.Spec{Name: "Mine"})
			stage.In(s, counting(p, 1))
			sink.Collect(stage.Out[int](s).Stream())
		},
		"Mine: its output was read before Stage.Do was called": func(p *stage.Pipeline) {
			s := stage.New(stage.Spec{Name: "Mine"})
			stage.In(s, counting(p, 0))
			sink.Collect(stage.Out[int](s).Stream())
			s.Do(idle, nil)
		},
		"Mine: it was given an input after Stage.Do": func(p *stage.Pipeline) {
			s := stage.New(stage.Spec{Name: "Mine"})
			stage.In(s, counting(p, 0))
			s.Do(idle, nil)
			stage.In(s, counting(p, 0))
		},
		"Mine: Stage.Do was called twice": func(p *stage.Pipeline) {
			s := stage.New(stage.Spec{Name: "Mine"})
			stage.In(s, counting(p, 0))
			s.Do(idle, nil)
			s.Do(idle, nil)
		},
	} {
		bubble(t, want, func(t *testing.T) {
			p := small()
			wire(p)
			assert.ErrorContains(t, runBriefly(t, p), want)
		})
	}
}

func TestAllFaultsAreReportedBeforeAnythingStarts(t *testing.T) {
	p := stage.NewPipeline(stage.BatchSize(0), stage.Capacity(-1), stage.QueueLimit(0), stage.Heartbeat(0), stage.DrainOnCancel(-time.Second))
	s := source.Push(p, func(context.Context, func(event.Index, float64) error) error {
		t.Error("the source was started")
		return nil
	})
	events := sink.Chan(operators.Apply(s, window.RollingMean(0)))
	sink.Func(s, nil)
	sink.Func(s, nil)
	err := p.Run(t.Context())
	for _, want := range []string{"stage.BatchSize(0): must be positive", "Capacity(-1)", "QueueLimit(0)", "Heartbeat(0s)",
		"DrainOnCancel(-1s)", "RollingMean(0)", "Func: its function is nil", "Func #2: its function is nil"} {
		assert.ErrorContains(t, err, want)
	}
	_, open := <-events
	assert.False(t, open)
}

func TestStreamsOfTwoPipelinesFailBoth(t *testing.T) {
	p, q := small(), small()
	sink.Discard(operators.Merge(counting(p, long), counting(q, long)))
	assert.ErrorContains(t, p.Run(t.Context()), "Merge: input 1 belongs to another pipeline")
	assert.ErrorContains(t, q.Run(t.Context()), "Merge: input 1 belongs to another pipeline")
}

func TestSecondRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p stage.Pipeline
		f, s := newFeed(&p)
		got := record(s)
		wait := start(t, &p)
		assert.ErrorContains(t, p.Run(t.Context()), "already run")
		f.send(1, 7)
		close(f)
		require.NoError(t, wait(), "the first run goes on")
		assert.ErrorContains(t, p.Run(t.Context()), "already run")
		assert.Equal(t, []int{7}, got.values())
	})
}

func TestWiringDuringTheRunFailsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		_, s := newFeed(p)
		wait := start(t, p)
		_, open := <-sink.Chan(s)
		assert.False(t, open)
		assert.EqualError(t, wait(), "Chan: it was wired after Run had started")
	})
}

// learner is a source that finds out its kind and columns after a second.
func learner(p *stage.Pipeline, kind event.Kind) stage.Stream[event.Row] {
	return stage.Source(p, stage.SourceConfig{Name: "Learner"}, func(_ context.Context, e *stage.Emitter[event.Row]) error {
		time.Sleep(time.Second)
		if err := e.Describe(kind, []string{"bid"}); err != nil {
			return err
		}
		return e.Emit(5, event.Row{1})
	})
}

func TestKindLearntFromData(t *testing.T) {
	bubble(t, "reaches the sink", func(t *testing.T) {
		p := small()
		got := sink.Collect(operators.Delay(learner(p, event.Times), time.Nanosecond))
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, event.Times, got.Kind())
		assert.Equal(t, []string{"bid"}, got.Columns())
		assert.Equal(t, []event.Index{6}, got.Index())
	})
	bubble(t, "is checked before the first output", func(t *testing.T) {
		p := small()
		ticks := source.Indexed(p, []event.Row{{1}}, []event.Index{math.MinInt64})
		got := record(operators.Merge(ticks, operators.Take(learner(p, event.Times), 9)))
		assert.ErrorContains(t, p.Run(t.Context()), "Merge: the index of input 0 is ticks but that of input 1 is times")
		assert.Empty(t, got.values())
	})
}
