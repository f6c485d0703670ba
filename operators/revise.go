package operators

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Revision is a bar as [ReviseByKey] knows it so far. It replaces any earlier one with the same key, Start and End.
type Revision[T any] struct {
	// Start and End are own times. A session runs from its first event until the gap after its last.
	Start, End event.Index
	// N counts the bar's earlier emissions. It is -1 if the bar is withdrawn.
	N     int
	Value T
}

// Withdrawn reports that a session is no more, since a late event has made it longer or has joined it
// to another. It has no Value. The session that takes its place is emitted after it.
func (r Revision[T]) Withdrawn() bool { return r.N < 0 }

// ReviseByKey makes bars of events that carry their own times and arrive in any order, as from a
// device that uploads its backlog. Each key has its own clock: the highest own time that it has shown.
// A bar is emitted when that clock passes its end, and again for each late event that falls in it.
//
//	index      1  2  3    4    5
//	own time   3  7  12   5    14
//	value      1  2  10   4    20
//	10, sum    .  .  3    7    .    and 30 at the end
//
// A result is stamped with the index at which it is known, and the rows of a positional stream count as ticks.
// The last revision of each bar has the same bits as [ResampleByKey] of that key's events sorted by
// their own times, with ties in the order of their arrival.
//
// An event that is more than keep behind its key's clock goes to tooLate, which fails the run if no sink reads it.
// One that is more than keep ahead may have a wild timestamp. It closes the bars before it and gets its own, but it moves
// the clock only if the key's next event is that far ahead too.
//
// The buckets may be of a width or a calendar, [Sliding] or [Sessions]. It takes [CloseAfter] for keys that
// fall silent, and [ExpireAfter], which also forgets them. Both count on the stream's index. It also takes [MaxKeys],
// [MaxHeld] and [Workers], and as far as they suit the buckets [Origin], [IncludeEnd], [DropPartial] and [FlushAll].
//
// A device that was away for longer than keep may send one present reading, and then its
// backlog in order. None of that is too late.
//
// # Cost
//
// A key holds its events for keep, and those of a bar that is still open. Once a bar has
// about a thousand events that are older than keep, it holds their result instead. That
// needs a function whose state a checkpoint can hold, as all built-in ones are. Sliding
// bars hold their events for keep plus their width. [MaxHeld] bounds the events and bars of
// all keys.
//
// A late event costs a pass over its bar, or over each of its sliding bars. A backlog that
// comes in order does not, unless the bars slide. A sliding bar is also emitted again if a
// late event in an earlier bar changes its last bits. A checkpoint saves all the events of
// each key that has changed.
func ReviseByKey[K comparable, In, Out any, S event.Span](s stage.Stream[event.Keyed[K, event.Event[In]]], buckets Buckets,
	f window.Func[In, Out], keep S, opts ...Option,
) (bars stage.Stream[event.Keyed[K, Revision[Out]]], tooLate stage.Stream[event.Keyed[K, event.Event[In]]]) {
	plan := newRevisePlan(buckets, offset.Of(keep), functionOf(f), opts)
	e := keyed.New(plan.spec(functionOf(f)), plan.config(), func() keyed.Rule[backlogged[In, Out], revised[In, Out]] { return reviseRule(plan, f) })
	keyed.Input(e, s)
	revisions, late := stage.Out[event.Keyed[K, Revision[Out]]](e.Stage), stage.Out[event.Keyed[K, event.Event[In]]](e.Stage)
	plan.lateIsRead = late.Read
	keyed.Routed(e, revisions.BatchSize, func(at event.Index, r *event.Keyed[K, revised[In, Out]]) {
		if r.Value.isTooLate {
			late.Emit(at, event.Keyed[K, event.Event[In]]{Key: r.Key, Value: r.Value.tooLate})
		} else {
			revisions.Emit(at, event.Keyed[K, Revision[Out]]{Key: r.Key, Value: r.Value.bar})
		}
	})
	e.Run()
	if len(f.Columns()) == 0 || !holdsRow(pairOf[In, Out]().a, nil) {
		return revisions.Stream(), late.Stream()
	}
	// The outputs of one stage have one list of columns, but these rows have their input's.
	spec := stage.Spec{Name: "TooLate", Pure: true, State: stage.Stateless(), Describe: func(out *stage.Info, _ []stage.Info) error {
		out.Columns = *plan.inputColumns.Load()
		return nil
	}}
	return revisions.Stream(), stage.Map(late.Stream(), spec, copyBatch)
}

