package graphs

import (
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// keying is a number of keys, taken from the values. 1 means none.
type keying int

func randomKeys(r *rand.Rand) keying { return keying(1 + 3*r.IntN(2)) }

func (k keying) of(x float64) int { return int(mix(x)) % int(k) }

func (k keying) name(operator string) string {
	if k == 1 {
		return operator
	}
	return operator + "ByKey"
}

func (k keying) stream(s stream) stage.Stream[event.Keyed[int, float64]] {
	return operators.KeyBy(s, func(x float64) (int, float64) { return k.of(x), x })
}

// mix is the model of unkeyed.
func (k keying) mix(key int, x float64) float64 {
	if k == 1 {
		return x
	}
	return mix(float64(key), x)
}

func unkeyed[T any](s stage.Stream[event.Keyed[int, T]], flatten func(T) float64) stream {
	return operators.Map(s, func(v event.Keyed[int, T]) float64 { return mix(float64(v.Key), flatten(v.Value)) })
}

func itself(x float64) float64 { return x }

// perKey is an operator with a state for each key, which expires.
func perKey(r *rand.Rand, name string, fresh func() func(sample) (float64, bool),
	wire func(stage.Stream[event.Keyed[int, float64]], operators.Option) stage.Stream[event.Keyed[int, float64]],
) op {
	const keys keying = 4
	idle := event.Index(r.IntN(1 << r.IntN(12)))
	o := unary(name, func(s stream) stream { return unkeyed(wire(keys.stream(s), operators.ExpireAfter(idle)), itself) },
		func() func(sample) (float64, bool) {
			steps, last := map[int]func(sample) (float64, bool){}, map[int]event.Index{}
			return func(e sample) (float64, bool) {
				key := keys.of(e.Value)
				if steps[key] == nil || e.Index-last[key] > idle {
					steps[key] = fresh()
				}
				last[key] = e.Index
				v, ok := steps[key](e)
				return keys.mix(key, v), ok
			}
		})
	o.indexed = true
	return o
}

func scanByKeyOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	return perKey(r, "ScanByKey", freshMachine,
		func(s stage.Stream[event.Keyed[int, float64]], expiry operators.Option) stage.Stream[event.Keyed[int, float64]] {
			return operators.ScanByKey(s, nil, machine, expiry, workers())
		})
}

func applyByKeyOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	return perKey(r, "ApplyByKey", func() func(sample) (float64, bool) { return highest(3) },
		func(s stage.Stream[event.Keyed[int, float64]], expiry operators.Option) stage.Stream[event.Keyed[int, float64]] {
			return operators.ApplyByKey(s, window.RollingMax(3), expiry, workers())
		})
}

func silenceOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	const keys keying = 4
	span, expect := event.Index(1+r.IntN(40)), []int{2, 9}[:r.IntN(3)]
	flatten := func(q operators.Quiet) float64 { return mix(bit(q.Silent), float64(q.Since&15)) }
	return op{
		name: "Silence", inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			return unkeyed(operators.Silence(keys.stream(in[0]), span, expect, workers()), flatten)
		},
		model: func(in []series) series {
			out := series{mark: in[0].mark}
			var heard []int // longest ago first
			last := map[int]event.Index{}
			reach := func(now event.Index) {
				for ; len(heard) > 0 && last[heard[0]]+span < now; heard = heard[1:] {
					since := last[heard[0]]
					out.add(since+span, keys.mix(heard[0], flatten(operators.Quiet{Silent: true, Since: since})))
				}
			}
			hear := func(key int, at event.Index) {
				if since, known := last[key]; known && !slices.Contains(heard, key) {
					out.add(at, keys.mix(key, flatten(operators.Quiet{Since: since})))
				}
				heard, last[key] = append(slices.DeleteFunc(heard, func(k int) bool { return k == key }), key), at
			}
			for i, e := range in[0].events {
				for j := 0; i == 0 && j < len(expect); j++ {
					hear(expect[j], e.Index)
				}
				reach(e.Index)
				hear(keys.of(e.Value), e.Index)
			}
			reach(in[0].mark)
			return out
		},
	}
}

// randomWorkers returns the option of a keyed operator. It differs at each wiring, so a run
// resumes with other workers than saved its checkpoint.
func randomWorkers(r *rand.Rand) func() operators.Option {
	n := r.IntN(3)
	return func() operators.Option {
		n++
		return operators.Workers(1 + n%3)
	}
}
