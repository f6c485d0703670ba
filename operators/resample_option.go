package operators

import (
	"fmt"
	"reflect"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// fill says what an empty bucket gives.
type fill uint8

const (
	fillNothing fill = iota
	fillNaN
	fillCarry
	fillFlat
)

const defaultFillLimit = 1_000_000

// Origin puts a boundary of [Every], [Daily], [Weekly] or [Monthly] at an index or
// a time, and starts the clocks of [Silence] there. A stream of times refuses an
// int other than 0, since Origin(9) is neither nine o'clock nor a date.
func Origin[I int | int64 | event.Index | time.Time](at I) Option {
	var index event.Index
	var err error
	text, isTime := fmt.Sprint(at), false
	switch v := any(at).(type) {
	case int:
		index = event.Index(v)
	case int64:
		index = event.Index(v)
	case event.Index:
		index = v
	case time.Time:
		index, err = event.FromTime(v)
		text, isTime = v.Format(time.RFC3339Nano), true
	}
	_, isInt := any(at).(int)
	opt := flag(call("Origin", text), forOrigin, func(o *options) { o.origin, o.originIsTime, o.originIsInt = &index, isTime, isInt })
	opt.err = err
	return opt
}

// IncludeEnd makes the buckets of a width or a calendar (start, end], as they are
// for bars that [Resample] made. Give it for other bars that are stamped at their
// close. Bars that are stamped at their start, as most files' are, hold the future:
// [Delay] them by their width first.
//
// Bars that Resample made need it too, once they have been merged or combined with a stream
// that is not bars.
func IncludeEnd() Option {
	return flag("IncludeEnd", forEnd, func(o *options) { o.includeEnd = true })
}

// FillNaN makes [Resample] emit NaN for each empty bucket, from the first event
// up to the watermark. By default empty buckets are skipped.
func FillNaN() Option { return flag("FillNaN", forFill, func(o *options) { o.fill = fillNaN }) }

// FillCarry is [FillNaN], but repeats the last bar.
func FillCarry() Option { return flag("FillCarry", forFill, func(o *options) { o.fill = fillCarry }) }

// FillFlat is [FillNaN] for candles: every price of an empty bar is the previous
// close, and its volume is 0.
func FillFlat() Option { return flag("FillFlat", forFill, func(o *options) { o.fill = fillFlat }) }

// FillLimit sets how many empty buckets of a width or a calendar may be filled in
// a row. A longer gap, as one stray timestamp makes, fails the run as soon as it
// is known. The default is 1,000,000.
func FillLimit(buckets int) Option {
	return bounding("FillLimit", forLimit, buckets, func(o *options) { o.fillLimit = buckets })
}

// DropPartial makes [Resample] drop the bar that is still open at the end.
func DropPartial() Option {
	return flag("DropPartial", forPartial, func(o *options) { o.dropPartial = true })
}

// FlushAll emits at the end of the input, or of a drain, all that more time would bring if no more events came. That is
// for stored data: each of the last [Sliding] bars, the last windows of [WindowJoin] and [WindowUntil], and the last
// timeouts of [JoinWithin]. They keep the indexes that they would have had.
func FlushAll() Option { return flag("FlushAll", forFlush, func(o *options) { o.flushAll = true }) }

// StampStart stamps bars of a width or a calendar at their start, for export to
// tools that expect that. Such a bar holds the future, so joining it with
// anything but bars that were cut and stamped the same way is a wiring error.
func StampStart() Option {
	return flag("StampStart", forStamp, func(o *options) { o.stampStart = true })
}

// filler returns the function that makes an empty bar from the one before it, or
// nil if empty bars are skipped. It refuses a fill that does not suit f.
func filler[In, Out any](f window.Func[In, Out], o *options) func(last Out) Out {
	switch o.fill {
	case fillNaN:
		none, ok := f.NaN()
		o.refuse(errIf(!ok, fmt.Errorf("FillNaN needs a NaN, but a %v has none", reflect.TypeFor[Out]())))
		return func(Out) Out { return none }
	case fillCarry:
		return func(last Out) Out { return last }
	case fillFlat:
		flat, ok := any(flatBar).(func(Out) Out)
		o.refuse(errIf(!ok, fmt.Errorf("FillFlat needs candles, but the bars are of type %v", reflect.TypeFor[Out]())))
		return flat
	default:
		return nil
	}
}

func flatBar(last event.Bar) event.Bar {
	return event.Bar{Open: last.Close, High: last.Close, Low: last.Close, Close: last.Close}
}