func copyBatch[T any](_ context.Context, in event.Batch[T], out []T) error {
	copy(out, in.Values)
	return nil
}

// CloseAfter makes [ReviseByKey] emit the open bar of a key that has had no event for more than a span of the
// stream's index. The key is kept, so the bar is revised if more of its events come.
func CloseAfter[S event.Span](silence S) Option {
	span := offset.Of(silence)
	return distance("CloseAfter", forClosing, span, func(o *options) { o.closeAfter = &span })
}

// revisePlan is the parameters of a ReviseByKey. Its methods keep a key's times and bars, whatever the types.
type revisePlan struct {
	*options
	buckets     Buckets
	grid, panes grid // the ends of the bars, and the starts of those that slide; nil for sessions
	step        int64
	shift       int64 // see shiftOf
	keep        offset.Span
	ownKind     event.Kind

	lateIsRead   func() bool
	inputColumns atomic.Pointer[[]string]
}

func newRevisePlan(buckets Buckets, keep offset.Span, f function, opts []Option) *revisePlan {
	accepts := buckets.accepts&^(forFill|forStamp) | forKeys | forHeld | forClosing
	if buckets.overlap == 0 { // it fills nothing, so the limit is only that of a sliding bar's steps
		accepts &^= forLimit
	}
	o := configure(accepts, opts)
	p := &revisePlan{options: o, buckets: buckets, grid: buckets.check(o), keep: keep, shift: int64(bit(o.includeEnd)), ownKind: event.Ticks}
	o.refuse(errIf(keep.N < 0, errors.New("the span to keep cannot be negative")))
	o.refuse(errIf(buckets.clock != nil || buckets.threshold > 0, errors.New("its buckets must be of a width or a calendar, sliding, or sessions")))
	if closes, even := p.grid.(evenGrid); even && buckets.overlap > 0 {
		p.panes, p.step = closes.starts(buckets.overlap), closes.width
	}
	// Only the parameters tell whether the own times are times or ticks, so they must agree.
	fits := func(kind event.Kind) error {
		own := options{origin: o.origin, originIsTime: o.originIsTime, originIsInt: o.originIsInt}
		return cmp.Or(buckets.fitsKind(kind), keep.Fits(kind), own.fits(kind), f.Check(kind))
	}
	if buckets.fitsKind(event.Ticks) != nil || keep.Duration || fits(event.Ticks) != nil && fits(event.Times) == nil {
		p.ownKind = event.Times
	}
	if err := fits(p.ownKind); err != nil && f.Check(event.Unknown) == nil {
		o.refuse(fmt.Errorf("its parameters must all suit own times, or all own ticks: %w", err))
	}
	o.refuse(f.Check(event.Unknown))
	return p
}

func (p *revisePlan) spec(f function) stage.Spec {
	spec := stage.Spec{Name: p.name("ReviseByKey", p.buckets.name, f.String(), p.keep.String()), Params: f.Signature(), Tuning: holidays, Err: p.err}
	if p.grid != nil {
		spec.Params += " " + p.grid.String()
	}
	spec.Describe = func(out *stage.Info, in []stage.Info) (err error) {
		for _, span := range []*offset.Span{p.closeAfter, p.expiry} {
			if span != nil {
				err = cmp.Or(err, fitsOrCountsRows(*span)(out.Kind))
			}
		}
		if out.Kind == event.Positional {
			out.Kind = event.Ticks
		}
		p.inputColumns.Store(&in[0].Columns)
		if out.Columns = f.Columns(); out.Columns == nil {
			out.Columns = in[0].Columns
		}
		notBars(out)
		return err
	}
	return spec
}

func (p *revisePlan) config() keyed.Config {
	config := p.engine()
	config.Idle, config.MaxTimers, config.FlushAll = shortest(p.closeAfter, p.expiry), keyed.Most, false
	return config
}

func (p *revisePlan) errTooLate(at event.Index, c *ownClock) error {
	why := "it lies in a bar whose end would overflow"
	if c.isTooLate(at, p.keep.N) {
		why = fmt.Sprintf("it is more than %v behind the key's clock, %s", p.keep, p.ownKind.Format(c.now))
	}
	return fmt.Errorf("the event of %s is too late, as %s. No sink reads such events: keep more, read them, or ignore them with sink.Discard", p.ownKind.Format(at), why)
}
