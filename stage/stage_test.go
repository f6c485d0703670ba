package stage_test

import (
	"cmp"
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestOutputOutOfOrderFailsTheRun(t *testing.T) {
	for want, at := range map[string]func(event.Index) event.Index{
		"Mine: it emitted index -1 after it had reached 0": func(i event.Index) event.Index { return -i },
		"Mine: it emitted index 0 after it had reached 7: indexes must not decrease, and a stage that holds events back " +
			"must hold its watermark back too, with Output.SetWatermark": func(event.Index) event.Index { return 0 },
	} {
		p := small()
		sink.Discard(stage.Process(counting(p, long), stage.Spec{Name: "Mine"}, func(_ context.Context, in event.Batch[int], out *stage.Output[int]) error {
			for e := range in.All() {
				out.Emit(at(e.Index), e.Value)
			}
			return nil
		}, nil))
		assert.EqualError(t, p.Run(t.Context()), want)
	}
}

func TestStepThatTakesNothingFailsInsteadOfSpinning(t *testing.T) {
	p := small()
	s := stage.New(stage.Spec{Name: "Mine"})
	stage.In(s, counting(p, long))
	s.Do(idle, nil)
	assert.ErrorContains(t, p.Run(t.Context()), "Mine: its step took nothing")
}

func TestOneStepThatEmitsMuchIsHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small()
		s := stage.Process(source.Slice(p, []int{long}), stage.Spec{}, func(_ context.Context, in event.Batch[int], out *stage.Output[int]) error {
			for _, n := range in.Values {
				for i := range n {
					out.Emit(-1, i)
				}
			}
			return nil
		}, nil)
		got := recordSlowly(s, time.Second)
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, upTo[event.Index](long), got.index(), "rows are numbered")
		assert.LessOrEqual(t, deepest(p), 32)
	})
}

func TestTakeContinuesTheMergedOrder(t *testing.T) {
	type place struct {
		at    event.Index
		input int
	}
	order := func(a, b place) int { return cmp.Or(cmp.Compare(a.at, b.at), a.input-b.input) }
	r := rand.New(rand.NewPCG(3, 4))
	p, s := small(), stage.New(stage.Spec{})
	var inputs []*stage.Input[int]
	var want, got []place
	for i := range 11 {
		index := make([]event.Index, r.IntN(long/5))
		for j := range index {
			index[j] = event.Index(r.IntN(200))
			want = append(want, place{index[j], i})
		}
		slices.Sort(index)
		inputs = append(inputs, stage.In(s, source.Indexed(p, upTo[int](len(index)), index)))
	}
	s.Do(func(context.Context) error {
		from := len(got)
		for i := range s.Ready() {
			for _, at := range inputs[i].Take().Index {
				got = append(got, place{at, i})
			}
		}
		slices.SortFunc(got[from:], order)
		return nil
	}, nil)
	require.NoError(t, p.Run(t.Context()))
	slices.SortFunc(want, order)
	assert.Equal(t, want, got)
}

func TestInputsInTurnQueueMeanwhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := small(stage.QueueLimit(1000))
		first, a := newFeed(p)
		b := counting(p, long)
		s := stage.New(stage.Spec{Order: stage.InTurn})
		inputs := []*stage.Input[int]{stage.In(s, a), stage.In(s, b)}
		var got []int
		s.Do(func(context.Context) error {
			for _, in := range inputs {
				got = append(got, in.Take().Values...)
			}
			return nil
		}, nil)
		wait := start(t, p)
		first.send(99, -1)
		assert.EqualValues(t, 1000, b.Stats().Out)
		close(first)
		require.NoError(t, wait())
		assert.Equal(t, append([]int{-1}, upTo[int](long)...), got)
	})
}

func TestCloseIsCalledOnceWithTheResult(t *testing.T) {
	for name, c := range map[string]struct{ wiring, running error }{"clean": {}, "never started": {wiring: errBoom}, "failed": {running: errBoom}} {
		p := small()
		var closed []error
		stage.Sink(counting(p, long), stage.Spec{Err: c.wiring, Close: func(err error) { closed = append(closed, err) }},
			func(context.Context, *stage.Reader[int]) error { return c.running })
		err := p.Run(t.Context())
		assert.Error(t, p.Run(t.Context()))
		require.Len(t, closed, 1, name)
		assert.ErrorIs(t, err, cmp.Or(c.wiring, c.running), name)
		assert.ErrorIs(t, closed[0], cmp.Or(c.wiring, c.running), name)
	}
}

func TestAwaitRunWaitsForTheOtherStages(t *testing.T) {
	for _, failure := range []error{nil, errBoom} {
		synctest.Test(t, func(t *testing.T) {
			p := small()
			var committed atomic.Int64
			for range 2 {
				stage.Sink(counting(p, 0), stage.Spec{}, func(_ context.Context, in *stage.Reader[int]) error {
					_, err := in.Next()
					assert.Equal(t, io.EOF, err)
					if err = in.AwaitRun(); err == nil {
						committed.Add(1)
					}
					assert.Equal(t, time.Hour, time.Since(epoch))
					return err
				})
			}
			sink.Func(counting(p, 1), func(tick) error {
				time.Sleep(time.Hour)
				return failure
			})
			require.ErrorIs(t, runBriefly(t, p), failure)
			assert.Equal(t, failure == nil, committed.Load() > 0)
		})
	}
}

func TestSkippingMoreThanIsInHandSaysSo(t *testing.T) {
	p := small()
	s := stage.New(stage.Spec{Name: "Mine"})
	in := stage.In(s, counting(p, long))
	s.Do(func(context.Context) error { in.Skip(3); return nil }, nil)
	assert.ErrorContains(t, p.Run(t.Context()), "Skip(3) on input 0, which has 0 events in hand")
}
