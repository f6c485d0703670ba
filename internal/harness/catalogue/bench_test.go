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
			job := choose(e.subjects[0].(tested).jobs(b, in))
			b.ReportAllocs()
			for b.Loop() {
				job()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(len(in)), "ns/event")
		})
	}
}

type jobs struct{ into, step, reduce func() }

func (s typed[In, Out]) jobs(b *testing.B, in feed) jobs {
	index, needed, values, out := in.index(), s.index(in), s.inputs(in), make([]Out, len(in))
	return jobs{
		into: func() { require.NoError(b, s.Into(out, needed, values)) },
		step: func() {
			state := s.state(b)
			for i, v := range values {
				out[i] = state.Step(index[i], v)
			}
		},
		reduce: func() {
			r, err := s.NewReducer()
			require.NoError(b, err)
			for i := 0; i < len(values); i += perBar {
				r.Add(index[i:i+perBar], values[i:i+perBar])
				out[i/perBar] = r.Result()
				r.Reset()
			}
		},
	}
}
