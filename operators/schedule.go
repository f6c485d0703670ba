package operators

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators/internal/civil"
)

// Schedule is opening hours, for [During], [EveryDuring] and [ResetAtOpen]. With
// only a zone it is open all day, every day, and opens anew at midnight.
//
// Times are read on the zone's clocks, so they stay the same when those change. A
// time that the clocks skip or repeat is the first moment they have reached it.
//
// Holidays may change between runs with checkpoints. The bar, or the time between two
// openings, that is under way keeps the old calendar.
type Schedule struct {
	Zone *time.Location
	// Open and Close are times of day, as "09:30" or "09:30:15". Empty is midnight.
	// The opening is inside the hours and the close is not. A close at or before the
	// opening lies on the next day, and such hours belong to the day they open.
	Open, Close string
	// Days are the days of the week on which it opens. None means all seven.
	Days []time.Weekday
	// Holidays are the dates on which it does not, as "2025-12-25".
	Holidays []string
	// Closes gives some dates a closing time of their own, as for a half day.
	Closes map[string]string
}

// timetable is a Schedule that has been checked.
type timetable struct {
	civil.Hours
	name   string // the regular hours
	params string // all that affects them
}

func newTimetable(s Schedule) (*timetable, error) {
	t := &timetable{Hours: civil.Hours{Zone: s.Zone, Closes: map[time.Time]time.Duration{}}}
	t.name = fmt.Sprintf("%s to %s in %v", cmp.Or(s.Open, "00:00"), cmp.Or(s.Close, "24:00"), s.Zone)
	if s.Zone == nil {
		return t, errNilZone
	}
	var errs []error
	note := func(field string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("the schedule's %s: %w", field, err))
		}
	}
	var err error
	t.Open, err = timeOfDay(s.Open)
	note("Open", err)
	t.Close, err = t.closing(s.Close)
	note("Close", err)
	note("Days", t.setWeekdays(s.Days))
	for _, text := range slices.Sorted(maps.Keys(s.Closes)) {
		day, err := date(text)
		note("Closes", err)
		t.Closes[day], err = t.closing(s.Closes[text])
		note("Closes", err)
	}
	for _, text := range s.Holidays {
		day, err := date(text)
		note("Holidays", err)
		t.Closes[day] = t.Open
	}
	t.params = t.describe()
	return t, errors.Join(errs...)
}

func (t *timetable) setWeekdays(days []time.Weekday) error {
	for day := range t.Weekdays {
		t.Weekdays[day] = len(days) == 0
	}
	for _, day := range days {
		if day < time.Sunday || day > time.Saturday {
			return fmt.Errorf("%d is no weekday: they run from time.Sunday, 0, to time.Saturday, 6", day)
		}
		t.Weekdays[day] = true
	}
	return nil
}

// closing returns how long after the midnight before the opening a close lies.
func (t *timetable) closing(text string) (time.Duration, error) {
	if strings.TrimSpace(text) == "24:00" {
		return civil.Day, nil
	}
	at, err := timeOfDay(text)
	if at <= t.Open {
		at += civil.Day
	}
	return at, err
}

func timeOfDay(text string) (time.Duration, error) {
	for _, layout := range []string{"15:04", time.TimeOnly} {
		t, err := time.Parse(layout, cmp.Or(strings.TrimSpace(text), "00:00"))
		if err == nil {
			return t.Sub(t.Truncate(civil.Day)), nil
		}
	}
	return 0, fmt.Errorf("%.40q is no time of day: write it on a 24-hour clock, as 09:30 or 16:00:30", text)
}

func date(text string) (time.Time, error) {
	day, err := time.Parse("2006-1-2", strings.TrimSpace(text))
	if err != nil {
		return day, fmt.Errorf("%.40q is no date: write the year, month and day, as 2025-12-25", text)
	}
	return day.UTC(), nil
}

// describe gives the zone's offset too, since fixed zones may share a name.
func (t *timetable) describe() string {
	var text strings.Builder
	_, offset := time.Unix(0, 0).In(t.Zone).Zone()
	fmt.Fprintf(&text, "%v to %v in %v (%+d) on %v", t.Open, t.Close, t.Zone, offset, t.Weekdays)
	for _, day := range slices.SortedFunc(maps.Keys(t.Closes), time.Time.Compare) {
		fmt.Fprintf(&text, ", %s to %v", day.Format(time.DateOnly), t.Closes[day])
	}
	return text.String()
}

// period is a session or the time between two, with its lowest and highest index.
type period struct {
	civil.Period
	first, last event.Index
	known       bool
}

// moveTo makes p the period that holds an index. That is quick if it already is.
func (p *period) moveTo(t *timetable, at event.Index) {
	if !p.known || at < p.first || at > p.last {
		*p = t.periodOf(at)
	}
}

func (t *timetable) periodOf(at event.Index) period {
	p := t.Around(at.Time())
	return period{p, boundAt(p.Start, math.MinInt64).at, boundAt(p.End.Add(-time.Nanosecond), math.MaxInt64).at, true}
}
