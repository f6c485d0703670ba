package catalogue

import (
	"math/rand/v2"
	"runtime/debug"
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

func TestMain(m *testing.M) {
	debug.SetGCPercent(1000) // the laws keep little and drop much, and would spend a third of their time collecting
	goleak.VerifyTestMain(m)
}

// stage runs s in a live pipeline. A pipeline is compiled anew for each type of
// event, so only the commonest types and rows travel through one themselves. A
// function of any other gets its runs from a stage whose events are positions on its
// tape.
func (s subject) stage(t *testing.T, in feed, rng *rand.Rand) []event.Row {
	tr := s.on(t, in)
	switch tape := tr.player.(type) {
	case *typedTape[float64, float64]:
		tape.out = live(t, *tape.f, tr.index, tape.in, rng)
	case *typedTape[float64, event.Row]:
		tape.out = live(t, *tape.f, tr.index, tape.in, rng)
	case *typedTape[event.Bar, float64]:
		tape.out = live(t, *tape.f, tr.index, tape.in, rng)
	default:
		positions := make([]float64, len(in))
		for i := range positions {
			positions[i] = float64(i)
		}
		require.True(t, slices.Equal(positions, live(t, tr.byPosition(), tr.index, positions, rng)))
	}
	return tr.rows()
}

// byPosition returns the function that takes positions on the tape, runs the subject
// there, and gives them back.
func (tr trial) byPosition() window.Func[float64, float64] {
	d := window.Definition[float64, float64]{
		Name: tr.subject.String(),
		New:  func() window.Stepper[float64, float64] { return &positionState{tr.player, tr.state()} },
	}
	if tr.subject.Check(event.Positional) != nil {
		d.Index = event.Ticks
	}
	return window.Define(d)
}

type positionState struct {
	tape  player
	state any
}

func (s *positionState) Step(at event.Index, position float64) float64 {
	s.tape.step(s.state, []event.Index{at}, int(position), int(position)+1)
	return position
}

func (s *positionState) Run(at []event.Index, positions, out []float64) {
	if len(positions) > 0 {
		from := int(positions[0])
		s.tape.run(s.state, at, from, from+len(positions))
	}
	copy(out, positions)
}

// live feeds a pipeline, letting it come to rest after each cut.
func live[In, Out any](t *testing.T, f window.Func[In, Out], index []event.Index, in []In, rng *rand.Rand) []Out {
	var out *sink.Collected[Out]
	synctest.Test(t, func(t *testing.T) {
		ch := make(chan event.Event[In], len(in))
		p := stage.NewPipeline()
		out = sink.Collect(operators.Apply(source.Chan(p, ch, source.Times()), f))
		go func() {
			defer close(ch)
			for from, to := range cuts(rng, len(in)) {
				for i := from; i < to; i++ {
					ch <- event.Event[In]{Index: index[i], Value: in[i]}
				}
				synctest.Wait()
			}
		}()
		require.NoError(t, p.Run(t.Context()))
	})
	require.True(t, slices.Equal(index, out.Index()), "a stage keeps the indexes")
	return out.Values()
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
