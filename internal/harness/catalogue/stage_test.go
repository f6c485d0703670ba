package catalogue

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/ta"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// stage feeds a live pipeline, letting it come to rest after each cut.
func (s typed[In, Out]) stage(t *testing.T, in feed, rng *rand.Rand) []event.Row {
	var out *sink.Collected[Out]
	synctest.Test(t, func(t *testing.T) {
		ch := make(chan event.Event[In], len(in))
		p := stage.NewPipeline()
		out = sink.Collect(operators.Apply(source.Chan(p, ch, source.Times()), s.Func))
		go func() {
			defer close(ch)
			for from, to := range cuts(rng, len(in)) {
				for _, e := range in[from:to] {
					ch <- event.Event[In]{Index: e.Index, Value: s.pick(e.Value)}
				}
				synctest.Wait()
			}
		}()
		require.NoError(t, p.Run(t.Context()))
	})
	require.True(t, slices.Equal(in.index(), out.Index()), "a stage keeps the indexes")
	return s.rows(out.Values())
}

func TestFeatureNamesBecomeTheHeader(t *testing.T) {
	features := window.Table(window.Named("rsi", ta.RSI(2)), window.Named("macd", ta.MACD(1, 3, 1)))
	var file strings.Builder
	p := stage.NewPipeline()
	sink.CSVTo(operators.Apply(source.Slice(p, []float64{1, 2, 3}), features), &file, sink.NoIndex())
	require.NoError(t, p.Run(t.Context()))
	lines := strings.Split(file.String(), "\n")
	require.Equal(t, "rsi,macd_line,macd_signal,macd_histogram", lines[0])
	require.Equal(t, "100,1,1,0", lines[3])
}
