package catalogue

import (
	"context"
	"fmt"
	"math"
	"os"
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
	"github.com/braid/braid/window/backtest"
	"github.com/braid/braid/window/filter"
	"github.com/braid/braid/window/risk"
)

// releasedPath holds states that 23f4fe7 saved, of the functions whose rules have
// changed since. Never write them again.
const releasedPath = "testdata/23f4fe7/"

// goOn loads such a state, and returns its outputs for the samples.
func goOn[In, Out any](t *testing.T, name string, f window.Func[In, Out], in ...In) []Out {
	t.Helper()
	data, err := os.ReadFile(releasedPath + name + ".state")
	require.NoError(t, err)
	state, err := f.Load(data)
	require.NoError(t, err)
	out := make([]Out, len(in))
	state.Run(nil, in, out)
	return out
}

// unbroken returns the outputs of a fresh state, but for the first few.
func unbroken[In, Out any](t *testing.T, f window.Func[In, Out], skip int, in ...In) []Out {
	t.Helper()
	out, err := f.Slice(in)
	require.NoError(t, err)
	return out[skip:]
}

type onBar = event.Pair[float64, event.Bar]

// Each state had one sample at the price 100: a decision to buy 1, or none.
func TestReleasedBacktestsKnowWhetherTheyHadADecision(t *testing.T) {
	nan, fallen := math.NaN(), event.Bar{Open: 100, High: 100, Low: 50, Close: 50}
	lost := []backtest.Account{{Equity: -50, Pnl: -50, Position: 1}}
	assert.Equal(t, lost, goOn(t, "target-held", backtest.Target(0), pair{A: nan, B: 50}))
	assert.Equal(t, lost, goOn(t, "book-held", backtest.TargetOnBook(0), event.Pair[float64, event.Quote]{A: nan, B: event.Quote{Bid: 50, Ask: 50}}))
	assert.Equal(t, "[{-50 -50 1 50}]", fmt.Sprint(goOn(t, "bars-waiting", backtest.TargetOnBars(0), onBar{A: nan, B: fallen})))
	assert.Equal(t, "[{-49 -49 1 49}]", fmt.Sprint(goOn(t, "quotes-waiting", backtest.QuotesOnBars(),
		event.Pair[event.Quote, event.Bar]{A: event.Quote{Bid: nan}, B: fallen})))
	assert.Equal(t, "[{NaN NaN NaN NaN}]", fmt.Sprint(goOn(t, "target-undecided", backtest.Target(0), pair{A: nan, B: 50})))

	summary := goOn(t, "portfolio", backtest.Portfolio(), []backtest.Account{{Position: 1}, {Position: 5}})[0]
	assert.Equal(t, 1+2+3.0, summary.Turnover)
}

// In the checkpoint, a has decided to buy 1 at the next open, and b has not decided.
func TestAReleasedCheckpointOfBacktestsGoesOn(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(releasedPath+"checkpoint")))
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		s := source.Push(p, func(_ context.Context, emit func(event.Index, event.Keyed[string, onBar]) error) error {
			for _, key := range []string{"a", "b"} {
				v := onBar{A: math.NaN(), B: event.Bar{Open: 100, Close: 50}}
				if err := emit(2, event.Keyed[string, onBar]{Key: key, Value: v}); err != nil {
					return err
				}
			}
			return nil
		})
		var got []string
		sink.Func(operators.ApplyByKey(s, backtest.TargetOnBars(0)), func(e event.Event[event.Keyed[string, backtest.Account]]) error {
			got = append(got, fmt.Sprint(e.Value))
			return nil
		})
		require.NoError(t, p.Run(t.Context()))
		assert.Equal(t, []string{"{a {-50 -50 1 50}}", "{b {NaN NaN NaN NaN}}"}, got)
	})
}

// They began from rest, and must not start again at the next sample.
func TestReleasedFiltersKeepTheirPast(t *testing.T) {
	f, fromRest := filter.SuperSmoother(10), filter.SuperSmoother(10, window.ZeroPad())
	assert.InDeltaSlice(t, unbroken(t, fromRest, 3, 0, 0, 0, 80, 80), goOn(t, "smoother-zeros", f, 80, 80), 1e-9)
	assert.InDeltaSlice(t, unbroken(t, fromRest, 2, 80, 80, 80, 80), goOn(t, "smoother-climbing", f, 80, 80), 1e-9)
}

func TestReleasedWindowsGoOnByTheNewRules(t *testing.T) {
	calmar := risk.Calmar(3, 1)
	assert.InDeltaSlice(t, []float64{-0.1 / 0.5}, goOn(t, "calmar", calmar, 0.1), 1e-9, "the window is -0.5, 0.1, 0.1")
	assert.Equal(t, []float64{7, 7, 7}, goOn(t, "impulse", filter.ImpulseClip(5, 3), 900, 7, 7))

	hurst := window.RollingHurst(16)
	assert.InDeltaSlice(t, unbroken(t, hurst, 16, 1, 0, 0, 0, 0, 2, 0, 1, 3, 0, 0, 0, 0, 1, 0, 2, 5), goOn(t, "hurst", hurst, 5), 1e-9)
	assert.False(t, anyNaN(goOn(t, "hurst", hurst, 5)), "its first block is constant")
}

// Each state had the one sample {1, 2}.
func TestReleasedCountsOfValuesTakeRecordsWithNaN(t *testing.T) {
	in := []pair{{A: 1, B: math.NaN()}, {A: 1, B: 2}}
	assert.Equal(t, []float64{2, 2}, goOn(t, "distinct", window.CountDistinct[pair](), in...))
	assert.Equal(t, "[{{1 2} 2} {{1 NaN} 1}]", fmt.Sprint(goOn(t, "frequent", window.MostFrequent[pair](2), in...)[1]))
}
