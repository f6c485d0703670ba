package source

import (
	"context"
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// Ticker emits the time at every multiple of period since 1970, from the start
// of the run until it is stopped. Each tick carries its scheduled time, and none
// is skipped: after a hold-up, those that are due follow at once. Its watermark
// is its next tick, so it never keeps a join waiting. After a checkpoint it goes on
// from there, with the ticks that fell due while the process was down.
func Ticker(p *stage.Pipeline, period time.Duration) stage.Stream[time.Time] {
	c := stage.SourceConfig{Name: fmt.Sprintf("Ticker(%v)", period), Kind: event.Times}
	if period <= 0 {
		refuse(&c, "the period must be positive")
	}
	return stage.Resumable(p, c, func(ctx context.Context, e *stage.Emitter[time.Time], place *stage.Place[event.Index]) error {
		tick, resumed := place.Restored()
		if !resumed {
			now := event.Index(e.Now().UnixNano())
			tick = now - now%event.Index(period)
		}
		timer := time.NewTimer(period)
		defer timer.Stop()
		for {
			place.Set(tick)
			next, ok := offset.Add(tick, int64(period))
			if !ok {
				return fmt.Errorf("the next tick lies after %s, the last time that an index can hold", event.Times.Format(tick))
			}
			tick = next
			e.Advance(tick)
			timer.Reset(tick.Time().Sub(e.Now()))
			select {
			case <-timer.C:
			case <-ctx.Done():
				return nil
			}
			if err := e.Emit(tick, tick.Time()); err != nil {
				return err
			}
		}
	})
}
