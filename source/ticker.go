package source

import (
	"context"
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
	"github.com/braid/braid/stage"
)

// Ticker emits the time at every multiple of period since 1970, from the start
// of the run until it is stopped. Each tick carries its scheduled time, and none
// is skipped: after a hold-up, those that are due follow at once. Its watermark
// is its next tick, so it never keeps a join waiting.
func Ticker(p *stage.Pipeline, period time.Duration) stage.Stream[time.Time] {
	c := stage.SourceConfig{Name: fmt.Sprintf("Ticker(%v)", period), Kind: event.Times}
	if period <= 0 {
		refuse(&c, "the period must be positive")
	}
	return stage.Source(p, c, func(ctx context.Context, e *stage.Emitter[time.Time]) error {
		now := event.Index(e.Now().UnixNano())
		timer := time.NewTimer(period)
		defer timer.Stop()
		for tick := now - now%event.Index(period); ; {
			var ok bool
			if tick, ok = offset.Add(tick, int64(period)); !ok {
				return fmt.Errorf("the next tick lies after %s, the last time that an index can hold", event.Times.Format(tick))
			}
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
