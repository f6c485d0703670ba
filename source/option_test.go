package source_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestOptionsThatAreWrong(t *testing.T) {
	one := []int{1}
	for want, opts := range map[string][]source.Option{
		"cannot be negative":                              {source.Lateness(-1)},
		"source.MaxJump(0): must be positive":             {source.MaxJump(0)},
		"source.IdleTimeout(0): must be positive":         {source.IdleTimeout(0)},
		"source.DropOldest(0): must be positive":          {source.DropOldest(0)},
		"a duration needs a stream of times":              {source.Lateness(time.Second)},
		"add the option source.Times":                     {source.IdleTimeout(time.Second)},
		"stamped on arrival are never out of order":       {source.OnArrival(), source.MaxJump(5)},
		"the function for late events is nil":             {source.OnLate[int](nil)},
		"Event[string]), but the source's values are int": {source.OnLate(func(event.Event[string]) {})},
	} {
		p := stage.NewPipeline()
		source.Indexed(p, one, []event.Index{1}, opts...)
		assert.ErrorContains(t, p.Run(t.Context()), want)
	}
}

func TestArgumentsThatAreWrong(t *testing.T) {
	p, one := stage.NewPipeline(), []int{1}
	source.Indexed(p, one, nil)
	source.Timed(p, one, make([]time.Time, 2))
	source.Slice(p, one, source.Times())
	source.Slice(p, one, source.Lateness(1))
	source.Chan[int](p, nil)
	source.Push[int](p, nil)
	source.Seq[int](p, nil)
	source.Ticker(p, 0)
	assert.EqualError(t, p.Run(t.Context()), `Indexed: 1 values but 0 indexes
Timed: 1 values but 2 indexes
Slice: source.Times needs an index, but the stream is positional
Slice #2: a lateness, jump bound or idle timeout needs an index, but the stream is positional
Chan: the channel is nil
Push: its function is nil
Seq: the iterator is nil
Ticker(0s): the period must be positive`)
}
