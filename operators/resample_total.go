package operators

import (
	"cmp"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// total is a running sum that keeps its rounding error, so that ten weights of
// 0.1 reach 1.
type total struct {
	sum  float64 `checkpoint:"sum"`
	lost float64 `checkpoint:"lost"`
}

// fill adds weights until the total reaches the threshold, or n are used. It
// returns how many it used. Nil weights are all 1.
func (t *total) fill(weights []float64, n int, threshold float64) (used int, reached bool) {
	if weights == nil {
		used = int(min(float64(n), threshold-t.sum))
		t.sum += float64(used)
		return used, t.sum >= threshold
	}
	// The weights and the threshold were rounded too: three of 0.3 must reach 0.9.
	enough := threshold * (1 - 0x1p-51)
	for i, w := range weights[:n] {
		if math.IsNaN(w) {
			continue
		}
		// Knuth's two-sum finds what rounding takes from the sum.
		sum := t.sum + w
		part := sum - t.sum
		t.sum, t.lost = sum, t.lost+((t.sum-(sum-part))+(w-part))
		if sum+t.lost >= enough || math.IsInf(sum, 1) {
			return i + 1, true
		}
	}
	return n, false
}

// totalRule ends the bar of a key when its count or total is reached, or the key expires.
func totalRule[In, Out, E any](b *bars[In, Out, E]) keyed.Rule[bar[In, Out], E] {
	type key = barKey[In, Out, E]
	expired := new(event.Index(math.MinInt64))
	b.stage.expired = append(b.stage.expired, expired)
	return b.rule(keyed.Rule[bar[In, Out], E]{
		OnEvent: keyed.Runs(func(k *key, at []event.Index, in []In) int {
			n, reached := b.stage.weigh(&k.State().total, k.Row(), len(in))
			if !reached {
				return b.add(k, at[:n], in[:n])
			}
			b.open(k).Add(at[:n], in[:n])
			b.finish(k, at[n-1], false)
			return n
		}),
		OnIdle: func(k *key) {
			*expired = k.Now()
			b.finish(k, k.Now(), b.stage.dropPartial)
		},
		OnTick: func(k *key) { b.finish(k, k.Now(), false) },
	})
}

// weigh is total.fill for up to n of the step's events, from a row on.
func (r *resampler) weigh(t *total, row, n int) (used int, reached bool) {
	if r.forming {
		n = 1
	}
	if r.buckets.driver == nil {
		return t.fill(nil, n, r.buckets.threshold)
	}
	return t.fill(r.weights[row:], n, r.buckets.threshold)
}

// cutByTotal feeds the rule its events with their weights. A key is held only while its
// bar is open.
func (r *resampler) cutByTotal(data *keyed.Lane) {
	e := r.engine
	l := &lockstep{stage: e.Stage, lanes: []lane{laneFrom(data)}}
	var driver *stage.Input[float64]
	if r.buckets.driver != nil {
		driver = inLockstep(l, *r.buckets.driver)
	}
	flush := func() error {
		if r.dropPartial {
			return nil
		}
		return e.Tick(r.latest)
	}
	e.Do(func() error {
		if driver != nil {
			r.weights = driver.Peek().Values
		}
		events := data.Peek()
		l.rows = r.rows
		rows, mismatch := l.take()
		r.rows = l.rows
		events, _ = events.Cut(len(rows))
		err := e.Feed(events)
		if err == nil && mismatch == nil {
			err = e.Reach(e.Stage.Watermark())
		}
		if err := cmp.Or(err, e.Settle()); err != nil {
			return err
		}
		r.noteLatest()
		if mismatch != nil && e.Stage.Draining() { // the stage stops here without its end, so flush now
			return cmp.Or(flush(), mismatch)
		}
		if e.Len() > 0 && !r.dropPartial {
			e.SetWatermark(r.latest)
		}
		return mismatch
	}, flush)
}

// noteLatest finds the index at which the open bars would be flushed: that of the last
// event, or of a bar that expired since.
func (r *resampler) noteLatest() {
	r.weights = nil
	if last, fed := r.engine.LastEvent(); fed {
		r.latest = max(r.latest, last)
	}
	for _, at := range r.expired {
		r.latest = max(r.latest, *at)
	}
}
