package graphs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
)

// partitionOp partitions by value and merges again.
func partitionOp(r *rand.Rand) op {
	least := float64(r.IntN(11))
	large := func(x float64) bool { return x >= least }
	return op{
		name: "Partition", inputs: 1,
		wire: func(in []stream) stream {
			yes, no := operators.Partition(in[0], large)
			return wireMerge([]stream{yes, no})
		},
		model: func(in []series) series {
			yes := scanned(in[0], func(e sample) (float64, bool) { return e.Value, large(e.Value) })
			no := scanned(in[0], func(e sample) (float64, bool) { return e.Value, !large(e.Value) })
			return modelMerge([]series{yes.numbered(), no.numbered()})
		},
	}
}

func mapValuesOp(*rand.Rand) op {
	const keys keying = 4
	f := func(x float64) float64 { return mix(x, 2) }
	return stateless("MapValues", func(s stream) stream { return unkeyed(operators.MapValues(keys.stream(s), f), itself) },
		func(x float64) (float64, bool) { return keys.mix(keys.of(x), f(x)), true })
}

func withIndexOp(*rand.Rand) op {
	f := func(e sample) float64 { return mix(e.Value, float64(e.Index&15)) }
	return unary("WithIndex", func(s stream) stream { return operators.Map(operators.WithIndex(s), f) },
		func() func(sample) (float64, bool) { return func(e sample) (float64, bool) { return f(e), true } })
}

// pieces makes none, one or two values of one.
func pieces(x float64) []float64 { return []float64{x, mix(x, 3)}[:int(mix(x))%3] }

func modelPieces(in []series) series {
	out := in[0].emptied()
	for _, e := range in[0].events {
		for _, v := range pieces(e.Value) {
			out.add(e.Index, v)
		}
	}
	return out
}

func flattenOp(*rand.Rand) op {
	return op{
		name: "Flatten", inputs: 1, model: modelPieces,
		wire: func(in []stream) stream { return operators.Flatten(operators.Map(in[0], pieces)) },
	}
}

// concatOp joins the first rows of a stream to its rest. Both parts come from one
// source, so the rest must queue.
func concatOp(r *rand.Rand) op {
	n := r.IntN(1 << r.IntN(10))
	return op{
		name: "Concat", inputs: 1,
		wire: func(in []stream) stream {
			rest := operators.Scan(in[0], 0, func(seen *int, e sample) (float64, bool) {
				*seen++
				return e.Value, *seen > n
			})
			return operators.Concat(operators.Take(in[0], n), rest)
		},
		model: func(in []series) series { return in[0] },
	}
}

// concatRowsOp joins whole positional streams, whose sources may have no other
// reader and so start only in their turn.
func concatRowsOp(r *rand.Rand) op {
	return op{
		name: "Concat", inputs: 1 + r.IntN(3), positional: true,
		wire: func(in []stream) stream { return operators.Concat(in...) },
		model: func(in []series) series {
			out := joined(in)
			for _, s := range in {
				out.events = slices.Concat(out.events, s.events)
			}
			return out
		},
	}
}

func controlOp(r *rand.Rand) op {
	value := float64(r.IntN(10))
	return stateless("Control", func(s stream) stream {
		setting := operators.NewSetting(math.NaN())
		setting.Set(value)
		return operators.Map(operators.Control(s, setting), mixPair)
	}, func(x float64) (float64, bool) { return mix(x, value), true })
}

// numberedValue is a value with its row, which tells equal values apart.
type numberedValue struct {
	Row   int
	Value float64
}

// seamOp splices the first rows of a stream to a live view of it that begins at or
// before their end, and may itself end anywhere.
func seamOp(r *rand.Rand) op {
	stored := r.IntN(1 << r.IntN(10))
	from, until := max(stored-r.IntN(1<<r.IntN(8)), 0), math.MaxInt
	if r.IntN(2) == 0 {
		until = from + 1 + r.IntN(1<<r.IntN(8))
	}
	return op{
		name: "HistoryThenLiveTagged", inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			feed := operators.Scan(in[0], 0, func(row *int, e sample) (numberedValue, bool) {
				*row++
				return numberedValue{*row - 1, e.Value}, true
			})
			live := operators.Keep(operators.Take(feed, until), func(v numberedValue) bool { return v.Row >= from })
			s, _ := operators.HistoryThenLiveTagged(operators.Take(feed, stored), live, func(a, b numberedValue) bool { return a.Row == b.Row })
			return operators.Map(s, func(v event.Tagged[numberedValue]) float64 { return mix(float64(v.Source), v.Value.Value) })
		},
		model: func(in []series) series {
			row := 0
			return scanned(taken(in[0], max(stored, until)), func(e sample) (float64, bool) {
				row++
				return mix(bit(row > stored), e.Value), true
			})
		},
	}
}
