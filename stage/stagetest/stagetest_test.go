package stagetest_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/stage/stagetest"
	"github.com/braid/braid/window"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	stream = stage.Stream[float64]
	batch  = event.Batch[float64]
	output = stage.Output[float64]
)

func someInput(seed uint64) (in stagetest.Input[float64]) {
	rng, at := rand.New(rand.NewPCG(seed, 0)), event.Index(0)
	for range 60 {
		at += event.Index(rng.IntN(4))
		in.Index, in.Values = append(in.Index, at), append(in.Values, rng.Float64())
	}
	return in
}

func process(s stream, state stage.Memory, step func(batch, *output), end func(*output)) stream {
	return stage.Process(s, stage.Spec{Name: "Mine", State: state}, func(_ context.Context, in batch, out *output) error {
		step(in, out)
		return nil
	}, func(out *output) error {
		if end != nil {
			end(out)
		}
		return nil
	})
}

// sums is a running sum, whose state is as declare says.
func sums(declare func(*float64) stage.Memory) func(stream) stream {
	return func(s stream) stream {
		var sum float64
		return process(s, declare(&sum), func(in batch, out *output) {
			for i, v := range in.Values {
				sum += v
				out.Emit(in.Index[i], sum)
			}
		}, nil)
	}
}

func TestSoundStagesPass(t *testing.T) {
	in := someInput(1)
	got, err := stagetest.Check(t.Context(), in, sums(stage.Remember[float64]))
	require.NoError(t, err)
	require.Len(t, got, len(in.Values))
	assert.Equal(t, event.Event[float64]{Index: in.Index[1], Value: in.Values[0] + in.Values[1]}, got[1])

	for name, wire := range map[string]func(stream) stream{
		"NaN":   func(s stream) stream { return operators.Apply(s, window.RollingMean(5)) },
		"early": func(s stream) stream { return operators.Take(s, 7) },
		"delay": func(s stream) stream { return operators.Delay(s, 5) },
		"bars": func(s stream) stream {
			return operators.Resample(s, operators.Every(2), window.ExpandingSum(), operators.FillCarry())
		},
		"start stamped": func(s stream) stream {
			return operators.Resample(s, operators.Every(10), window.ExpandingSum(), operators.StampStart())
		},
		"count bars": func(s stream) stream { return operators.Resample(s, operators.ByCount(7), window.ExpandingSum()) },
	} {
		got, err := stagetest.Check(t.Context(), in, wire)
		assert.NoError(t, err, name)
		assert.NotEmpty(t, got, name)
	}

	pairs, err := stagetest.Check2(t.Context(), in, someInput(2), func(a, b stream) stage.Stream[event.Pair[float64, float64]] {
		return operators.CombineLatest2(a, b)
	})
	require.NoError(t, err)
	assert.NotEmpty(t, pairs)
}

func TestEachKindOfInput(t *testing.T) {
	rows := []event.Row{{1}, {math.NaN()}, {3}}
	for kind, in := range map[event.Kind]stagetest.Input[event.Row]{
		event.Positional: {Values: rows},
		event.Ticks:      {Values: rows, Index: []event.Index{-1 << 62, 0, 1 << 62}, Columns: []string{"x"}},
		event.Times:      {Times: true},
	} {
		got, err := stagetest.Check(t.Context(), in, func(s stage.Stream[event.Row]) stage.Stream[event.Row] {
			return stage.MapEach(s, stage.Spec{State: stage.Stateless(), Describe: func(_ *stage.Info, ins []stage.Info) error {
				assert.Equal(t, kind, ins[0].Kind)
				assert.ElementsMatch(t, in.Columns, ins[0].Columns)
				return nil
			}}, func(r event.Row) event.Row { return r })
		})
		require.NoError(t, err)
		assert.Len(t, got, len(in.Values))
	}
}

