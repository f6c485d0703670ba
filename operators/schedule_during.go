package operators

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/operators/internal/civil"
	"github.com/braid/braid/stage"
)

// During passes the events that lie within opening hours. It needs a stream of
// times. Bars that [Resample] stamped at their close count as lying just before it,
// so the bar that ends at the close passes and the one that ends at the opening
// does not; give [IncludeEnd] for other such bars.
func During[T any](s stage.Stream[T], hours Schedule, opts ...Option) stage.Stream[T] {
	o := configure(forEnd, opts)
	t, err := newTimetable(hours)
	o.refuse(err)
	spec := stage.Spec{Name: o.name("During", t.name), Params: t.params, Tuning: holidays, Err: o.err, Pure: true, State: stage.Stateless()}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		return errors.Join(needsTimes(out.Kind), sameColumns(out, in))
	}
	var current period // only spares the work of finding it again
	return stage.Process(s, spec, func(_ context.Context, in event.Batch[T], out *stage.Output[T]) error {
		shift := shiftOf(out.Info(), o)
		for in.Len() > 0 {
			current.moveTo(t, offset.Clamp(in.Index[0], -shift))
			var inPeriod event.Batch[T]
			inPeriod, in = in.Cut(offset.Through(in.Index, offset.Clamp(current.last, shift)))
			if current.Open {
				index, values := out.Reserve(inPeriod.Len())
				copy(index, inPeriod.Index)
				out.Commit(copy(values, inPeriod.Values))
			}
		}
		return nil
	}, nil)
}

// EveryDuring makes bars of one width within opening hours. They count from each
// opening, and the last of the day ends at the close. Events outside the hours are
// dropped, and fills stay inside them.
//
//	09:30 to 16:00, hourly   10:30 11:30 12:30 13:30 14:30 15:30 16:00
//
// Bars are cut by the zone's clocks, so a schedule that is open all day gives bars
// on the local hour, and a width of a day or more gives one bar for each opening.
// It takes the options of [Every], except for [Origin].
//
// An hour that the clocks repeat gives two hourly bars, and one that they skip gives none.
func EveryDuring(width time.Duration, hours Schedule) Buckets {
	t, err := newTimetable(hours)
	return Buckets{
		name:    call("EveryDuring", width.String(), t.name),
		err:     errors.Join(err, errIf(width <= 0, errWidthNotPositive)),
		accepts: forGrids &^ forOrigin,
		fits:    needsTimes,
		grid:    func(*event.Index) (grid, error) { return &openGrid{hours: t, width: width}, nil },
	}
}

// openGrid cuts each session into bars, and has one closed bucket between sessions.
type openGrid struct {
	hours  *timetable
	width  time.Duration
	recent atomic.Pointer[period] // workers share it
}

func (g *openGrid) periodOf(at event.Index) *period {
	p := g.recent.Load()
	if p == nil || at < p.first || at > p.last {
		p = new(g.hours.periodOf(at))
		g.recent.Store(p)
	}
	return p
}

func (g *openGrid) String() string { return fmt.Sprintf("every %v during %s", g.width, g.hours.params) }

func (g *openGrid) around(at event.Index) (start, end bound) {
	p := g.periodOf(at)
	from, to := p.Start, p.End
	if p.Open {
		from, to = p.Bar(at.Time(), g.width)
	}
	return boundAt(from, math.MinInt64), boundAt(to, math.MaxInt64)
}

func (g *openGrid) closed(at event.Index) bool { return !g.periodOf(at).Open }

// whole counts only whole weeks, takes every special day for a holiday, and allows
// for the changes of the clocks.
func (g *openGrid) whole(distance uint64) uint64 {
	const week, change = 7 * civil.Day, 2 * time.Hour
	var sessions int64
	for _, open := range g.hours.Weekdays {
		if open {
			sessions += int64(distance/uint64(week)) - 2
		}
	}
	sessions -= int64(len(g.hours.Closes))
	bars := max((g.hours.Close-g.hours.Open-change)/g.width, 1)
	return uint64(max(sessions, 0)) * uint64(bars)
}
