package graphs

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
)

// react is a part of a loop. It answers about one event in three, so that a
// conversation dies out.
func react(state *float64, e sample, isMessage bool) (float64, bool) {
	*state = mix(*state, e.Value, float64(e.Index&7), bit(isMessage))
	return *state, *state > 66
}

func reacting(initial float64) operators.Part[float64, float64, float64, float64] {
	handler := func(isMessage bool) func(*float64, sample, func(float64) error) error {
		return func(state *float64, e sample, send func(float64) error) error {
			if v, ok := react(state, e, isMessage); ok {
				return send(v)
			}
			return nil
		}
	}
	return operators.Part[float64, float64, float64, float64]{Initial: initial, OnInput: handler(false), OnMessage: handler(true)}
}

func loopOp(r *rand.Rand) op {
	delay := event.Index(1 + r.IntN(1<<r.IntN(9)))
	return op{
		name: "Loop", inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			a, b := operators.Loop(in[0], reacting(1), reacting(2), delay)
			return wireMerge([]stream{a, b})
		},
		model: func(in []series) series { return modelLoop(in[0], delay) },
	}
}

// modelLoop keeps one agenda of all that is to happen, in order.
func modelLoop(in series, delay event.Index) series {
	type item struct {
		sample
		part      int
		isMessage bool
	}
	var agenda []item
	for _, e := range in.events {
		agenda = append(agenda, item{e, 0, false}, item{e, 1, false})
	}
	states, sent := []float64{1, 2}, []series{{mark: in.mark}, {mark: in.mark}}
	for i := 0; i < len(agenda) && agenda[i].Index <= in.mark; i++ {
		now := agenda[i]
		v, ok := react(&states[now.part], now.sample, now.isMessage)
		if !ok {
			continue
		}
		sent[now.part].add(now.Index, v)
		due := now.Index + delay
		after, _ := slices.BinarySearchFunc(agenda, due+1, func(it item, at event.Index) int { return cmp.Compare(it.Index, at) })
		agenda = slices.Insert(agenda, after, item{sample{Index: due, Value: v}, 1 - now.part, true})
	}
	return modelMerge(sent)
}