func TestFaultyStagesAreCaught(t *testing.T) {
	for name, tc := range map[string]struct {
		wire func(stream) stream
		want string
	}{
		// On a busy machine an edge joins single events too, so any of the runs may find this one.
		"rounds by the batch": {want: ", but in one batch it is ", wire: func(s stream) stream {
			var before float64
			return process(s, stage.Remember(&before), func(in batch, out *output) {
				within := 0.0
				for i, v := range in.Values {
					within += v
					out.Emit(in.Index[i], before+within)
				}
				before += within
			}, nil)
		}},
		"takes a watermark for an event": {want: "each after a watermark at its index: result", wire: func(s stream) stream {
			var empty float64
			return process(s, stage.Remember(&empty), func(in batch, out *output) {
				if in.Len() == 0 && in.Watermark > 0 {
					empty++
				}
				for _, at := range in.Index {
					out.Emit(at, empty)
				}
			}, nil)
		}},
		"emits behind its watermark": {want: "one event at a time: ", wire: func(s stream) stream {
			var held []event.Index
			return process(s, stage.Remember(&held), func(in batch, out *output) {
				for _, at := range in.Index {
					held = append(held, at)
					if len(held) == 60 {
						out.Emit(held[0], 1)
					}
				}
			}, nil)
		}},
		"looks ahead": {want: "a result is stamped before it can be known", wire: func(s stream) stream {
			var last event.Event[float64]
			return process(s, stage.Remember(&last), func(in batch, out *output) {
				out.SetWatermark(math.MinInt64)
				if in.Len() > 0 {
					last.Value = in.Values[in.Len()-1]
				}
			}, func(out *output) { out.Emit(-1, last.Value) })
		}},
		"drops its partial result on a drain": {want: "and then a drain: result 0 is missing, but at a clean end it is", wire: func(from stream) stream {
			s := stage.New(stage.Spec{State: stage.Stateless()})
			in, out := stage.In(s, from), stage.Out[float64](s)
			s.Do(func(context.Context) error { in.Take(); return nil }, func(context.Context) error {
				if !s.Draining() {
					out.Emit(s.Watermark(), 1)
				}
				return nil
			})
			return out.Stream()
		}},
		"hides its state":  {want: "suspended and resumed: result", wire: sums(func(*float64) stage.Memory { return stage.Stateless() })},
		"declares nothing": {want: "which the option NoCheckpoints leaves out", wire: sums(func(*float64) stage.Memory { return stage.Memory{} })},
		"panics": {want: "in one batch: ", wire: func(s stream) stream {
			return process(s, stage.Stateless(), func(in batch, _ *output) { _ = in.Values[100] }, nil)
		}},
	} {
		_, err := stagetest.Check(t.Context(), someInput(1), tc.wire)
		assert.ErrorContains(t, err, tc.want, name)
	}
}

func TestNoCheckpoints(t *testing.T) {
	_, err := stagetest.Check(t.Context(), someInput(1), sums(func(*float64) stage.Memory { return stage.Memory{} }), stagetest.NoCheckpoints())
	assert.NoError(t, err)
}

func TestAJoinThatDependsOnWhichInputLeadsIsCaught(t *testing.T) {
	_, err := stagetest.Check2(t.Context(), someInput(1), someInput(2), func(left, right stream) stream {
		var latest float64
		s := stage.New(stage.Spec{State: stage.Remember(&latest)})
		a, b, out := stage.In(s, left), stage.In(s, right), stage.Out[float64](s)
		s.Do(func(context.Context) error {
			for _, latest = range b.Take().Values { // the fault: it takes no heed of their indexes
			}
			for _, at := range a.Take().Index {
				out.Emit(at, latest)
			}
			return nil
		}, nil)
		return out.Stream()
	})
	assert.ErrorContains(t, err, "but in one batch it is")
}

func TestValuesAreComparedDeeply(t *testing.T) {
	type node struct {
		next   *node
		counts map[string]float64
		boxed  any
		when   time.Time
		c      complex128
		f      func()
	}
	for name, change := range map[string]func(*node){
		"":         func(*node) {},
		"sign":     func(n *node) { n.counts["zero"] = math.Copysign(0, -1) },
		"key":      func(n *node) { n.counts["other"] = 0 },
		"type":     func(n *node) { n.boxed = []int8{1} },
		"length":   func(n *node) { n.boxed = []int{1, 1} },
		"pointer":  func(n *node) { n.next = nil },
		"time":     func(n *node) { n.when = time.Unix(1, 0) },
		"complex":  func(n *node) { n.c = 1i },
		"function": func(n *node) { n.f = nil },
	} {
		runs := 0
		_, err := stagetest.Check(t.Context(), stagetest.Input[int]{Values: []int{1}}, func(s stage.Stream[int]) stage.Stream[*node] {
			runs++
			n := &node{counts: map[string]float64{"zero": 0, "nan": math.NaN()}, boxed: []int{1}, f: func() {}}
			n.next = n
			if runs > 1 {
				change(n)
			}
			return operators.Map(s, func(int) *node { return n })
		}, stagetest.NoCheckpoints())
		assert.Equal(t, name != "", err != nil, name)
	}
}

func TestBadInputsAndHangs(t *testing.T) {
	type input = stagetest.Input[float64]
	wire := sums(stage.Remember[float64])
	for want, in := range map[string]input{
		"needs an Index":         {Values: []float64{1}, Times: true},
		"2 values but 1 indexes": {Values: []float64{1, 2}, Index: []event.Index{1}},
		"not in order":           {Values: []float64{1, 2}, Index: []event.Index{2, 1}},
	} {
		_, err := stagetest.Check(t.Context(), in, wire)
		assert.ErrorContains(t, err, want)
		_, err = stagetest.Check2(t.Context(), input{}, in, func(a, _ stream) stream { return a })
		assert.ErrorContains(t, err, "the second input")
	}

	ctx, cancel := context.WithCancel(t.Context())
	_, err := stagetest.Check(ctx, someInput(1), func(s stream) stream {
		return operators.MapContext(s, func(ctx context.Context, _ float64) (float64, error) {
			cancel()
			<-ctx.Done()
			return 0, ctx.Err()
		})
	})
	assert.ErrorIs(t, err, context.Canceled)
}
