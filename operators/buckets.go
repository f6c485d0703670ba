package operators

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// Buckets says which events make up each bar of a [Resample]. Make one with
// [Every], [Daily], [Weekly], [Monthly], [EveryDuring], [Sliding], [Sessions],
// [ByCount], [ByThreshold] or [ByClock].
//
// All of them take [DropPartial]. The other options suit these:
//
//	                  Origin  fills  FillLimit  IncludeEnd  StampStart
//	Every, calendars  yes     yes    yes        yes         yes
//	EveryDuring       .       yes    yes        yes         yes
//	Sliding           yes     .      yes        yes         .
//	ByClock           .       yes    .          .           .
//
// Sliding also takes [FlushAll] and [MaxHeld].
type Buckets struct {
	name    string
	err     error
	accepts scope
	fits    func(event.Kind) error

	// One of these four is set.
	grid      func(origin *event.Index) (grid, error)
	clock     func(*stage.Stage) lane
	gap       int64 // between sessions
	threshold float64

	driver  *stage.Stream[float64] // of the threshold; nil to count events
	overlap int64                  // the width of bars that slide along the grid, or 0
}

var (
	errWidthNotPositive = errors.New("the width of a bar must be positive")
	errNilZone          = errors.New("the zone is nil: give time.UTC or one from time.LoadLocation")
)

const forGrids = forOrigin | forFill | forPartial | forStamp | forEnd | forLimit

// check refuses buckets that are not valid, and returns their grid if they have one.
func (b Buckets) check(o *options) grid {
	o.refuse(b.err)
	o.refuse(errIf(b.name == "", errors.New("the buckets are empty: make them with a function such as operators.Every")))
	if b.grid == nil || b.err != nil {
		return nil
	}
	g, err := b.grid(o.origin)
	o.refuse(err)
	if closes, even := g.(evenGrid); even {
		o.refuse(checkOverlap(b.overlap, closes, o))
	}
	return g
}

// fitsKind reports why the buckets do not suit indexes of a kind.
func (b Buckets) fitsKind(kind event.Kind) error {
	if b.fits == nil {
		return nil
	}
	return b.fits(kind)
}

// Every makes bars of one width: [origin + n*width, origin + (n+1)*width), where
// the [Origin] is 0 unless given. The width is a duration on a stream of times, and
// a number on one of ticks. The row numbers of a positional stream count as ticks.
// For a number of events, see [ByCount].
func Every[S event.Span](width S) Buckets {
	span := offset.Of(width)
	return Buckets{
		name:    call("Every", span.String()),
		err:     errIf(width <= 0, errWidthNotPositive),
		accepts: forGrids,
		fits:    fitsOrCountsRows(span),
		grid: func(origin *event.Index) (grid, error) {
			g := evenGrid{width: span.N}
			if origin != nil {
				g.phase = floorMod(int64(*origin), g.width)
			}
			return g, nil
		},
	}
}

// fitsOrCountsRows checks a span that may also count the rows of a positional stream.
func fitsOrCountsRows(span offset.Span) func(event.Kind) error {
	return func(kind event.Kind) error {
		if kind == event.Positional && !span.Duration {
			return nil
		}
		return span.Fits(kind)
	}
}

// Daily makes a bar of each calendar day in a zone, however many hours it has. A
// day starts at midnight, or at the [Origin]'s time of day in that zone.
func Daily(zone *time.Location) Buckets { return calendarBuckets("Daily", zone, 0, 1) }

// Weekly is [Daily] for weeks, which start on Monday or on the [Origin]'s weekday.
func Weekly(zone *time.Location) Buckets { return calendarBuckets("Weekly", zone, 0, 7) }

// Monthly is [Daily] for months, which start on the first or on the [Origin]'s day.
func Monthly(zone *time.Location) Buckets { return calendarBuckets("Monthly", zone, 1, 0) }

func calendarBuckets(name string, zone *time.Location, months, days int) Buckets {
	return Buckets{
		name:    call(name, zone.String()),
		err:     errIf(zone == nil, errNilZone),
		accepts: forGrids,
		fits:    needsTimes,
		grid:    func(origin *event.Index) (grid, error) { return newCalendar(zone, months, days, origin) },
	}
}

// ByCount makes a bar of every n events, NaN or not, stamped with the index of
// the last. An open bar holds the watermark back, unless [DropPartial] is given.
func ByCount(n int) Buckets {
	return Buckets{
		name:      call("ByCount", strconv.Itoa(n)),
		err:       errIf(n < 1, errors.New("a bar needs at least 1 event")),
		accepts:   forPartial,
		threshold: float64(n),
	}
}

// ByThreshold is [ByCount] with a weight for each event, such as its volume, from
// a driver in lockstep with the data. A bar ends with the event that brings the
// total to the threshold, and the total restarts at 0. A NaN adds nothing, and a
// negative weight subtracts: map signed volumes through [math.Abs].
func ByThreshold(driver stage.Stream[float64], threshold float64) Buckets {
	return Buckets{
		name:      fmt.Sprintf("ByThreshold(%v)", threshold),
		err:       errIf(!(threshold > 0) || math.IsInf(threshold, 0), errors.New("the threshold must be positive and finite")),
		accepts:   forPartial,
		threshold: threshold,
		driver:    &driver,
	}
}

// ByClock makes a bar of the events in (previous tick, tick] for each event of
// another stream, such as a ticker, and stamps it with that tick. What follows
// the last tick is dropped. Unless empty bars are filled, the bars end with the
// first tick after the data.
func ByClock[T any](ticks stage.Stream[T]) Buckets {
	return Buckets{
		name:    "ByClock",
		accepts: forFill | forPartial,
		clock:   func(s *stage.Stage) lane { return laneOf(stage.In(s, ticks)) },
	}
}
