package graphs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

// op is one use of an operator, written twice.
type op struct {
	name       string
	inputs     int
	indexed    bool // it refuses positional inputs
	positional bool // it takes no others
	wire       func(in []stream) stream
	model      func(in []series) series
}

// makers has a function for each operator that draws its parameters.
var makers = []func(*rand.Rand) op{
	mapContextOp, flatMapOp, mapBatchesOp, tryMapOp, unorderedOp,
	partitionOp, mapValuesOp, withIndexOp, flattenOp, concatOp, concatRowsOp, controlOp, seamOp, loopOp,
	mapOp, applyOp, keepOp, dropnaOp, takeOp, scanOp, delayOp,
	mergeOp, splitOp, combineOp, lockstepOp, filterOp, asOfOp, historyOp,
	gridOp, totalOp, clockOp, scanByKeyOp, applyByKeyOp, silenceOp,
	processOp, throttleOp, sustainedOp, slidingOp, sessionOp, joinWithinOp, windowJoinOp, acrossOp,
	duringOp, resetOp, everyDuringOp,
	reviseOp, reviseOp, mapContextByKeyOp, applyFieldByKeyOp, periodsOp, unboundedJoinOp, windowUntilOp, combineByKeyOp, interpolateOp,
}

// scanned is the model of an operator that sees one event at a time.
func scanned(in series, step func(sample) (float64, bool)) series {
	out := in.emptied()
	for _, e := range in.events {
		if v, ok := step(e); ok {
			out.add(e.Index, v)
		}
	}
	return out
}

func unary(name string, wire func(stream) stream, fresh func() func(sample) (float64, bool)) op {
	return op{
		name: name, inputs: 1,
		wire:  func(in []stream) stream { return wire(in[0]) },
		model: func(in []series) series { return scanned(in[0], fresh()) },
	}
}

func stateless(name string, wire func(stream) stream, step func(float64) (float64, bool)) op {
	return unary(name, wire, func() func(sample) (float64, bool) {
		return func(e sample) (float64, bool) { return step(e.Value) }
	})
}

func mapOp(*rand.Rand) op {
	return stateless("Map", func(s stream) stream { return operators.Map(s, func(x float64) float64 { return mix(x, 1) }) },
		func(x float64) (float64, bool) { return mix(x, 1), true })
}

// highest is the model of RollingMax.
func highest(n int) func(sample) (float64, bool) {
	var seen []float64
	return func(e sample) (float64, bool) {
		if math.IsNaN(e.Value) {
			return e.Value, true
		}
		seen = append(seen, e.Value)
		return slices.Max(seen[max(0, len(seen)-n):]), true
	}
}

func applyOp(r *rand.Rand) op {
	n, form := 1+r.IntN(5), r.IntN(3)
	return unary("Apply", func(s stream) stream {
		switch f := window.RollingMax(n); form {
		case 0:
			return operators.Apply(s, f)
		case 1:
			both := operators.ApplyField(s, func(x float64) float64 { return x }, f)
			return operators.Map(both, func(v event.Pair[float64, float64]) float64 { return v.B })
		default:
			rows := operators.Map(s, func(x float64) event.Row { return event.Row{1, x} })
			return operators.Column(operators.Select(operators.ApplyColumns(rows, f), 1, 0), 0)
		}
	}, func() func(sample) (float64, bool) { return highest(n) })
}

func keepOp(r *rand.Rand) op {
	least := []float64{2, 8, 1000}[r.IntN(3)]
	return stateless("Keep", func(s stream) stream { return operators.Keep(s, func(x float64) bool { return x >= least }) },
		func(x float64) (float64, bool) { return x, x >= least })
}

func dropnaOp(*rand.Rand) op {
	return stateless("Dropna", func(s stream) stream { return operators.Dropna(s) },
		func(x float64) (float64, bool) { return x, !math.IsNaN(x) })
}

// machine is a state machine that emits now and then.
func machine(state *float64, e sample) (float64, bool) {
	*state = mix(*state, e.Value, float64(e.Index&7))
	return *state, *state > 30
}

func freshMachine() func(sample) (float64, bool) {
	var state float64
	return func(e sample) (float64, bool) { return machine(&state, e) }
}

func scanOp(*rand.Rand) op {
	return unary("Scan", func(s stream) stream { return operators.Scan(s, 0, machine) }, freshMachine)
}

func takeOp(r *rand.Rand) op {
	n := r.IntN(1 << r.IntN(10))
	return op{
		name: "Take", inputs: 1,
		wire:  func(in []stream) stream { return operators.Take(in[0], n) },
		model: func(in []series) series { return taken(in[0], n) },
	}
}

// taken is the model of Take, which ends at the index of its last event.
func taken(s series, n int) series {
	switch {
	case n == 0:
		s.events, s.mark = nil, never
	case n <= len(s.events):
		s.events, s.mark = s.events[:n], s.events[n-1].Index
	}
	return s
}

func delayOp(r *rand.Rand) op {
	by := event.Index(r.IntN(1 << r.IntN(12)))
	return op{
		name: "Delay", inputs: 1, indexed: true,
		wire: func(in []stream) stream { return operators.Delay(in[0], by) },
		model: func(in []series) series {
			out := in[0].emptied()
			for _, e := range in[0].events {
				out.add(e.Index+by, e.Value)
			}
			if out.mark != never {
				out.mark += by
			}
			return out
		},
	}
}
