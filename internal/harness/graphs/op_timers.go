package graphs

import (
	"math/rand/v2"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
)

// timerKeys is how the operators that always have keys are keyed.
const timerKeys keying = 4

// keyActions is what a handler can do, apart from changing its state.
type keyActions interface {
	Emit(v float64)
	SetTimer(at event.Index)
	CancelTimer(at event.Index)
	Forget()
}

// onEvent sets timers in and out of order, cancels some, and now and then forgets
// the key. It leaves no key in the zero state without forgetting it.
func onEvent(k keyActions, state *float64, e sample) {
	*state = 1 + mix(*state, e.Value)
	switch choice := int(*state); {
	case choice%17 == 0:
		k.Forget()
	case choice%5 == 0:
		k.CancelTimer(e.Index + event.Index(choice%4))
	case choice%3 == 0:
		k.Emit(*state)
	default:
		k.SetTimer(e.Index + event.Index(choice%23))
	}
}

func onTimer(k keyActions, state *float64, at event.Index) {
	*state = 1 + mix(*state, float64(at&7))
	k.Emit(*state)
	if choice := int(*state); choice%7 == 0 {
		k.SetTimer(at + event.Index(1+choice%3))
	} else if choice%11 == 0 {
		k.Forget()
	}
}

// alarm is a timer of the model.
type alarm struct {
	key int
	at  event.Index
}

// processModel is the model of ProcessByKey, and the keyActions of its current key.
type processModel struct {
	out    series
	now    alarm
	alarms []alarm // in the order they were set
	states map[int]*float64
	last   map[int]event.Index
	order  []int // of the keys, by their latest event
	idle   event.Index
}

func (m *processModel) Emit(v float64) { m.out.add(m.now.at, timerKeys.mix(m.now.key, v)) }

func (m *processModel) SetTimer(at event.Index) {
	if a := (alarm{m.now.key, at}); !slices.Contains(m.alarms, a) {
		m.alarms = append(m.alarms, a)
	}
}

func (m *processModel) CancelTimer(at event.Index) {
	m.alarms = without(m.alarms, alarm{m.now.key, at})
}

func (m *processModel) Forget() { m.drop(m.now.key) }

func (m *processModel) drop(key int) {
	m.alarms = slices.DeleteFunc(m.alarms, func(a alarm) bool { return a.key == key })
	m.order = without(m.order, key)
	delete(m.states, key)
}

func (m *processModel) expire(now event.Index) {
	for len(m.order) > 0 && now-m.last[m.order[0]] > m.idle {
		m.drop(m.order[0])
	}
}

// fireThrough fires the timers up to an index.
func (m *processModel) fireThrough(last event.Index) {
	for len(m.alarms) > 0 {
		first := slices.MinFunc(m.alarms, func(a, b alarm) int { return int(a.at - b.at) })
		if first.at > last {
			return
		}
		m.expire(first.at)
		if state := m.states[first.key]; state != nil {
			m.now, m.alarms = first, without(m.alarms, first)
			onTimer(m, state, first.at)
		}
	}
}

func without[T comparable](all []T, gone T) []T {
	return slices.DeleteFunc(all, func(v T) bool { return v == gone })
}

func processOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	type key = operators.Key[int, float64, float64]
	idle := event.Index(r.IntN(1 << r.IntN(12)))
	handlers := operators.Handlers[int, float64, float64, float64]{
		OnEvent: func(k *key, e sample) error { onEvent(k, &k.State, e); return nil },
		OnTimer: func(k *key, at event.Index) error { onTimer(k, &k.State, at); return nil },
		OnEnd:   func(k *key) error { k.Emit(float64(k.Now() & 7)); return nil },
	}
	return op{
		name: "ProcessByKey", inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			return unkeyed(operators.ProcessByKey(timerKeys.stream(in[0]), handlers, operators.ExpireAfter(idle), workers()), itself)
		},
		model: func(in []series) series {
			end := in[0].mark
			m := &processModel{out: series{mark: end}, states: map[int]*float64{}, last: map[int]event.Index{}, idle: idle}
			for _, e := range in[0].events {
				m.fireThrough(e.Index - 1)
				m.expire(e.Index)
				key := timerKeys.of(e.Value)
				if m.states[key] == nil {
					m.states[key] = new(float64)
				}
				m.now, m.last[key], m.order = alarm{key, e.Index}, e.Index, append(without(m.order, key), key)
				onEvent(m, m.states[key], e)
			}
			m.fireThrough(end)
			m.expire(end)
			for _, key := range m.order {
				m.out.add(end, timerKeys.mix(key, float64(end&7)))
			}
			return m.out
		},
	}
}

func throttleOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	span := event.Index(1 + r.IntN(1<<r.IntN(7)))
	o := unary("Throttle", func(s stream) stream {
		return unkeyed(operators.Throttle(timerKeys.stream(s), span, workers()), itself)
	},
		func() func(sample) (float64, bool) {
			passed := map[int]event.Index{}
			return func(e sample) (float64, bool) {
				key := timerKeys.of(e.Value)
				if last, ok := passed[key]; ok && last > e.Index-span {
					return 0, false
				}
				passed[key] = e.Index
				return timerKeys.mix(key, e.Value), true
			}
		})
	o.indexed = true
	return o
}

func sustainedOp(r *rand.Rand) op {
	workers := randomWorkers(r)
	span := event.Index(1 + r.IntN(1<<r.IntN(7)))
	holds := func(x float64) bool { return x > 2 }
	return op{
		name: "Sustained", inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			return unkeyed(operators.Sustained(timerKeys.stream(in[0]), holds, span, workers()), bit)
		},
		model: func(in []series) series {
			out := series{mark: in[0].mark}
			var rising []int // the keys that have yet to last the span, from the earliest
			since := map[int]event.Index{}
			reportThrough := func(last event.Index) {
				for ; len(rising) > 0 && since[rising[0]]+span <= last; rising = rising[1:] {
					out.add(since[rising[0]]+span, timerKeys.mix(rising[0], 1))
				}
			}
			for _, e := range in[0].events {
				reportThrough(e.Index - 1)
				key := timerKeys.of(e.Value)
				_, held := since[key]
				if holds(e.Value) && !held {
					since[key], rising = e.Index, append(rising, key)
				}
				if !holds(e.Value) && held {
					if !slices.Contains(rising, key) {
						out.add(e.Index, timerKeys.mix(key, 0))
					}
					rising = without(rising, key)
					delete(since, key)
				}
			}
			reportThrough(in[0].mark)
			return out
		},
	}
}
