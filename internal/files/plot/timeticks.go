package plot

import (
	"time"

	"github.com/braid/braid/event"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// monday is the first Monday of 1970. Weeks are counted from it, and every
	// shorter step divides it.
	monday = int64(4 * day)

	dateLayout   = "2006-01-02"
	minuteLayout = "2006-01-02 15:04"
)

// timeSteps lists the steps of fixed length, shortest first, as multiples of a
// unit, with the layouts of their labels.
var timeSteps = []struct {
	unit           time.Duration
	counts         []time.Duration
	label, context string
}{
	{time.Nanosecond, []time.Duration{1, 2, 5, 10, 20, 50, 100, 200, 500}, ":05.000000000", minuteLayout},
	{time.Microsecond, []time.Duration{1, 2, 5, 10, 20, 50, 100, 200, 500}, ":05.000000", minuteLayout},
	{time.Millisecond, []time.Duration{1, 2, 5, 10, 20, 50, 100, 200, 500}, "15:04:05.000", dateLayout},
	{time.Second, []time.Duration{1, 2, 5, 10, 15, 30}, "15:04:05", dateLayout},
	{time.Minute, []time.Duration{1, 2, 5, 10, 15, 30}, "15:04", dateLayout},
	{time.Hour, []time.Duration{1, 2, 3, 6, 12}, "15:04", dateLayout},
	{day, []time.Duration{1, 2, 7, 14}, "Jan 2", "2006"},
}

func timeTicks(x indexScale) []indexTick {
	if x.low == x.high {
		t := x.low.Time()
		return []indexTick{{x.low, t.Format("15:04:05.999999999"), t.Format(dateLayout)}}
	}
	for _, s := range timeSteps {
		room := max(minTickGap, textWidth(s.label)+tickPadding, textWidth(s.context)+tickPadding/2)
		for _, n := range s.counts {
			if x.length(uint64(n*s.unit)) < room {
				continue
			}
			var ticks []indexTick
			for _, at := range multiples(x.interval, int64(n*s.unit), monday) {
				ticks = append(ticks, indexTick{at, at.Time().Format(s.label), at.Time().Format(s.context)})
			}
			return ticks
		}
	}
	for _, months := range []int{1, 2, 3, 6, 12, 24, 60, 120, 240} {
		if float64(months)*x.length(uint64(30*day)) >= minTickGap {
			return monthTicks(x.interval, months)
		}
	}
	return monthTicks(x.interval, 600)
}

// monthTicks marks the start of every n-th month.
func monthTicks(in interval, n int) []indexTick {
	label, context := "Jan", "2006"
	if n >= 12 {
		label, context = "2006", ""
	}
	var ticks []indexTick
	for m := in.low.Time().Year() * 12 / n * n; ; m += n {
		t := time.Date(m/12, time.Month(m%12+1), 1, 0, 0, 0, 0, time.UTC)
		if t.After(in.high.Time()) {
			return ticks
		}
		if !t.Before(in.low.Time()) {
			ticks = append(ticks, indexTick{event.Index(t.UnixNano()), t.Format(label), t.Format(context)})
		}
	}
}
