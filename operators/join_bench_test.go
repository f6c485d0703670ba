package operators_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// noise returns the source of n normal values at random steps of 1 to 999.
func noise(seed, n int) func(pipeline) floats {
	r := seeded(seed)
	index, values := make([]event.Index, n), make([]float64, n)
	at := event.Index(0)
	for i := range n {
		at += event.Index(1 + r.IntN(999))
		index[i], values[i] = at, r.NormFloat64()
	}
	return func(p pipeline) floats { return source.Indexed(p, values, index) }
}

func BenchmarkAlignedOperators(b *testing.B) {
	const events = 2_000_000
	one, left, right := noise(1, events), noise(2, events/2), noise(3, events/2)
	for name, wire := range map[string]func(pipeline){
		"AsOf":        func(p pipeline) { sink.Collect(AsOf(left(p), right(p))) },
		"GreaterThan": func(p pipeline) { sink.Collect(GreaterThan(one(p), 0)) },
		"Filter": func(p pipeline) {
			s := one(p)
			sink.Collect(Filter(s, GreaterThan(s, 0)))
		},
		"Add": func(p pipeline) {
			s := one(p)
			sink.Collect(Add(s, s))
		},
		"Where": func(p pipeline) {
			s := one(p)
			sink.Collect(Where(GreaterThan(s, 0), s, 0))
		},
		"Dropna": func(p pipeline) { sink.Collect(Dropna(one(p))) },
		"Delay":  func(p pipeline) { sink.Collect(Delay(one(p), 5)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := stage.NewPipeline()
				wire(p)
				require.NoError(b, p.Run(b.Context()))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/events, "ns/event")
		})
	}
}

// BenchmarkKeptRows reports the memory that stays alive when one row in 2,048 is kept.
func BenchmarkKeptRows(b *testing.B) {
	const kept, stride = 1000, 2048
	liveHeap := func() float64 {
		runtime.GC()
		runtime.GC() // the second empties the pools
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return float64(memory.HeapAlloc)
	}
	values := counting(kept * stride)
	for b.Loop() {
		p, before := stage.NewPipeline(), liveHeap()
		s := source.Slice(p, values)
		rows := sink.Collect(Keep(CombineLatest([]floats{s, s}), func(row event.Row) bool { return int(row[0])%stride == 0 }))
		require.NoError(b, p.Run(b.Context()))
		held := rows.Values()
		b.ReportMetric((liveHeap()-before)/kept, "B/kept-row")
		require.Len(b, held, kept)
	}
}
