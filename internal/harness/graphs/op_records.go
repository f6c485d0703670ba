package graphs

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

type keyedStream = stage.Stream[event.Keyed[int, float64]]

func mapContextByKeyOp(r *rand.Rand) op {
	c := randomCallee(r)
	return stateless("MapContextByKey", func(s stream) stream {
		return unkeyed(operators.MapContextByKey(timerKeys.stream(s), func(_ context.Context, key int, x float64) (float64, error) {
			c.call(x)
			return mix(x, float64(key)), nil
		}, c.workers), itself)
	}, func(x float64) (float64, bool) {
		return timerKeys.mix(timerKeys.of(x), mix(x, float64(timerKeys.of(x)))), true
	})
}

func applyFieldByKeyOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	return perKey(r, "ApplyFieldByKey", func() func(sample) (float64, bool) {
		step := highest(3)
		return func(e sample) (float64, bool) {
			v, _ := step(sample{Value: -e.Value})
			return mix(e.Value, -v), true
		}
	}, func(s keyedStream, expiry operators.Option) keyedStream {
		both := operators.ApplyFieldByKey(s, func(x float64) float64 { return -x }, window.RollingMax(3), expiry, workers())
		return operators.MapValues(both, func(v event.Pair[float64, float64]) float64 { return mix(v.A, -v.B) })
	})
}

// periodsOp checks the bounds of sessions, and flushes all the last sliding bars.
func periodsOp(r *rand.Rand) op {
	width, step := event.Index(1+r.IntN(30)), event.Index(r.IntN(2)*(4+r.IntN(20)))
	v, buckets, option := revising{width: width, step: step, sum: true}, operators.Sessions(width), operators.Option{}
	if step > 0 {
		buckets, option = operators.Sliding(width, step), operators.FlushAll()
	}
	flatten := func(p operators.Period[float64]) float64 { return mix(float64(p.Start&15), float64(p.End&15), p.Value) }
	return op{
		name: "ResamplePeriods", inputs: 1,
		wire: func(in []stream) stream {
			return operators.Map(operators.ResamplePeriods(in[0], buckets, v.sum.function(), option), flatten)
		},
		model: func(in []series) series {
			out, shift := series{mark: in[0].mark, bars: true}, event.Index(bit(in[0].bars && step > 0))
			events := slices.Clone(in[0].events)
			for i := range events {
				events[i].Index -= shift
			}
			if step > 0 && out.mark != never {
				out.mark = v.nextEnd(out.mark - shift)
			}
			for _, b := range v.bounds(events) {
				sum, _ := v.sum.of(events, 1, 0, b[0], b[1]-1)
				out.add(b[1], flatten(operators.Period[float64]{Start: b[0], End: b[1], Value: sum}))
				out.mark = max(out.mark, b[1])
			}
			return out
		},
	}
}

// spreadKey gives many keys, so that a join with no bound has few pairs.
func spreadKey(e sample) (int, float64) { return int(mix(e.Value, float64(e.Index&63))), e.Value }

func unboundedJoinOp(r *rand.Rand) op {
	workers, unmatched, option := randomWorkers(r), r.IntN(2) == 0, operators.Option{}
	if unmatched {
		option = operators.Unmatched()
	}
	flatten := func(j operators.Joined[float64, float64]) float64 {
		return mix(j.Left, j.Right, bit(j.Found), float64(j.LeftIndex&7), float64(j.RightIndex&7))
	}
	return op{
		name: "Join", inputs: 2,
		wire: func(in []stream) stream {
			left, right := operators.KeyBy(operators.WithIndex(in[0]), spreadKey), operators.KeyBy(operators.WithIndex(in[1]), spreadKey)
			return unkeyed(operators.Join(left, right, option, workers()), flatten)
		},
		model: func(in []series) series {
			out := series{mark: joined(in).mark, positional: in[0].positional}
			held, order := map[int]*[2][]sample{}, []int(nil)
			pair := func(at event.Index, key int, l, r sample, found bool) {
				out.add(at, mix(float64(key), flatten(operators.Joined[float64, float64]{Left: l.Value, Right: r.Value, Found: found, LeftIndex: l.Index, RightIndex: r.Index})))
			}
			for _, e := range merged(in) {
				own, side := sample{Index: e.Index, Value: e.Value.Value}, e.Value.Source
				key, _ := spreadKey(own)
				if held[key] == nil {
					held[key], order = new([2][]sample), append(order, key)
				}
				for _, other := range held[key][1-side] {
					both := [2]sample{own, other}
					pair(e.Index, key, both[side], both[1-side], true)
				}
				held[key][side] = append(held[key][side], own)
			}
			for _, key := range order {
				for i := 0; unmatched && len(held[key][1]) == 0 && i < len(held[key][0]); i++ {
					pair(out.mark, key, held[key][0][i], sample{Value: math.NaN()}, false)
				}
			}
			return out
		},
	}
}

