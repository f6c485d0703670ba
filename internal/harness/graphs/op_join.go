package graphs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
)

type tagged = event.Tagged[float64]

func merged(in []series) (all []event.Event[tagged]) {
	for i, s := range in {
		for _, e := range s.events {
			all = append(all, event.Event[tagged]{Index: e.Index, Value: tagged{Source: i, Value: e.Value}})
		}
	}
	slices.SortStableFunc(all, func(a, b event.Event[tagged]) int { return cmp.Compare(a.Index, b.Index) })
	return all
}

func mixTagged(v tagged) float64 { return mix(float64(v.Source), v.Value) }

func mixPair(v event.Pair[float64, float64]) float64 { return mix(v.A, v.B) }

func mergeOp(r *rand.Rand) op {
	return op{
		name: "Merge", inputs: 1 + r.IntN(5),
		wire: wireMerge, model: modelMerge,
	}
}

func wireMerge(in []stream) stream { return operators.Map(operators.Merge(in...), mixTagged) }

func modelMerge(in []series) series {
	out := joined(in)
	for _, e := range merged(in) {
		out.add(e.Index, mixTagged(e.Value))
	}
	return out
}

// splitOp splits by value, very unevenly, and merges again.
func splitOp(*rand.Rand) op {
	tag := func(x float64) int { return int(bit(x > 0) + bit(x == 7)) }
	return op{
		name: "Split", inputs: 1,
		wire: func(in []stream) stream {
			parts := operators.Split(operators.Map(in[0], func(x float64) tagged { return tagged{Source: tag(x), Value: x} }), 4)
			return wireMerge(parts)
		},
		model: func(in []series) series {
			parts := make([]series, 4)
			for i := range parts {
				parts[i] = scanned(in[0], func(e sample) (float64, bool) { return e.Value, tag(e.Value) == i }).numbered()
			}
			return modelMerge(parts)
		},
	}
}

func combineOp(r *rand.Rand) op {
	inputs, onAny, typed := 1+r.IntN(4), r.IntN(2) == 0, r.IntN(2) == 0
	var opts []operators.Option
	if onAny {
		opts = append(opts, operators.OnAny())
	}
	if typed {
		inputs = 2
	}
	return op{
		name: "CombineLatest", inputs: inputs, indexed: true,
		wire: func(in []stream) stream {
			if typed {
				return operators.Map(operators.CombineLatest2(in[0], in[1], opts...), mixPair)
			}
			return operators.Map(operators.CombineLatest(in, opts...), func(row event.Row) float64 { return mix(row...) })
		},
		model: func(in []series) series {
			out, all := joined(in), merged(in)
			latest, seen := slices.Repeat([]float64{math.NaN()}, inputs), map[int]bool{}
			for i, e := range all {
				latest[e.Value.Source], seen[e.Value.Source] = e.Value.Value, true
				if (i == len(all)-1 || all[i+1].Index != e.Index) && (onAny || len(seen) == inputs) {
					out.add(e.Index, mix(latest...))
				}
			}
			return out
		},
	}
}

// detour returns in[0] as it comes out of a merge with in[1]: in lockstep with
// itself, but held back.
func detour(in []stream) stream { return operators.Split(operators.Merge(in...), 2)[0] }

func lockstepOp(r *rand.Rand) op {
	form := r.IntN(3)
	return op{
		name: "Zip", inputs: 2,
		wire: func(in []stream) stream {
			switch a, b := in[0], operators.Add(detour(in), 1); form {
			case 0:
				return operators.Map(operators.Zip(a, b), mixPair)
			case 1:
				return operators.Mul(a, operators.GreaterThan(b, 5))
			default:
				return operators.Where(operators.IsNan(a), 7, b)
			}
		},
		model: func(in []series) series {
			out := joined(in)
			for _, e := range in[0].events {
				x := e.Value
				results := []float64{mix(x, x+1), x * bit(x+1 > 5), x + 1}
				if math.IsNaN(x) {
					results[2] = 7
				}
				out.add(e.Index, results[form])
			}
			return out
		},
	}
}

// upTo returns how many events lie at or before an index.
func upTo(events []sample, at event.Index) int {
	return sort.Search(len(events), func(i int) bool { return events[i].Index > at })
}

func filterOp(*rand.Rand) op {
	return op{
		name: "Filter", inputs: 2,
		wire: func(in []stream) stream { return operators.Filter(in[0], operators.GreaterThan(in[1], 3)) },
		model: func(in []series) series {
			mask, nth := in[1].events, map[event.Index]int{}
			return scanned(in[0], func(e sample) (float64, bool) {
				i := min(upTo(mask, e.Index-1)+nth[e.Index], upTo(mask, e.Index)-1)
				nth[e.Index]++
				return e.Value, i >= 0 && mask[i].Value > 3
			})
		},
	}
}

func asOfOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	strict, maxAge, keys := r.IntN(2), event.Index(r.IntN(1<<r.IntN(14))), randomKeys(r)
	opts := []operators.Option{operators.MaxAge(maxAge), {}, operators.StrictlyBefore()}[:2+strict]
	initial, notPastEnd := math.NaN(), r.IntN(2) == 0
	if notPastEnd {
		opts = append(opts, operators.NotPastEnd())
	}
	if r.IntN(2) == 0 {
		initial = 42
		opts = append(opts, operators.Initial(initial))
	}
	flatten := func(m operators.Match[float64, float64]) float64 {
		return mix(m.Left, m.Right, bit(m.Found), float64(m.Age))
	}
	return op{
		name: keys.name("AsOf"), inputs: 2, indexed: true,
		wire: func(in []stream) stream {
			if keys == 1 {
				return operators.Map(operators.AsOf(in[0], in[1], opts...), flatten)
			}
			return unkeyed(operators.AsOfByKey(keys.stream(in[0]), keys.stream(in[1]), append(slices.Clip(opts), workers())...), flatten)
		},
		model: func(in []series) series {
			rights := map[int][]sample{}
			for _, e := range in[1].events {
				rights[keys.of(e.Value)] = append(rights[keys.of(e.Value)], e)
			}
			return scanned(in[0], func(e sample) (float64, bool) {
				m, right := operators.Match[float64, float64]{Left: e.Value, Right: math.NaN()}, rights[keys.of(e.Value)]
				switch i := upTo(right, e.Index-event.Index(strict)) - 1; {
				case notPastEnd && e.Index > in[1].mark:
				case i < 0:
					m.Right = initial
				case e.Index-right[i].Index <= maxAge:
					m.Right, m.Found, m.Age = right[i].Value, true, e.Index-right[i].Index
				}
				return keys.mix(keys.of(e.Value), flatten(m)), true
			})
		},
	}
}

// historyOp splices the first rows of a stream to the whole of it.
func historyOp(r *rand.Rand) op {
	n := r.IntN(1 << r.IntN(10))
	return op{
		name: "HistoryThenLive", inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			s, _ := operators.HistoryThenLive(operators.Take(in[0], n), in[0], same)
			return s
		},
		model: func(in []series) series { return in[0] },
	}
}
