package keyed

import (
	"math"

	"github.com/braid/braid/internal/base/offset"
)

// Pause is [stage.Stage.Pause], for a step that may tick many times. It does nothing until
// the ticks may have given a batch, or in the middle of a round.
func (e *Engine) Pause() error {
	if len(e.round.tasks) > 0 || e.swept < min(e.out.BatchSize(), 1024) {
		return nil
	}
	e.swept = 0
	if err := e.Settle(); err != nil {
		return err
	}
	return e.Stage.Pause()
}

// firingsPerStride is about how many timers fire between two pauses of [Engine.RunPaced].
const firingsPerStride = 1 << 13

// RunPaced is [Engine.Run] for one input, and a rule whose timers set timers. A gap in the
// input can then make a step of any length. So it goes through the indexes in strides, and
// lets a checkpoint be taken between them. A stride is short until it has proved too short.
func (e *Engine) RunPaced() {
	in, stride := e.inputs[0], int64(1)
	e.Do(func() error {
		for {
			events, from := in.Peek(), e.now
			if events.Len() > 0 && e.timerCount() == 0 {
				from = events.Index[0]
			}
			until, before := offset.Clamp(from, stride), e.firings()
			if until >= events.Watermark || events.Len() == 0 && e.timerCount() == 0 {
				return e.Step()
			}
			events, _ = events.Cut(offset.Below(events.Index, until))
			in.Skip(events.Len())
			if err := e.Feed(events); err != nil {
				return err
			}
			if err := e.Reach(until); err != nil {
				return err
			}
			if err := e.Settle(); err != nil {
				return err
			}
			stride = nextStride(stride, e.firings()-before)
			if err := e.Stage.Pause(); err != nil {
				return err
			}
		}
	}, e.End)
}

func nextStride(stride int64, firings uint64) int64 {
	switch {
	case firings > 2*firingsPerStride:
		return max(stride/int64(firings/firingsPerStride), 1)
	case firings < firingsPerStride:
		return min(stride, math.MaxInt64/2) * 2
	}
	return stride
}

func (e *Engine) timerCount() (timers int) {
	for _, s := range e.shards {
		timers += s.timers.len()
	}
	return timers
}

func (e *Engine) firings() (n uint64) {
	for _, s := range e.shards {
		n += s.firings
	}
	return n
}
