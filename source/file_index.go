package source

import (
	"slices"
	"time"

	"github.com/braid/braid/internal/files/stamp"
)

// IndexColumn names the column that holds the index, the two that hold the date
// and the time of day, or those that hold the year, the month and so on, as far
// as the second. Further columns may follow for AM or PM, for the offset or the zone,
// and for the parts of a second, if their name gives the unit as "ms" does.
//
// # Other columns that bear on the time
//
// A column that could change the time is never passed over. It is used, or the run fails
// and names it.
//
//   - An epoch time, or a time with an offset, replaces a local time beside it. It must be
//     the same moment in some zone, and have a name such as timestamp, epoch or time_utc.
//     The run fails if it is named as the time but is another moment, if it has some other
//     name and differs by a zone's offset, or if it contradicts [TimeZone].
//   - AM or PM, beside hours up to 12, is used if it follows the time or has a name such as
//     ampm. Otherwise the run fails.
//   - An offset such as -05:00, or whole hours, is used if it has a name such as tz or
//     utc_offset. The run fails if it follows the time under another name, or may count
//     minutes.
//   - A zone such as EST or Europe/Paris is used if it is UTC, or if TimeZone gives its
//     location. Without TimeZone, the run fails.
//   - A count under a name such as ms, usec or second is used if it follows the time, and
//     either has a name such as millisecond or rises while the time stands still. The run
//     fails if it could also be a duration. Beside a time as the sinks write it, it is
//     taken for a duration unless its name or its rows say otherwise.
//
// IndexColumn settles each doubt. A column that plainly holds the offset, or AM and PM, is
// used even if it is not named. TimeZone wins over a column that disagrees with it. A
// column that is asked for as a value is never part of the time.
func IndexColumn(names ...string) FileOption {
	names = slices.Clone(names)
	return checked(len(names) >= 1 && len(names) <= maxIndexColumns, func(f *file) { f.table.Index = names },
		"source.IndexColumn: it takes from 1 to %d columns, not %d", maxIndexColumns, len(names))
}

// maxIndexColumns allows for every part of a time, with one of each kind of extra.
const maxIndexColumns = stamp.MaxParts + int(stamp.Nanos)

// NoIndex makes the stream positional, even if the file has times.
func NoIndex() FileOption { return fileOption(func(f *file) { f.table.NoIndex = true }) }

// Ticks reads the index as whole ticks, even if it looks like dates or epoch
// times.
func Ticks() FileOption { return fileOption(func(f *file) { f.table.Stamp.Ticks = true }) }

// TimeLayout gives the spelling of times, as for [time.Parse]. The cells of
// several index columns are joined by spaces.
func TimeLayout(layout string) FileOption {
	return checked(time.Unix(1e9, 0).UTC().Format(layout) != layout, func(f *file) { f.table.Stamp.Layout = layout },
		`source.TimeLayout(%q): write it as Go's reference time would look, such as "02/01/2006 15:04:05"`, layout)
}

// TimeZone gives the zone of the times that name none. Without it they have the
// offset that their column's name states, as "Time (GMT-05:00)" does, or are UTC.
//
// When the clocks go back, an hour occurs twice, and the order of the rows must
// tell its two passes apart. Where it does not, they are bad rows.
//
// The order tells them apart if the wall clock steps back once, or if a file with one row
// an hour repeats a time. Rows that keep an even step across the change are read too, as
// are those of a file that ends in the first pass. Rows that are sorted by wall clock are
// bad. So are hourly rows of several sensors: read one sensor at a time, with [Where].
//
// On a pipe or a followed file, rows are emitted as the first pass until the clock steps
// back. So the error may come only with the first row after the hour.
func TimeZone(zone *time.Location) FileOption {
	return checked(zone != nil, func(f *file) { f.table.Stamp.Zone = zone }, "source.TimeZone: the zone is nil")
}

// EpochUnit reads the index as a count of unit since 1970. Without it, numbers of
// 10, 13, 16 and 19 digits count s, ms, µs and ns, and those with fractions count
// the unit in their column's name, as in "Time (s)".
func EpochUnit(unit time.Duration) FileOption {
	return checked(unit > 0, func(f *file) { f.table.Stamp.Unit = unit }, "source.EpochUnit(%v): must be positive", unit)
}

// SerialDates reads the index as a spreadsheet's count of days, in which 45365.5
// is noon on 2024-03-14.
func SerialDates() FileOption { return fileOption(func(f *file) { f.table.Stamp.Serial = true }) }

// RangeStart stamps a range of times, such as 09:00-10:00, at its start. By default
// it is stamped at its end, when a value for the whole range is first known.
func RangeStart() FileOption { return fileOption(func(f *file) { f.table.Stamp.RangeStart = true }) }

// FirstYear completes the dates that have no year, or only two digits of one.
//
// The first date with no year is in that year. Later ones move on to the next year
// when the month falls back by more than six, as from December to January.
//
// A two-digit year is one of the hundred from that year on. Without FirstYear, 69 to 99
// are 1969 to 1999, 00 to 39 are 2000 to 2039, and the rest fail the run.
//
// A date of digits alone with a two-digit year, such as 1/15/98, also needs [DayFirst] or
// [MonthFirst].
func FirstYear(year int) FileOption {
	return checked(year >= 1678 && year <= 2261, func(f *file) { f.table.Stamp.FirstYear = year },
		"source.FirstYear(%d): give a year from 1678 to 2261", year)
}

// DayFirst reads 01/02/2024 as the first of February.
func DayFirst() FileOption { return dateOrder(stamp.DayFirst) }

// MonthFirst reads 01/02/2024 as the second of January.
func MonthFirst() FileOption { return dateOrder(stamp.MonthFirst) }

func dateOrder(order stamp.Order) FileOption {
	return fileOption(func(f *file) {
		if was := f.table.Stamp.Order; was != stamp.Unsettled && was != order {
			refuse(&f.source, "give only one of source.DayFirst and source.MonthFirst")
		}
		f.table.Stamp.Order = order
	})
}
