package window_test

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

func savedAfter[Out any](t *testing.T, f window.Func[float64, Out], samples ...float64) []byte {
	t.Helper()
	state, err := f.New()
	require.NoError(t, err)
	for i, x := range samples {
		state.Step(event.Index(i), x)
	}
	data, err := f.Save(state)
	require.NoError(t, err)
	return data
}

// The windows in the table of laws are too short for a tree of several levels.
func TestLongOrderStatisticsLoadWithTheSameBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	in, at := make([]float64, 16_000), make([]event.Index, 16_000)
	for i := 1; i < len(in); i++ {
		in[i], at[i] = in[i-1]+rng.NormFloat64(), event.Index(i)
	}
	for _, f := range []window.Func[float64, float64]{
		window.RollingMad(9000, window.Partial()), window.RollingMad(event.Index(600)), window.RollingMedian(9000, window.ZeroPad()),
	} {
		want, got := make([]float64, len(in)), make([]float64, len(in))
		require.NoError(t, f.Into(want, at, in))
		state, err := f.New()
		require.NoError(t, err)
		for from := 0; from < len(in); from += 2000 {
			state.Run(at[from:from+2000], in[from:from+2000], got[from:from+2000])
			data, err := f.Save(state)
			require.NoError(t, err)
			state, err = f.Load(data)
			require.NoError(t, err)
		}
		assert.True(t, slices.Equal(want, got), f.String())
	}
}

func TestLoadRefusesWhatIsNotItsOwn(t *testing.T) {
	mean := window.RollingMean(3)
	data := savedAfter(t, mean, 1, 2, 3, 4)
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		for _, bad := range [][]byte{flipped, data[:i]} {
			_, err := mean.Load(bad)
			require.Error(t, err, "byte %d", i)
			require.Regexp(t, `^RollingMean\(3\): loading a state: .*(not from Func.Save|damaged or cut off)`, err.Error())
		}
	}

	newer := slices.Clone(data[:len(data)-crc32.Size])
	newer[len("braid window state\n")]++
	_, err := mean.Load(binary.LittleEndian.AppendUint32(newer, crc32.ChecksumIEEE(newer)))
	assert.ErrorContains(t, err, "format version 2")

	_, err = window.RollingMean(4).Load(data)
	assert.ErrorContains(t, err, "saved by RollingMean(3), not by RollingMean(4)")
	_, err = window.RollingMean(0).Load(data)
	assert.ErrorContains(t, err, "below 1")
	_, err = mean.Save(nil)
	assert.ErrorContains(t, err, "not one of this function's")
}

func TestTablesThatPrintAlikeAreToldApart(t *testing.T) {
	table := func(n int) window.Func[float64, event.Row] {
		inner := window.Of(window.Table(window.Named("mean", window.RollingMean(n))), math.Abs)
		return window.Chain(window.Diff(1), window.Table(window.Named("size", inner)))
	}
	require.Equal(t, table(2).String(), table(3).String())
	assert.Equal(t, "Chain(Diff(1), Table(size: Table(mean: RollingMean(2))))", table(2).Signature())
	_, err := table(3).Load(savedAfter(t, table(2), 1))
	assert.ErrorContains(t, err, "RollingMean(2)")
}

// tagged is a user's state with a setting, and unexported fields.
type tagged struct {
	weigh func(float64) float64 `checkpoint:"-"`
	seen  map[float64]int
	last  float64
}

func (s *tagged) Step(_ event.Index, x float64) float64 {
	s.seen[x]++
	last := s.last
	s.last = x
	return math.Copysign(s.weigh(float64(s.seen[x])), last)
}

type untagged struct{ weigh func(float64) float64 }

func (s *untagged) Step(_ event.Index, x float64) float64 { return s.weigh(x) }

func TestAStepperOfYourOwnIsSavedOrRefused(t *testing.T) {
	own := window.Define(window.Definition[float64, float64]{
		Name: "Own()",
		New:  func() window.Stepper[float64, float64] { return &tagged{weigh: math.Sqrt, seen: map[float64]int{}} },
	})
	state, err := own.Load(savedAfter(t, own, 7, 7, 7, math.Copysign(0, -1)))
	require.NoError(t, err)
	assert.Equal(t, -2.0, state.Step(4, 7))
	_, err = json.Marshal(state)
	assert.ErrorContains(t, err, "Func.Save")

	refused := window.Chain(window.Lag(1), window.Define(window.Definition[float64, float64]{
		Name: "Refused()",
		New:  func() window.Stepper[float64, float64] { return &untagged{math.Sqrt} },
	}))
	state, err = refused.New()
	require.NoError(t, err)
	_, err = refused.Save(state)
	assert.ErrorContains(t, err, "Refused()")
	assert.ErrorContains(t, err, "field weigh")
}
