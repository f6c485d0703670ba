package stamp

import (
	"fmt"
	"strings"
	"time"
)

// layoutYear is how much of the year a layout holds.
type layoutYear uint8

const (
	wholeYear layoutYear = iota
	shortYear
	noYear
	noDate
)

// yearOfLayout tries a layout on days that differ in one part, but not in their weekday.
func yearOfLayout(layout string) layoutYear {
	base := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	shows := func(years, days int) bool { return base.AddDate(years, 0, days).Format(layout) != base.Format(layout) }
	switch {
	case shows(400, 0):
		return wholeYear
	case shows(28, 0):
		return shortYear
	case shows(0, 35):
		return noYear
	}
	return noDate
}

// byLayout reads a time as the option's layout spells it.
func (p *Parser) byLayout(s string) (civil, error) {
	// Only a time with no zone of its own depends on the location given.
	t, err := time.ParseInLocation(p.config.Layout, s, time.UTC)
	if err != nil {
		return civil{}, fmt.Errorf("does not fit the layout %q of the option source.TimeLayout", p.config.Layout)
	}
	other, _ := time.ParseInLocation(p.config.Layout, s, elsewhere)
	shift, err := p.yearShift(t)
	if err != nil {
		return civil{}, err
	}
	name, offset := t.Zone()
	c := civil{secs: t.Unix() + shift, nanos: int64(t.Nanosecond()), zoned: t.Equal(other), offset: int64(offset)}
	// The time package takes a zone name that it does not know for UTC.
	if c.zoned && name != "" && name != "UTC" && name != "GMT" && !hasOffset(p.config.Layout) {
		if offset != 0 { // GMT+3, whose offset it does not apply
			c.secs -= int64(offset)
		} else {
			c.zoned, c.zoneName = false, name
		}
	}
	return c, nil
}

// yearShift returns the seconds from the year that the time package gave t to the
// one that the rules for short and missing years give it.
func (p *Parser) yearShift(t time.Time) (int64, error) {
	if p.layoutYear == wholeYear {
		return 0, nil
	}
	year, month, day := t.Date()
	var right int64 // a time of day alone is on the first day of 1970
	var err error
	switch p.layoutYear {
	case shortYear:
		right, err = p.dateIn(fmt.Sprintf("%02d", year%100), int(month), day)
	case noYear:
		right, err = p.yearless(int(month), day)
	}
	return right - time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix(), err
}

var elsewhere = time.FixedZone("", 3600)

func hasOffset(layout string) bool {
	return strings.Contains(layout, "-07") || strings.Contains(layout, "Z07")
}
