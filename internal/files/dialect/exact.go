package dialect

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// Many files give each row's time twice: on the local clock for people, and exactly,
// as an epoch time or with an offset, for programs. Only the exact one is right
// wherever the file was written.

// exactNames are those that say of a time that it is the exact one.
var exactNames = regexp.MustCompile(`(?i)utc|gmt|iso|epoch|unix`)

// preferExact returns the column with an exact time, if there is one for the local
// time in columns. It refuses a file in which it cannot tell whether they are the same.
func (h Head) preferExact(columns, others []candidate) ([]candidate, error) {
	if !h.isLocal(columns) {
		return columns, nil
	}
	// These options describe the local time, so the user has chosen that. And no
	// moment can stand in for a range.
	c := h.Config.Stamp
	described := c.Zone != nil || c.Layout != "" || c.Serial || c.Unit != 0 || isRange(c, columns)

	for _, other := range others {
		named := other.name >= weakName || exactNames.MatchString(other.leaf)
		if other.class == stamp.Clock && c.Zone == nil && stamp.Stated(c, other.Name).HasOffset && other.name != otherName {
			return nil, errLocalBeside(columns, other)
		}
		if !isExact(other) {
			continue
		}
		switch m := h.compare(columns, other); {
		case !m.twins && other.name < weakName: // another time, such as that of an update
		case m.twins && !m.shifted && (described || m.coarser || !named && !m.equal): // the local time is right as it is
		case m.twins && !described && !m.coarser && (named || m.equal):
			return []candidate{other}, nil
		default:
			return nil, errLocalBeside(columns, other)
		}
	}
	return columns, nil
}

func errLocalBeside(local []candidate, exact candidate) error {
	return fmt.Errorf("the time in %s has no zone, and %s holds an exact one that differs: name the one to use with the option source.IndexColumn, and give source.TimeZone for a local time",
		syntax.List(columnsOf(local)), syntax.Quote(exact.Name))
}

// oneOfTwins returns one of two columns that spell the same moment, or else both.
// Where only one is exact, it is the other, for preferExact to judge.
func (h Head) oneOfTwins(a, b candidate) []candidate {
	if a.class != b.class && h.compare([]candidate{a}, b).equal {
		return []candidate{a}
	}
	local, exact := []candidate{a}, b
	if isExact(a) {
		local, exact = []candidate{b}, a
	}
	if isExact(exact) && h.isLocal(local) && h.compare(local, exact).twins {
		return local
	}
	return []candidate{a, b}
}

// isExact reports whether a column holds times that need no zone.
func isExact(c candidate) bool {
	if !c.dated() || c.dateOnly() {
		return false
	}
	g, err := stamp.GlanceAt(stamp.Config{}, c.Name, c.text)
	return err == nil && g.Exact
}

// isLocal reports whether the columns hold a date and a time of day, but no offset.
func (h Head) isLocal(columns []candidate) bool {
	first := columns[0]
	switch {
	case len(columns) == 1 && (first.dateOnly() || !first.dated() && !h.Config.Stamp.Serial):
		return false
	case len(columns) > 1 && len(columns) < 4 && first.class == stamp.Number && columns[len(columns)-1].class != stamp.Clock: // a year, a month and a day
		return false
	}
	c := h.Config.Stamp
	c.Zone = nil
	g, err := glance(c, columns, firstTextsOf(columns))
	return err == nil && !g.Exact
}

func isRange(c stamp.Config, columns []candidate) bool {
	g, err := glance(c, columns, firstTextsOf(columns))
	return err == nil && g.Range
}

func firstTextsOf(columns []candidate) []string {
	var texts []string
	for _, c := range columns {
		texts = append(texts, c.text)
	}
	return texts
}

// glance reads a time in either order of day and month, to see what sort it is.
func glance(c stamp.Config, columns []candidate, texts []string) (stamp.Glance, error) {
	g, err := stamp.GlanceAt(lenient(c, stamp.DayFirst), joinNames(columns), texts...)
	if err != nil {
		return stamp.GlanceAt(lenient(c, stamp.MonthFirst), joinNames(columns), texts...)
	}
	return g, nil
}

// lenient returns c with an answer to each doubt about a date that it leaves open.
func lenient(c stamp.Config, order stamp.Order) stamp.Config {
	c.Order, c.FirstYear = cmp.Or(c.Order, order), cmp.Or(c.FirstYear, 1972)
	return c
}

func joinNames(columns []candidate) string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return strings.Join(names, " ")
}

// match is how two times compare in the opening rows.
type match struct {
	twins   bool // they are the same moment, to the minute, in some zone
	shifted bool // that zone is not the one in which the first is read
	equal   bool // they do not differ at all
	coarser bool // the first has parts of a second, and the second does not
}

// compare holds a time against another, in whichever order of day and month fits.
func (h Head) compare(columns []candidate, other candidate) match {
	m := h.compareIn(lenient(h.Config.Stamp, stamp.DayFirst), columns, other)
	if !m.twins {
		return h.compareIn(lenient(h.Config.Stamp, stamp.MonthFirst), columns, other)
	}
	return m
}

func (h Head) compareIn(c stamp.Config, columns []candidate, other candidate) match {
	// Zones lie up to 14 hours from UTC, in steps of a quarter of an hour, and move by one hour.
	const zoneStep, widestZone = 15 * time.Minute, 14 * time.Hour
	m := match{equal: true}
	var firstZone time.Duration
	var fine, otherFine bool
	bound, name := columnsOf(columns), joinNames(columns)
	for row := range h.Sample() {
		a, errA := stamp.GlanceAt(c, name, h.texts(row, bound)...)
		b, errB := stamp.GlanceAt(stamp.Config{}, other.Name, h.text(row, &other.Column))
		if errA != nil || errB != nil {
			continue
		}
		if a.Range && a.Start == b.At {
			a.At = a.Start
		}
		apart := a.At.Time().Sub(b.At.Time())
		zone := apart.Round(zoneStep)
		if !m.twins {
			firstZone = zone
		}
		if zone.Abs() > widestZone || (zone-firstZone).Abs() > time.Hour || (apart-zone).Abs() >= time.Minute {
			return match{}
		}
		m.twins, m.shifted, m.equal = true, m.shifted || zone != 0, m.equal && apart == 0
		fine, otherFine = fine || a.At%1e9 != 0, otherFine || b.At%1e9 != 0
	}
	m.equal, m.coarser = m.equal && m.twins, fine && !otherFine
	return m
}
