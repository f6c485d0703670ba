package graphs

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// For opening hours, a tick is an hour and tick 0 is midnight on Thursday 1
// January 1970. The hours are 09:00 to 17:00, except on Sundays and one holiday.
const (
	opens, closes = 9, 17
	holiday       = 5
	hour          = event.Index(time.Hour)
)

var shop = operators.Schedule{
	Zone: time.UTC, Open: "09:00", Close: "17:00", Holidays: []string{"1970-01-06"},
	Days: []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday},
}

func modulo(a, b event.Index) event.Index { return (a%b + b) % b }

func isOpen(at event.Index) bool {
	clock := modulo(at, 24)
	day := (at - clock) / 24
	return opens <= clock && clock < closes && modulo(day, 7) != 3 && day != holiday
}

func isOpening(at event.Index) bool { return isOpen(at) && !isOpen(at-1) }

// inHours wires f to the stream with its ticks as hours, and turns them back.
func inHours(s stream, f func(stream) stream) stream {
	times := rescaled(s, event.Times, func(at event.Index) event.Index { return at * hour })
	return rescaled(f(times), event.Ticks, func(at event.Index) event.Index { return at / hour })
}

func rescaled(from stream, kind event.Kind, scale func(event.Index) event.Index) stream {
	spec := stage.Spec{Name: "To " + kind.String(), State: stage.Stateless(), Describe: func(out *stage.Info, _ []stage.Info) error {
		out.Kind = kind
		return nil
	}}
	s := stage.New(spec)
	in, out := stage.In(s, from), stage.Out[float64](s)
	step := func(context.Context) error {
		for e := range in.Take().All() {
			out.Emit(scale(e.Index), e.Value)
		}
		out.SetWatermark(scale(s.Watermark()))
		return nil
	}
	s.Do(step, step) // the end passes a watermark on too
	return out.Stream()
}

func duringOp(*rand.Rand) op {
	return op{
		name: "During", inputs: 1, indexed: true,
		wire: func(in []stream) stream {
			return inHours(in[0], func(s stream) stream { return operators.During(s, shop) })
		},
		model: func(in []series) series {
			shift := event.Index(bit(in[0].bars))
			return scanned(in[0], func(e sample) (float64, bool) { return e.Value, isOpen(e.Index - shift) })
		},
	}
}

func resetOp(*rand.Rand) op {
	reset := func(s stream) stream { return operators.Apply(s, operators.ResetAtOpen(window.RollingMax(3), shop)) }
	o := unary("ResetAtOpen", func(s stream) stream { return inHours(s, reset) }, func() func(sample) (float64, bool) {
		step, opened := highest(3), never
		return func(e sample) (float64, bool) {
			opening := e.Index
			for !isOpening(opening) {
				opening--
			}
			if opening != opened {
				step, opened = highest(3), opening
			}
			return step(e)
		}
	})
	o.indexed = true
	return o
}

func everyDuringOp(r *rand.Rand) op {
	b, width := randomBarring(r, 3), event.Index(1+r.IntN(9))
	buckets := operators.EveryDuring(time.Duration(width*hour), shop)
	isCut := func(at event.Index) bool {
		return isOpen(at) != isOpen(at-1) || isOpen(at) && (modulo(at, 24)-opens)%width == 0
	}
	return op{
		name: b.name("EveryDuring"), inputs: 1, indexed: true,
		wire: func(in []stream) stream { return inHours(in[0], func(s stream) stream { return b.wire(s, buckets) }) },
		model: func(in []series) series {
			return b.gridModel(in[0], isOpen, func(at event.Index) event.Index {
				for !isCut(at + 1) {
					at++
				}
				return at + 1
			})
		},
	}
}