func windowUntilOp(r *rand.Rand) op {
	workers, sum, flushAll, option := randomWorkers(r), summing(r.IntN(2) == 0), r.IntN(2) == 0, operators.Option{}
	if flushAll {
		option = operators.FlushAll()
	}
	endOf := func(e sample) event.Index { return e.Index + event.Index(mix(e.Value, float64(e.Index&7)))/2 - 3 }
	flatten := func(w operators.Windowed[sample, float64]) float64 {
		return mix(w.Left.Value, float64(w.At&7), w.Value)
	}
	return op{
		name: "WindowUntil", inputs: 2, indexed: true,
		wire: func(in []stream) stream {
			left := operators.KeyBy(operators.WithIndex(in[0]), func(e sample) (int, sample) { return timerKeys.of(e.Value), e })
			return unkeyed(operators.WindowUntil(left, timerKeys.stream(in[1]), endOf, sum.function(), option, workers()), flatten)
		},
		model: func(in []series) series {
			// The windows of one key that end together share the first one's timer.
			type row struct {
				sample
				turn int
			}
			out, turns := series{mark: joined(in).mark}, map[[2]event.Index]int{}
			var rows []row
			for i, e := range in[0].events {
				key, end := timerKeys.of(e.Value), endOf(e)
				total, _ := sum.of(in[1].events, timerKeys, key, e.Index, max(end, e.Index-1))
				v, timer := timerKeys.mix(key, flatten(operators.Windowed[sample, float64]{Left: e, At: e.Index, Value: total})), [2]event.Index{event.Index(key), end}
				switch {
				case end < e.Index:
					rows = append(rows, row{sample{Index: e.Index, Value: v}, 0})
				case flushAll || end <= out.mark:
					turns[timer] = cmp.Or(turns[timer], i+1)
					rows = append(rows, row{sample{Index: end, Value: v}, turns[timer]})
				}
			}
			slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.Index, b.Index), a.turn-b.turn) })
			for _, row := range rows {
				out.add(row.Index, row.Value)
				out.mark = max(out.mark, row.Index)
			}
			return out
		},
	}
}

func combineByKeyOp(r *rand.Rand) op {
	type fields = [3]float64
	workers, mode, maxAge := randomWorkers(r), r.IntN(3), event.Index(r.IntN(1<<r.IntN(12)))
	const onAny, onFirst = 1, 2
	option := []operators.Option{{}, operators.OnAny(), operators.OnFirst()}[mode]
	flatten := func(f fields) float64 { return mix(f[:]...) }
	return op{
		name: "CombineByKey", inputs: 3, indexed: true,
		wire: func(in []stream) stream {
			var parts []operators.Field[int, fields]
			for i, s := range in {
				parts = append(parts, operators.Into(timerKeys.stream(s), func(f *fields) *float64 { return &f[i] }))
			}
			return unkeyed(operators.CombineByKey(parts, option, operators.MaxAge(maxAge), workers()), flatten)
		},
		model: func(in []series) series {
			out := joined(in)
			fieldsAt := func(key int, at event.Index) (f fields, whole bool) {
				whole = true
				for i, s := range in {
					j := upTo(s.events, at) - 1
					for j >= 0 && timerKeys.of(s.events[j].Value) != key {
						j--
					}
					if f[i] = math.NaN(); j >= 0 && at-s.events[j].Index <= maxAge {
						f[i] = s.events[j].Value
					} else {
						whole = false
					}
				}
				return f, whole
			}
			seen := map[[2]event.Index]bool{}
			for _, e := range merged(in) {
				key := timerKeys.of(e.Value.Value)
				f, whole := fieldsAt(key, e.Index)
				first := !seen[[2]event.Index{event.Index(key), e.Index}]
				seen[[2]event.Index{event.Index(key), e.Index}] = true
				if mode == onFirst {
					f[0] = e.Value.Value
				}
				if mode == onFirst && e.Value.Source == 0 || mode != onFirst && first && (whole || mode == onAny) {
					out.add(e.Index, timerKeys.mix(key, flatten(f)))
				}
			}
			return out
		},
	}
}

func interpolateOp(r *rand.Rand) op {
	workers, step, maxGap := randomWorkers(r), event.Index(1+r.IntN(12)), event.Index(1+r.IntN(60))
	flatten := func(e sample) float64 { return mix(float64(e.Index&15), math.Floor(16*e.Value)) }
	return op{
		name: "InterpolateByKey", inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			return unkeyed(operators.InterpolateByKey(timerKeys.stream(in[0]), operators.Every(step), maxGap, workers()), flatten)
		},
		model: func(in []series) series {
			out, lasts := series{mark: in[0].mark}, map[int]sample{}
			for _, e := range in[0].events {
				if math.IsNaN(e.Value) {
					continue
				}
				key := timerKeys.of(e.Value)
				last, found := lasts[key]
				if !found || e.Index-last.Index > maxGap {
					last.Index = e.Index - 1
				}
				for at := last.Index + 1; at <= e.Index; at++ {
					v := last.Value + float64((e.Value-last.Value)*(float64(at-last.Index)/float64(e.Index-last.Index)))
					if at%step == 0 {
						out.add(e.Index, timerKeys.mix(key, flatten(sample{Index: at, Value: v})))
					}
				}
				lasts[key] = e
			}
			return out
		},
	}
}
