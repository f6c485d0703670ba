package operators_test

import (
	"context"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

type (
	floatPart = Part[float64, float64, float64, float64]
	sample    = event.Event[float64]
)

// asker sends each input.
var asker = floatPart{OnInput: func(_ *float64, e sample, send func(float64) error) error { return send(e.Value) }}

// teller answers each message with the latest input.
var teller = floatPart{
	OnInput: func(latest *float64, e sample, _ func(float64) error) error {
		*latest = e.Value
		return nil
	},
	OnMessage: func(latest *float64, _ sample, send func(float64) error) error { return send(*latest) },
}

// echo sends each input, and answers each message so many times. It ignores the
// errors of send.
func echo(times int) floatPart {
	part := asker
	part.OnMessage = func(_ *float64, e sample, send func(float64) error) error {
		for range times {
			_ = send(e.Value)
		}
		return nil
	}
	return part
}

func second[A, B any](_ A, b B) B { return b }

func TestAMessageArrivesAfterTheInputAtItsIndexAndNotAfterTheEnd(t *testing.T) {
	gives(t, "3:3 5:4 5:4", func(p pipeline) floats { return second(Loop(numbered(p, 1, 3, 3, 5), asker, teller, 2)) })
}

func TestMessagesArriveOnTheWatermarkOfASilentFeed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline()
		in := newFeed[float64](p)
		asked, told := Loop(in.Stream, asker, teller, 5)
		questions, answers := news(asked), news(told)
		defer start(t, p)()
		in.emit(10, 1)
		assert.Equal(t, "10:1", questions())
		in.advance(15)
		assert.Empty(t, answers(), "an event at 15 may still come")
		in.advance(16)
		assert.Equal(t, "15:1", answers())
		assert.EqualValues(t, 16, told.Stats().Watermark)
	})
}

func TestALoopThatFeedsItselfIsRefused(t *testing.T) {
	fails(t, func(p pipeline) floats {
		return second(Loop(numbered(p, 0, highest-1), echo(1), echo(1), 1, LoopLimit(100)))
	},
		"Loop(1, LoopLimit(100)): at index 51: it feeds itself: more than 100 messages", "LoopLimit")
	fails(t, func(p pipeline) floats { return second(Loop(numbered(p, 0, 9), echo(20), echo(20), 1, LoopLimit(100))) },
		"at index 2: the plant: more than 100 of its messages are on their way", "LoopLimit")

	p := stage.NewPipeline()
	sink.Discard(second(Loop(numbered(p, 0, highest-1), echo(1), echo(1), 1)))
	assert.ErrorContains(t, p.Run(t.Context()), "more than 1000000 messages")
}

func TestALoopThatFeedsItselfCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p, plant, answers := stage.NewPipeline(), echo(1), 0
	plant.OnMessage = func(_ *float64, _ sample, send func(float64) error) error {
		answers++
		if answers == 1000 {
			cancel()
		}
		return send(0)
	}
	sink.Discard(second(Loop(numbered(p, 0, highest-1), echo(1), plant, 1, LoopLimit(math.MaxInt))))
	require.ErrorIs(t, p.Run(ctx), context.Canceled)
	assert.Less(t, answers, 1100)
}

func TestTheErrorOfAPartNamesIt(t *testing.T) {
	broken := floatPart{OnMessage: func(*float64, sample, func(float64) error) error { return errors.New("no such account") }}
	fails(t, func(p pipeline) floats { return second(Loop(numbered(p, 1, 9), asker, broken, 2)) }, "Loop(2): at index 3: the plant: no such account")
	fails(t, func(p pipeline) floats { return second(Loop(numbered(p, highest), asker, teller, 2)) }, "the strategy: the index of its message overflows")
}

func TestBadLoops(t *testing.T) {
	refused(t, map[string]func(kinds){
		"Loop(0): the delay must be positive":         func(s kinds) { Loop(s.ticks, asker, teller, 0) },
		"Loop(-1s): the delay must be positive":       func(s kinds) { Loop(s.times, asker, teller, -time.Second) },
		"Loop(1): the span 1 needs an index":          func(s kinds) { Loop(s.rows, asker, teller, 1) },
		"the duration 1s needs a stream of times":     func(s kinds) { Loop(s.ticks, asker, teller, time.Second) },
		"Loop(1): LoopLimit(0): must be at least 1":   func(s kinds) { Loop(s.ticks, asker, teller, 1, LoopLimit(0)) },
		"Loop(1): the option OnAny does not apply to": func(s kinds) { Loop(s.ticks, asker, teller, 1, OnAny()) },
	})
}
