package operators

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// barClock is what a Resample remembers for all its keys.
type barClock struct {
	// Of buckets that all keys share.
	bucket  bucket `checkpoint:"bucket"`  // on a grid
	empties uint64 `checkpoint:"empties"` // how many before this one were empty
	hasBars bool   `checkpoint:"hasBars"` // this one has an event
	hasKeys bool   `checkpoint:"hasKeys"` // some may be held for a fill, or for their sliding bars

	// Of totals.
	latest event.Index `checkpoint:"latest"` // see noteLatest
	rows   int         `checkpoint:"rows"`   // that have been paired with a weight
}

// clockRule is for buckets that all keys share. Each ends with a tick, whose bound is the
// highest index in it.
func clockRule[In, Out, E any](b *bars[In, Out, E]) keyed.Rule[bar[In, Out], E] {
	type key = barKey[In, Out, E]
	return b.rule(keyed.Rule[bar[In, Out], E]{
		OnEvent: b.quickly(keyed.Runs(b.add), math.MaxInt64),
		OnIdle:  func(*key) {}, // its bar may be open, so it stays until a tick
		OnTick: func(k *key) {
			switch s := k.State(); {
			case s.reducer != nil:
				b.finish(k, k.Now(), false)
			case b.empty == nil || !b.stage.livesTo(k.Last(), k.Bound()):
				k.Forget()
			default:
				k.Emit(b.pack(b.empty(s.last), k.Now(), false))
			}
		},
	})
}

// livesTo reports whether a key whose latest event is at one index has not expired by another.
func (r *resampler) livesTo(last, at event.Index) bool {
	return r.expiry == nil || offset.Clamp(last, r.expiry.N) >= at
}

// add feeds events of the current bucket.
func (r *resampler) add(events untyped.Batch) error {
	r.hasBars = r.hasBars || events.Len() > 0
	return r.engine.Feed(events)
}

// idle reports whether closing the bucket would do nothing.
func (r *resampler) idle() bool { return !r.hasBars && !r.hasKeys }

// closeAll ends the bucket, whose highest index is last.
func (r *resampler) closeAll(stamp, last event.Index) error {
	if r.idle() {
		return nil
	}
	latest, _ := r.engine.LastEvent()
	r.hasKeys = r.fill != fillNothing && (r.hasBars || r.livesTo(latest, last))
	r.hasBars = false
	r.engine.SetBound(last)
	return r.engine.Tick(stamp)
}

// cutByClock closes a bucket at each tick. The clock is the stage's first input,
// and the stage ends with it; with forming bars, once the data has caught up.
func (r *resampler) cutByClock(data *keyed.Lane) {
	e, clock := r.engine, r.ticks
	// addThrough takes the data that surely belongs to the next tick, and gives the
	// watermark: no finished bar comes before that tick.
	addThrough := func(tick event.Index) error {
		if !r.forming {
			e.SetWatermark(tick)
		}
		events := data.Peek()
		events, _ = events.Cut(offset.Through(events.Index, tick))
		data.Skip(events.Len())
		return r.add(events)
	}
	e.Do(func() error {
		for _, tick := range clock.inHand() {
			if err := addThrough(tick); err != nil || !data.Passed(tick) {
				return err
			}
			if err := r.closeAll(tick, tick); err != nil {
				return err
			}
			clock.Skip(1)
			if pastData := data.Done() && data.Peek().Watermark <= tick; pastData && r.idle() {
				e.SetWatermark(tick)
				return stage.ErrStopped
			}
			if err := e.Pause(); err != nil {
				return err
			}
		}
		err := addThrough(clock.mark())
		if err == nil && clock.Done() && data.Passed(clock.mark()) {
			e.SetWatermark(clock.mark())
			return stage.ErrStopped
		}
		return err
	}, nil)
}
