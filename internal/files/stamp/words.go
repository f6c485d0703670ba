package stamp

import (
	"fmt"
	"strings"
	"time"
)

// Words describes for a user how the parser reads its column. It is empty while the
// spelling is open.
func (p *Parser) Words() string {
	n := p.notation
	var words []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(n.Spelling == Ticks, "ticks")
	add(n.Spelling == Counted && n.Unit == 0, "epoch times, in the unit that their digits show")
	add(n.Spelling == Counted && n.Unit != 0, "counts of %v since 1970", n.Unit)
	add(n.Spelling == Serial, "a spreadsheet's days")
	add(n.Spelling == ByLayout, "times in the layout %q", p.config.Layout)
	add(n.Spelling == Calendar, "dates and times")
	if n.Spelling == Open || n.Spelling == Ticks {
		return strings.Join(words, ", ")
	}

	add(n.Order == DayFirst, "day first")
	add(n.Order == MonthFirst, "month first")
	add(n.Century != 0, "years from %d", n.Century)
	add(n.Dash == RangeDash && p.config.RangeStart, "ranges stamped at their start")
	add(n.Dash == RangeDash && !p.config.RangeStart, "ranges stamped at their end")
	add(n.ColonDigits != 0, "counts of %v after the seconds", time.Duration(nanosPerDigit[n.ColonDigits]))
	for _, e := range n.Extras {
		add(e == HalfDay, "AM or PM in a column of its own")
		add(e == Zone, "the zone in a column of its own")
		add(e.Unit() != 0, "counts of %v in a column of their own", e.Unit())
	}
	_, guessed := p.Zoneless()
	add(guessed, "taken for UTC since nothing gives their zone")
	add(p.zoneless && n.HasOffset, "at UTC%s as their column's name says", time.Unix(0, 0).In(time.FixedZone("", int(n.Offset))).Format("-07:00"))
	add(p.config.Zone != nil && (p.zoneless || p.past.seen), "in the zone %v", p.config.Zone)
	return strings.Join(words, ", ")
}
