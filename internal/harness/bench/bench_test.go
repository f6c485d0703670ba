package main

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func BenchmarkJobs(b *testing.B) {
	d := newData(2_000_000, b.TempDir())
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
	for _, j := range allJobs() {
		measure(j.id, j.braid)
		if j.inGo != nil {
			measure(j.id+"-baseline", j.inGo)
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
	for _, j := range floors {
		if j.inGo != nil {
			_, err := compare(j, d, nil, 1)
			require.NoError(t, err, j.id)
		}
	}
}

func TestAnswersThatDisagreeAreCaught(t *testing.T) {
	nan := math.NaN()
	largest, err := difference([]float64{nan, 1, 2}, []float64{nan, 1.25, 2}, 0.5, false)
	require.NoError(t, err)
	require.Equal(t, 0.25, largest)
	for _, theirs := range [][]float64{{nan, 1}, {0, 1, 2}, {nan, nan, 2}, {nan, 1, 3}} {
		_, err := difference([]float64{nan, 1, 2}, theirs, 0.5, false)
		require.Error(t, err, theirs)
	}
}

func TestTheReportJudgesEveryMust(t *testing.T) {
	summary := func(speedUps ...float64) string {
		var text strings.Builder
		r := &report{out: &text}
		for _, x := range speedUps {
			r.add(result{job: job{id: "function/F", title: "F", must: rowMust, inMean: true}, ours: 1, theirs: x})
		}
		r.add(result{job: job{id: "floor/G", title: "G"}, ours: 1, theirs: 100})
		r.summarize()
		return text.String()
	}
	require.Contains(t, summary(1, 4), "The geometric mean is 2.00x")
	require.Contains(t, summary(1, 4), "Every must of these rows is met")
	require.Contains(t, summary(1, 2), "- the geometric mean: 1.41x")
	require.Contains(t, summary(0.25, 100), "- F: 0.25x, where it must be 0.5x")
}

func TestTheReportJudgesEveryFigureOfAGauge(t *testing.T) {
	var text strings.Builder
	r := &report{out: &text}
	r.addGauge(gauge{title: "G"}, figures{{2, "% of the bytes", 5}, {196, "MiB", noLimit}, {31, "% more memory", 25}})
	require.Equal(t, []string{"G: 31 % more memory, where the limit is 25"}, r.missed)
	require.Contains(t, text.String(), "MISSED")
}
