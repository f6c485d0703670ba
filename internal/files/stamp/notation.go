package stamp

import "time"

// Notation says how the times or ticks of one column are written. [Detect] finds it,
// and a [Parser] follows it. A field that is zero is open: a parser refuses a cell
// that depends on it with a [Doubt].
type Notation struct {
	Spelling Spelling
	// Unit is what an epoch time counts, or 0 if its number of digits tells.
	Unit time.Duration
	// OnlyTicks says that an option or the column's name has ruled times out.
	OnlyTicks bool

	Order Order
	// Century is the first of the hundred years that a two-digit year may stand for.
	Century int
	Dash    Dash
	// ColonDigits is 3, 6 or 9 if the number after a third colon, as in 12:00:01:250,
	// counts milliseconds, microseconds or nanoseconds.
	ColonDigits int

	// Offset is the UTC offset in seconds that the column's name states, if HasOffset.
	Offset    int64
	HasOffset bool
	// Extras says what the last cells hold, if some only add to the time before them.
	Extras []Extra
}

// Spelling is the family of a notation. Checkpoints hold its values.
type Spelling uint8

// The spellings.
const (
	Open     Spelling = iota
	Calendar          // 2024-03-14 09:30, 20240314
	Counted           // a count of units since 1970
	Ticks
	Serial // a spreadsheet's count of days
	ByLayout
)

// Order says which of day and month comes first in a date such as 01/02/2024.
type Order uint8

// The orders of day and month.
const (
	Unsettled Order = iota
	DayFirst
	MonthFirst
)

// Dash says what a cell such as 01:00-02:00 is.
type Dash uint8

// The meanings of a dash.
const (
	OpenDash   Dash = iota
	OffsetDash      // one o'clock, at two hours behind UTC
	RangeDash       // the hour from one to two
)

// Config holds the user's options. The names of its fields are part of what a
// checkpoint compares.
type Config struct {
	Layout string         // as for time.Parse
	Zone   *time.Location // of times that name none; nil is UTC
	Order  Order
	Unit   time.Duration // numbers count this unit since 1970
	Serial bool          // numbers count days as a spreadsheet does
	Ticks  bool          // numbers are ticks
	Times  bool          // numbers are never ticks
	// FirstYear is the year of the first date that has none, and the earliest that a
	// two-digit year may stand for.
	FirstYear int
	// Unsorted says that a time may be earlier than the one before it.
	Unsorted bool
	// RangeStart stamps a range of times at its start, not at its end.
	RangeStart bool
}

// SaysTimes reports whether a setting makes sense only for times.
func (c Config) SaysTimes() bool {
	return c.Times || c.Serial || c.Layout != "" || c.Unit != 0 || c.Zone != nil || c.Order != Unsettled ||
		c.FirstYear != 0 || c.RangeStart
}

// Stated returns what the options and a column's name say of its notation, before
// any cell has been seen.
func Stated(c Config, name string) Notation {
	n := Notation{Unit: c.Unit, OnlyTicks: c.Ticks, Order: c.Order, Century: c.FirstYear}
	if c.Zone == nil {
		n.Offset, n.HasOffset = offsetIn(name)
	}
	return n
}
