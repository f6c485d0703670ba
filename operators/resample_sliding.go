package operators

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/window"
)

// Sliding makes bars that overlap, such as the last five minutes every ten
// seconds. At each multiple c of the step there is a bar of [c - width, c),
// stamped c.
//
//	index       0  1  2  3  4  5  6
//	s           1  2  .  4  .  .  .
//	4, 2, sum   .  .  3  .  7  .  4
//
// Empty bars are skipped, and a key is held only while it has an event in the
// next one. The end of the input flushes the next close only, unless it is given [FlushAll].
//
// Sums, moments, extrema, counts and the other functions that have a
// [window.Merger] cost the same whatever width/step is. With any other, the events
// are held and each bar is reduced from them.
//
// It takes [Origin], [DropPartial], [IncludeEnd] and [MaxHeld]. Since a lone event
// gives width/step bars, that may be at most the [FillLimit].
func Sliding[S event.Span](width, step S) Buckets {
	b := Every(step)
	b.name = call("Sliding", offset.Of(width).String(), offset.Of(step).String())
	b.err = errors.Join(
		errIf(width <= 0, errWidthNotPositive),
		errIf(step <= 0, errors.New("the step between bars must be positive")))
	b.accepts = forOrigin | forPartial | forEnd | forLimit | forHeld | forFlush
	b.overlap = int64(width)
	return b
}

// checkOverlap refuses sliding bars that would repeat an event too often, as a
// step given in the wrong unit does.
func checkOverlap(width int64, closes evenGrid, o *options) error {
	if width/closes.width <= int64(o.fillLimit) {
		return nil
	}
	return fmt.Errorf("each event would lie in %d bars, more than the limit of %d: check the width and the step, or raise operators.FillLimit",
		width/closes.width, o.fillLimit)
}

// slidingRule keeps each key's events from the start of the next bar on. When that bar closes
// they are all in it, since no later event has been taken. The bound of an event is the end of
// its pane, and that of a tick the start of the bar after.
func slidingRule[In, Out, E any](r *resampler, f window.Func[In, Out], pack packer[Out, E]) keyed.Rule[keyed.Trail[In, Out], E] {
	type key = keyed.Key[keyed.Trail[In, Out], E]
	trails := keyed.NewTrails(f)
	rule := keyed.Rule[keyed.Trail[In, Out], E]{
		Held: &trails.Held, Form: trails,
		OnEvent: keyed.Runs(func(k *key, at []event.Index, in []In) int {
			// Samples that pass the limit go one by one, so that the error has the right index.
			n := min(len(in), max(r.maxHeld-trails.Held, 1))
			if r.forming {
				n = 1
			}
			trails.Add(k.State(), k.Bound(), at[:n], in[:n])
			if r.forming {
				k.Reply(pack(trails.Result(k.State()), k.Now(), true))
			}
			return n
		}),
		OnTick: func(k *key) {
			k.Emit(pack(trails.Result(k.State()), k.Now(), false))
			trails.Evict(k.State(), k.Bound())
			if k.State().Empty() {
				k.Forget()
			}
		},
	}
	if trails.Merges() && !r.forming {
		rule.OnEvent = keyed.Absorbing(rule.OnEvent, (*keyed.Trail[In, Out]).AddToOpen)
	}
	return rule
}

// cutSliding walks the closes of sliding bars. Its bucket is the step that ends with the next.
func (r *resampler) cutSliding(in *keyed.Lane) {
	e, next := r.engine, &r.bucket
	var starts grid // of the bars, where panes are cut
	if closes, valid := r.grid.(evenGrid); valid {
		starts = closes.starts(r.buckets.overlap)
	}
	step := func() error {
		next.begin(r.grid, in.Info(), r.options)
		events := in.Peek()
		for events.Len() > 0 {
			at := events.Index[0]
			if err := r.slideTo(at, in, e.Pause); err != nil {
				return err
			}
			if !next.fits {
				return atIndex(in.Info().Kind, at, errStampOverflows)
			}
			pane := *next
			pane.moveTo(starts, at)
			var inPane untyped.Batch
			inPane, events = events.Cut(offset.Through(events.Index, min(pane.last, next.last)))
			in.Skip(inPane.Len())
			if at < r.firstInBar() {
				continue // the step is longer than the width, and they lie between two bars
			}
			r.hasKeys = true
			e.SetBound(pane.last)
			if err := e.Feed(inPane); err != nil {
				return err
			}
		}
		err := r.slideTo(events.Watermark, in, e.Pause)
		if !r.forming {
			e.SetWatermark(next.stamp)
		}
		return err
	}
	flush := func() error {
		if r.dropPartial {
			return nil
		}
		if r.flushAll { // no checkpoint can be taken in the middle of an end
			return r.slideTo(math.MaxInt64, in, func() error { return nil })
		}
		e.SetBound(math.MinInt64)
		return e.Tick(next.stamp)
	}
	e.Do(step, flush)
}

// firstInBar returns the lowest index in the next sliding bar.
func (r *resampler) firstInBar() event.Index {
	return offset.Clamp(r.bucket.stamp, r.bucket.shift-r.buckets.overlap)
}

// slideTo emits the bars that close at or before an index.
func (r *resampler) slideTo(at event.Index, in *keyed.Lane, pause func() error) error {
	for e, next := r.engine, &r.bucket; next.last < at; {
		if !r.hasKeys {
			next.moveTo(r.grid, at)
			return nil
		}
		stamp := next.stamp
		next.moveTo(r.grid, next.last+1)
		e.SetBound(r.firstInBar())
		if err := e.Tick(stamp); err != nil {
			return err
		}
		latest, _ := e.LastEvent()
		r.hasKeys = latest >= r.firstInBar()
		if !next.fits && r.hasKeys {
			return atIndex(in.Info().Kind, latest, errStampOverflows)
		}
		if err := pause(); err != nil {
			return err
		}
	}
	return nil
}
