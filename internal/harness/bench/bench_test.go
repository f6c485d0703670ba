package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func BenchmarkJobs(b *testing.B) {
	d := newData(4_000_000, b.TempDir())
	require.NoError(b, d.saveCSV())
	measure := func(id string, prepare func(*data) runner) {
		b.Run(id, func(b *testing.B) {
			s := &goSide{runner: prepare(d)}
			best := math.Inf(1)
			for b.Loop() {
				took, err := s.run()
				require.NoError(b, err)
				best = min(best, float64(took))
			}
			b.ReportMetric(best/float64(d.events), "ns/event")
		})
	}
	for _, j := range jobs {
		if measure(j.id, j.braid); j.inGo != nil {
			measure(j.id+"-unbatched", j.inGo)
		}
	}
}

func BenchmarkGauges(b *testing.B) {
	for _, g := range gauges {
		b.Run(g.id, func(b *testing.B) {
			for b.Loop() {
				figures, err := g.measure()
				require.NoError(b, err)
				b.Log(figures)
			}
		})
	}
}

func TestTheBaselinesDoTheSameWork(t *testing.T) {
	d := newData(100_000, t.TempDir())
	for _, j := range jobs {
		if j.inGo != nil {
			_, err := compare(j, d, nil, 1)
			require.NoError(t, err, j.id)
		}
	}
}

func TestAnswersThatDisagreeAreCaught(t *testing.T) {
	nan := math.NaN()
	largest, err := difference([]float64{nan, 1, 2}, []float64{nan, 1.25, 2}, 0.5)
	require.NoError(t, err)
	require.Equal(t, 0.25, largest)
	for _, theirs := range [][]float64{{nan, 1}, {0, 1, 2}, {nan, nan, 2}, {nan, 1, 3}} {
		_, err := difference([]float64{nan, 1, 2}, theirs, 0.5)
		require.Error(t, err, theirs)
	}
}
