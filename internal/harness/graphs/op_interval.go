package graphs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

// summing is a sum whose reducers merge if it is true, and otherwise do not.
type summing bool

func (merges summing) function() window.Func[float64, float64] {
	if merges {
		return window.ExpandingSum()
	}
	return window.Chain(window.ExpandingSum(), window.Ffill())
}

// of is the model of the function, for the events of a key in [first, last]. It
// also reports whether there are any.
func (merges summing) of(events []sample, keys keying, key int, first, last event.Index) (sum float64, found bool) {
	numbers := false
	for _, e := range events[upTo(events, first-1):upTo(events, last)] {
		if keys.of(e.Value) != key {
			continue
		}
		found = true
		if !math.IsNaN(e.Value) {
			sum, numbers = sum+e.Value, true
		}
	}
	if !numbers && !bool(merges) {
		sum = math.NaN()
	}
	return sum, found
}

func randomInterval(r *rand.Rand) (before, after event.Index) {
	return event.Index(r.IntN(1 << r.IntN(6))), event.Index(r.IntN(1 << r.IntN(6)))
}

func joinWithinOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	// With few keys, a long run of one index would give too many pairs.
	const keys keying = 50
	before, after := randomInterval(r)
	var option operators.Option
	unmatched := r.IntN(2) == 0
	if unmatched {
		option = operators.Unmatched()
	}
	flatten := func(j operators.Joined[float64, float64]) float64 {
		return mix(j.Left, j.Right, bit(j.Found), float64(j.LeftIndex&7), float64(j.RightIndex&7))
	}
	// A row comes out with the event that completes it: lefts, then rights, then timeouts.
	type row struct {
		at             event.Index
		side, position int
		value          float64
	}
	return op{
		name: "JoinWithin", inputs: 2, indexed: true,
		wire: func(in []stream) stream {
			return unkeyed(operators.JoinWithin(keys.stream(in[0]), keys.stream(in[1]), before, after, option, workers()), flatten)
		},
		model: func(in []series) series {
			out, rights := series{mark: joined(in).mark}, in[1].events
			var rows []row
			for i, left := range in[0].events {
				key, matches := keys.of(left.Value), 0
				for j := upTo(rights, left.Index-before-1); j < upTo(rights, left.Index+after); j++ {
					right := rights[j]
					if keys.of(right.Value) != key {
						continue
					}
					matches++
					pair := operators.Joined[float64, float64]{Left: left.Value, Right: right.Value, Found: true, LeftIndex: left.Index, RightIndex: right.Index}
					if right.Index < left.Index {
						rows = append(rows, row{left.Index, 0, i, keys.mix(key, flatten(pair))})
					} else {
						rows = append(rows, row{right.Index, 1, j, keys.mix(key, flatten(pair))})
					}
				}
				if unmatched && matches == 0 && left.Index+after <= out.mark {
					alone := operators.Joined[float64, float64]{Left: left.Value, Right: math.NaN(), LeftIndex: left.Index}
					rows = append(rows, row{left.Index + after, 2, i, keys.mix(key, flatten(alone))})
				}
			}
			slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.at, b.at), a.side-b.side, a.position-b.position) })
			for _, row := range rows {
				out.add(row.at, row.value)
			}
			return out
		},
	}
}

func windowJoinOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	keys, sum := randomKeys(r), summing(r.IntN(2) == 0)
	before, after := randomInterval(r)
	flatten := func(w operators.Windowed[float64, float64]) float64 { return mix(w.Left, float64(w.At&7), w.Value) }
	return op{
		name: keys.name("WindowJoin"), inputs: 2, indexed: true,
		wire: func(in []stream) stream {
			if keys == 1 {
				return operators.Map(operators.WindowJoin(in[0], in[1], before, after, sum.function()), flatten)
			}
			return unkeyed(operators.WindowJoinByKey(keys.stream(in[0]), keys.stream(in[1]), before, after, sum.function(), workers()), flatten)
		},
		model: func(in []series) series {
			out := series{mark: joined(in).mark}
			for _, e := range in[0].events {
				key := keys.of(e.Value)
				total, _ := sum.of(in[1].events, keys, key, e.Index-before, e.Index+after)
				if e.Index+after <= out.mark {
					out.add(e.Index+after, keys.mix(key, flatten(operators.Windowed[float64, float64]{Left: e.Value, At: e.Index, Value: total})))
				}
			}
			return out
		},
	}
}
