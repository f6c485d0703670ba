package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// cutByClock closes a bucket at each tick. The clock is the stage's first input,
// and the stage ends with it; with forming bars, once the data has caught up.
func cutByClock[T any, K comparable, In, Out, E any](from stage.Stream[T], spec stage.Spec, ticks func(*stage.Stage) lane, book *barBook[T, K, In, Out, E]) {
	if !book.forming {
		spec.Order = stage.WithFirst
	}
	s := book.newStage(spec, stage.Remember(&book.bookState))
	clock, data := ticks(s), stage.In(s, from)
	// addThrough takes the data that surely belongs to the next tick.
	addThrough := func(at event.Index) error {
		events := data.Peek()
		events, _ = events.Cut(offset.Through(events.Index, at))
		data.Skip(events.Len())
		return book.add(events)
	}
	// promise gives the watermark: no finished bar comes before the next tick.
	promise := func(tick event.Index) {
		if !book.forming {
			book.out.SetWatermark(tick)
		}
	}
	step := func(ctx context.Context) error {
		for _, tick := range clock.inHand() {
			promise(tick)
			if err := addThrough(tick); err != nil {
				return err
			}
			if !data.Passed(tick) {
				return nil
			}
			book.closeAll(tick, tick)
			clock.Skip(1)
			pastData := data.Done() && data.Peek().Watermark <= tick
			if pastData && book.idle() || ctx.Err() != nil {
				book.out.SetWatermark(tick)
				return stage.ErrStopped
			}
		}
		promise(clock.mark())
		err := addThrough(clock.mark())
		if err == nil && clock.Done() && data.Passed(clock.mark()) {
			book.out.SetWatermark(clock.mark())
			return stage.ErrStopped
		}
		return err
	}
	s.Do(book.settled(step), nil)
}
