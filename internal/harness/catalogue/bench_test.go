package catalogue

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkInto runs each function over a slice.
func BenchmarkInto(b *testing.B) { benchmarkAll(b, func(j jobs) func() { return j.into }) }

// BenchmarkStep feeds each function one sample at a time.
func BenchmarkStep(b *testing.B) { benchmarkAll(b, func(j jobs) func() { return j.step }) }

// BenchmarkReduce reduces bars of perBar samples with each function.
func BenchmarkReduce(b *testing.B) { benchmarkAll(b, func(j jobs) func() { return j.reduce }) }

const perBar = 100

func benchmarkAll(b *testing.B, choose func(jobs) func()) {
	in := walk(seeded(13), 1000*perBar)
	for _, e := range entries() {
		b.Run(e.name, func(b *testing.B) {
			job := choose(e.subjects[0].jobs(b, in))
			b.ReportAllocs()
			for b.Loop() {
				job()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(len(in)), "ns/event")
		})
	}
}

type jobs struct{ into, step, reduce func() }

// jobs returns each way to run s over the feed.
func (s subject) jobs(b *testing.B, in feed) jobs {
	tr := s.on(b, in)
	needed := s.needed(tr.index)
	return jobs{
		into:   func() { require.NoError(b, tr.into(needed)) },
		step:   func() { tr.step(tr.state(), tr.index, 0, len(in)) },
		reduce: func() { tr.reduceBars(tr.reducer(), tr.index, perBar) },
	}
}
