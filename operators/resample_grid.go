package operators

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

var errStampOverflows = errors.New("the stamp of its bar would overflow")

// bucket is where a cutter stands on its grid.
type bucket struct {
	begun      bool  `checkpoint:"begun"`
	shift      int64 `checkpoint:"shift"` // see shiftOf
	stampStart bool  `checkpoint:"stampStart"`

	last   event.Index `checkpoint:"last"` // the highest index in it
	stamp  event.Index `checkpoint:"stamp"`
	fits   bool        `checkpoint:"fits"`   // the stamp did not overflow
	closed bool        `checkpoint:"closed"` // it gives no bar
}

// begin moves to the first bucket, once the input is known. Later calls do nothing.
func (b *bucket) begin(g grid, in stage.Info, o *options) {
	if b.begun {
		return
	}
	b.begun, b.shift, b.stampStart = true, shiftOf(in, o), o.stampStart
	b.moveTo(g, math.MinInt64)
}

// shiftOf returns how far before its index an event belongs: 1 for a bar that is
// stamped at its close, and otherwise 0.
func shiftOf(in stage.Info, o *options) int64 {
	if o.includeEnd || in.Bars != "" && !in.StartStamped {
		return 1
	}
	return 0
}

// moveTo moves to the bucket that holds an index.
func (b *bucket) moveTo(g grid, at event.Index) {
	at = offset.Clamp(at, -b.shift)
	start, end := g.around(at)
	b.last, b.closed = end.at, g.closed(at)
	if end.fits {
		b.last += event.Index(b.shift - 1)
	}
	b.stamp, b.fits = end.at, end.fits
	if b.stampStart {
		b.stamp, b.fits = start.at, start.fits
	}
}

// cutByGrid walks the buckets of a grid.
func (r *resampler) cutByGrid(in *keyed.Lane) {
	b := &r.bucket
	step := func() error {
		b.begin(r.grid, in.Info(), r.options)
		events := in.Peek()
		for events.Len() > 0 {
			if err := r.walkTo(events.Index[0], in); err != nil {
				return err
			}
			var inBucket untyped.Batch
			inBucket, events = events.Cut(offset.Through(events.Index, b.last))
			in.Skip(inBucket.Len())
			if b.closed {
				continue
			}
			if !b.fits {
				return atIndex(in.Info().Kind, inBucket.Index[0], errStampOverflows)
			}
			if err := r.add(inBucket); err != nil {
				return err
			}
			r.empties = 0
		}
		err := r.walkTo(events.Watermark, in)
		if !r.forming {
			r.engine.SetWatermark(b.stamp)
		}
		return err
	}
	flush := func() error {
		if !r.hasBars || r.dropPartial {
			return nil
		}
		return r.closeAll(b.stamp, b.last)
	}
	r.engine.Do(step, flush)
}

// walkTo closes the buckets before the one that holds an index.
func (r *resampler) walkTo(at event.Index, in *keyed.Lane) error {
	for b := &r.bucket; b.last < at; {
		if !b.closed && !r.idle() {
			if !r.hasBars && !r.mayFill(at) {
				return fmt.Errorf("the gap before index %s has more than %d empty bars: check the indexes and the width, or raise operators.FillLimit",
					in.Info().Kind.Format(at), r.fillLimit)
			}
			if err := r.closeAll(b.stamp, b.last); err != nil {
				return err
			}
		}
		if r.idle() {
			b.moveTo(r.grid, at)
		} else {
			b.moveTo(r.grid, b.last+1)
		}
		if err := r.engine.Pause(); err != nil {
			return err
		}
	}
	return nil
}

// mayFill counts an empty bucket, and reports whether the gap up to an index is short
// enough to fill.
func (r *resampler) mayFill(at event.Index) bool {
	until, next := at, r.bucket.last+1
	if latest, _ := r.engine.LastEvent(); r.expiry != nil {
		if !r.livesTo(latest, r.bucket.last) {
			return true // no key lives to the end of this bucket
		}
		until = max(min(at, offset.Clamp(latest, r.expiry.N)), next)
	}
	r.empties++
	limit, ahead := uint64(r.fillLimit), r.grid.whole(offset.Between(next, until))
	return r.empties <= limit && ahead <= limit-r.empties
}
