package operators_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type (
	counter  = Key[string, int, int]
	counters = Handlers[string, int, float64, int]
)

// counts calls onEvent after counting an event, and emits the count at each timer.
func counts(onEvent func(k *counter)) counters {
	return counters{
		OnEvent: func(k *counter, _ event.Event[float64]) error {
			k.State++
			onEvent(k)
			return nil
		},
		OnTimer: func(k *counter, _ event.Index) error {
			k.Emit(k.State)
			return nil
		},
	}
}

func processed(h counters, option Option, keys string, index ...event.Index) func(pipeline) lettered[int] {
	return func(p pipeline) lettered[int] { return ProcessByKey(letters(p, keys, index...), h, option) }
}

func TestTimers(t *testing.T) {
	inFive := counts(func(k *counter) { k.SetTimer(k.Now() + 5) })
	t.Run("after every event at their index", func(t *testing.T) {
		gives(t, "5:{a 3} 10:{a 3}", processed(inFive, Option{}, "aaab", 0, 5, 5, 11))
	})
	t.Run("once each, and ties in the order they were set", func(t *testing.T) {
		gives(t, "5:{b 2} 5:{a 1}", processed(inFive, Option{}, "babc", 0, 0, 0, 9))
	})
	t.Run("up to the last watermark", func(t *testing.T) {
		gives(t, "5:{a 1}", processed(inFive, Option{}, "abc", 0, 1, 5))
	})
	t.Run("they go with a key that expires", func(t *testing.T) {
		gives(t, "5:{a 1}", processed(inFive, ExpireAfter(5), "ab", 0, 20))
		gives(t, "", processed(inFive, ExpireAfter(4), "ab", 0, 20))
	})
	t.Run("at the ends of the range", func(t *testing.T) {
		now := counts(func(k *counter) { k.SetTimer(k.Now()) })
		gives(t, "-9223372036854775808:{a 2} 9223372036854775807:{a 3}", processed(now, Option{}, "aaa", lowest, lowest, highest))
	})
	t.Run("cancelled", func(t *testing.T) {
		moved := counts(func(k *counter) {
			k.CancelTimer(k.Now() + 4)
			k.SetTimer(k.Now() + 5)
		})
		gives(t, "7:{a 3}", processed(moved, Option{}, "aaab", 0, 1, 2, 9))
	})
	t.Run("rows count as ticks", func(t *testing.T) {
		gives(t, "5:{a 6} 6:{a 6}", func(p pipeline) lettered[int] {
			return ProcessByKey(KeyBy(source.Slice(p, counting(6)), func(x float64) (string, float64) { return "a", x }), inFive)
		})
	})
}

func TestForgetAndTheEnd(t *testing.T) {
	h := counts(func(k *counter) {
		k.SetTimer(k.Now() + 5)
		if k.State == 2 {
			k.Forget()
		}
		if k.State == 0 && k.Key == "r" {
			k.State = 10
		}
	})
	h.OnEnd = func(k *counter) error {
		k.Emit(-k.State)
		return nil
	}
	gives(t, "9:{r -10} 9:{b -1}", processed(h, MaxKeys(2), "aarrb", 0, 1, 2, 3, 9))
}

func TestAStateMayPointIntoItself(t *testing.T) {
	type key = Key[int, strings.Builder, string]
	h := Handlers[int, strings.Builder, float64, string]{OnEvent: func(k *key, _ event.Event[float64]) error {
		k.State.WriteString("x") // it panics if the builder has been moved
		if k.Key == 0 {
			k.Emit(k.State.String())
		}
		return nil
	}}
	gives(t, "999:{0 x} 1999:{0 xx}", func(p pipeline) stage.Stream[event.Keyed[int, string]] {
		return ProcessByKey(KeyBy(source.Slice(p, counting(2000)), func(x float64) (int, float64) { return int(x) % 1000, x }), h)
	})
}

func TestTimersNeedNoEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		f := newFeed[event.Keyed[string, float64]](p)
		timers := news(ProcessByKey(f.Stream, counts(func(k *counter) { k.SetTimer(k.Now() + 5) })))
		alarms := news(Sustained(f.Stream, func(float64) bool { return true }, 5))
		defer start(t, p)()
		f.emit(0, event.Keyed[string, float64]{Key: "a"})
		f.advance(5)
		assert.Empty(t, timers()+alarms(), "an event can still come at 5")
		f.advance(6)
		assert.Equal(t, "5:{a 1} 5:{a true}", timers()+" "+alarms())
	})
}

func TestMisusedHandlers(t *testing.T) {
	past := counts(func(k *counter) { k.SetTimer(k.Now() - 1) })
	fails(t, processed(past, Option{}, "a", 7), "ProcessByKey", `at index 7: key "a": SetTimer(6) lies in the past`)

	many := counts(func(k *counter) { k.SetTimer(k.Now() + 100) })
	gives(t, "", processed(many, MaxTimers(3), "abaa", 1, 2, 3, 3))
	fails(t, processed(many, MaxTimers(3), "abab", 1, 2, 3, 4), "ProcessByKey", "at index 4", "limit of 3 timers: raise operators.MaxTimers")

	many.OnTimer = nil
	fails(t, processed(many, Option{}, "a", 1), "the handler OnTimer is nil")
	fails(t, processed(counters{}, Option{}, "a", 1), "ProcessByKey: its handler OnEvent is nil")

	echo := counts(func(k *counter) { k.SetTimer(k.Now()) })
	echo.OnTimer = func(k *counter, at event.Index) error {
		k.SetTimer(at)
		return nil
	}
	fails(t, processed(echo, MaxTimers(100), "a", 1), "more than 100 timers for the index at which they fire")

	echo.OnTimer = func(*counter, event.Index) error { return errors.New("no luck") }
	fails(t, processed(echo, Option{}, "a", 1), `at index 1: key "a": no luck`)
}

func TestAKeyThatWasKept(t *testing.T) {
	var kept *counter
	p := stage.NewPipeline()
	sink.Discard(processed(counts(func(k *counter) {
		if kept != nil {
			kept.Forget()
		}
		kept = k
	}), Option{}, "ab", 1, 2)(p))
	assert.ErrorContains(t, p.Run(t.Context()), "a Key was used outside the handler")
}

func TestEndlessTimersCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	h := counts(func(k *counter) { k.SetTimer(k.Now()) })
	h.OnTimer = func(k *counter, at event.Index) error {
		if at == 1000 {
			cancel()
		}
		k.SetTimer(at + 1)
		return nil
	}
	p := stage.NewPipeline()
	sink.Discard(processed(h, Option{}, "ab", 0, highest)(p))
	assert.ErrorIs(t, p.Run(ctx), context.Canceled)
}

func TestThrottleAndSustained(t *testing.T) {
	gives(t, "0:{a 1} 0:{b 2} 3:{a 5} 9223372036854775807:{a 7}", func(p pipeline) lettered[float64] {
		return Throttle(letters(p, "abaaaaaa", 0, 0, 0, 2, 3, 5, highest, highest), 3)
	})
	notThird := func(x float64) bool { return x != 3 }
	sustained := func(index ...event.Index) func(pipeline) lettered[bool] {
		return func(p pipeline) lettered[bool] { return Sustained(letters(p, "aaaa", index...), notThird, 5) }
	}
	gives(t, "5:{a true} 6:{a false}", sustained(0, 1, 6, 7))
	gives(t, "", sustained(0, 1, 5, 7))
	gives(t, "", sustained(highest-1, highest))

	fails(t, func(p pipeline) lettered[float64] { return Throttle(letters(p, "a", 1), 0) }, "Throttle(0): the span must be positive")
	fails(t, func(p pipeline) lettered[bool] { return Sustained(letters(p, "a", 1), nil, -1) }, "Sustained(-1)", "must be positive", "function is nil")
}

func TestAHandlerCannotChangeItsKey(t *testing.T) {
	h := counts(func(k *counter) {
		k.Emit(len(k.Key))
		k.Key += "x"
	})
	gives(t, "1:{a 1} 2:{a 1}", processed(h, Option{}, "aa", 1, 2))
}
