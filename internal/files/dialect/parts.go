package dialect

import (
	"regexp"
	"slices"

	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// clockNames are those of the strong names that may stand for a time of day.
var clockNames = regexp.MustCompile(`^(time|zeit|uhrzeit|hora|heure|tijd|время|时间|時刻)(\(.*\))?$`)

// timeOfDayNames mean the time of day wherever they stand, if their cells are one.
var timeOfDayNames = regexp.MustCompile(`^(local|utc)?(time|clock|timeofday|hh:?mm(:?ss)?)(local|utc|[(\[].*[)\]])?$`)

// mayBeClock reports whether the column could hold a time of day alone.
func (c candidate) mayBeClock() bool {
	if c.class == stamp.Clock {
		return true
	}
	if c.class == stamp.Number || c.class == stamp.Text {
		return c.name == strongName
	}
	return clockNames.MatchString(syntax.Fold(c.Name)) && stamp.IsDottedClock(c.text)
}

// dateAndClock finds a date whose time of day is in a column of its own.
func dateAndClock(all []candidate) []candidate {
	whole := slices.ContainsFunc(all, func(c candidate) bool { return c.name >= weakName && c.dated() && !c.dateOnly() })
	for _, clock := range all {
		if !clock.mayBeClock() {
			continue
		}
		for _, date := range all {
			named := date.name == strongName && (clock.name == strongName || clock.class == stamp.Clock && !whole && timeOfDayNames.MatchString(syntax.Fold(clock.leaf)))
			beside := date.place+1 == clock.place && clock.class == stamp.Clock && !whole
			// A date in another spelling is refused with the advice to give a layout.
			odd := date.class == stamp.Odd && clock.class == stamp.Clock && !hasClock.MatchString(date.text)
			if date.place != clock.place && (date.dateOnly() && (named || beside) || odd && named) {
				return []candidate{date, clock}
			}
		}
	}
	return nil
}

// yearlessParts finds a time of day whose date is in the one or two columns before
// it, though no cell of those is a date alone. Logs that give no year have that.
func yearlessParts(c stamp.Config, all []candidate) []candidate {
	for i, clock := range all {
		if clock.class != stamp.Clock || clock.name != strongName {
			continue
		}
		for from := i - 1; from >= max(0, i-2) && all[from].place == clock.place-(i-from); from-- {
			columns := slices.Clone(all[from : i+1])
			if _, err := glance(c, columns, firstTextsOf(columns)); err == nil && !all[from].dated() {
				return columns
			}
		}
	}
	return nil
}

var hasClock = regexp.MustCompile(`\d:\d\d`)

// likelyPair picks a date and its time of day from columns that each look like
// the time, by their names or cells.
func likelyPair(found []candidate) (date, clock candidate, ok bool) {
	isClock := func(c candidate) bool {
		return c.class == stamp.Clock || clockNames.MatchString(syntax.Fold(c.Name)) && (!c.dated() || c.class == stamp.Odd)
	}
	i := slices.IndexFunc(found, isClock)
	j := slices.IndexFunc(found, func(c candidate) bool { return !isClock(c) && c.class != stamp.DateTime && c.class != stamp.Epoch })
	if i < 0 || j < 0 {
		return date, clock, false
	}
	return found[j], found[i], true
}

// timeParts holds the names of the year, the month and so on. A short name has
// other meanings too, as min has, so it counts only beside the part before it.
var timeParts = [stamp.MaxParts]struct{ long, short []string }{
	{long: []string{"year", "yr", "yyyy", "yy", "#yy", "#yyyy", "jahr"}},
	{[]string{"month", "monat"}, []string{"mo", "mon", "mm", "mn"}},
	{[]string{"day", "dayofmonth", "dayofthemonth"}, []string{"dd", "dy", "da", "tag"}},
	{[]string{"hour", "stunde"}, []string{"hr", "hh", "time"}},
	{[]string{"minute"}, []string{"min", "mm", "mn", "mi"}},
	{[]string{"second"}, []string{"sec", "ss"}},
}

// namesYearAndMonth reports whether a header has a year, and a month beside it.
func namesYearAndMonth(names []string) bool {
	at := slices.IndexFunc(names, func(name string) bool { return slices.Contains(timeParts[0].long, syntax.Fold(name)) })
	month := timeParts[1]
	return at >= 0 && at+1 < len(names) && slices.Contains(slices.Concat(month.long, month.short), syntax.Fold(names[at+1]))
}

// yearAndMonth finds a time whose year, month and further parts each have a
// column.
func yearAndMonth(all []candidate) []candidate {
	var found []candidate
	for i, part := range timeParts {
		at := slices.IndexFunc(all, func(c candidate) bool {
			name := syntax.Fold(c.leaf)
			return slices.Contains(part.long, name) || i > 0 && c.place == found[i-1].place+1 && slices.Contains(part.short, name)
		})
		// A day may be a weekday's name, and a time a duration.
		if at < 0 || i > 1 && !leadingDigit(all[at].text) || syntax.Fold(all[at].leaf) == "time" && all[at].class != stamp.Clock {
			break
		}
		found = append(found, all[at])
		if all[at].class == stamp.Clock {
			break
		}
	}
	if len(found) < 2 || !stamp.IsYearAndMonth(found[0].text, found[1].text) {
		return nil
	}
	if year := found[0]; len(year.text) < 4 && syntax.Fold(year.leaf) != "yy" && syntax.Fold(year.leaf) != "#yy" {
		return nil // a count of years
	}
	return found
}
