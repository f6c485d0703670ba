package dialect

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// A column that could change the time is never passed over in silence. It is used if
// it plainly belongs to the time, and otherwise the file is refused and the column named.
// The user who names the index has settled such doubts.

// extra is a column that completes a time: its half of the day, its zone, or its finer parts.
type extra struct {
	candidate
	kind stamp.Extra
}

// verdict says whether a column belongs to the time.
type verdict int

const (
	unrelated verdict = iota
	doubtful
	belongs
)

var (
	halfDayNames = regexp.MustCompile(`^(am\W?(or)?pm|a/p|meridiem)$`)
	zoneNames    = regexp.MustCompile(`^(tz(cd|code|name|id|info)?|zeitzone|timezone.*|.*(utc|gmt|tz|zone)offset.*|offset(from|to)?(utc|gmt).*)$`)
	// These have other meanings too, so their cells must leave no doubt.
	maybeZoneNames = regexp.MustCompile(`^(zone|offset|timeoffset)$`)
	offsetCells    = regexp.MustCompile(`^((UTC|GMT)[-+]\d\d?(:?\d\d)?|[-+](0\d|1[0-4]):?(00|30|45))$`)
	zoneCells      = regexp.MustCompile(`^(UTC|GMT|([ECMPAH]|AK|AE|NZ)[SD]T|[CE]ES?T|[BIJK]ST|MSK|(Africa|America|Asia|Atlantic|Australia|Europe|Pacific|US|Etc)/[\w/+-]+)$`)
	finerNames     = regexp.MustCompile(`^(?:time|timestamp|ts)?[(\[]?(?:(sec|second|ss)|(ms|msecs?|milli(?:s|tm|secs?|seconds?)?)|([uµμ]s|[uµμ]secs?|micro(?:s|secs?|seconds?))|(ns|nsecs?|nano(?:s|secs?|seconds?)))[)\]]?$`)
	halfDayInCell  = regexp.MustCompile(`(?i)\d\W*[ap]m\b`)
	clockInCell    = regexp.MustCompile(`\d:\d\d(:\d)?`)
)

// kindOf returns what a column would add to a time, by its name and its first cell.
func kindOf(c candidate) stamp.Extra {
	name := syntax.Fold(c.leaf)
	switch {
	case stamp.IsHalfDay(c.text), c.text != "" && halfDayNames.MatchString(name):
		return stamp.HalfDay
	case c.text != "" && zoneNames.MatchString(name), offsetCells.MatchString(c.text), zoneCells.MatchString(c.text):
		return stamp.Zone
	}
	if m := finerNames.FindStringSubmatch(name); m != nil {
		// One group has matched, and the groups are in the order of the kinds.
		return stamp.Seconds + stamp.Extra(slices.IndexFunc(m[1:], func(s string) bool { return s != "" }))
	}
	return stamp.NoExtra
}

// mayChangeTime reports whether a column could take part in the time, by its name alone.
func mayChangeTime(name string) bool {
	folded := syntax.Fold(name)
	return plainRank(name) != otherName || halfDayNames.MatchString(folded) || zoneNames.MatchString(folded) ||
		maybeZoneNames.MatchString(folded) || finerNames.MatchString(folded)
}

// splitExtras takes the extras off the end of the columns that the option names. With
// a layout, that describes all of them.
func (h Head) splitExtras(columns []candidate) ([]candidate, []extra) {
	var extras []extra
	for h.Config.Index != nil && h.Config.Stamp.Layout == "" && len(columns) > 1 {
		last := columns[len(columns)-1]
		kind := kindOf(last)
		if kind == stamp.NoExtra && maybeZoneNames.MatchString(syntax.Fold(last.leaf)) {
			kind = stamp.Zone
		}
		// After a year and a month, the seconds are one more part.
		if kind == stamp.NoExtra || kind == stamp.Seconds && len(columns) > 3 {
			break
		}
		columns, extras = columns[:len(columns)-1], slices.Insert(extras, 0, extra{last, kind})
	}
	return columns, extras
}

// findExtras returns those of the other columns that complete the time in columns,
// beyond the ones that are known.
func (h Head) findExtras(columns, others []candidate, known []extra) ([]extra, error) {
	var found []extra
	next := columns[len(columns)-1].place + 1 // the place beside the time
	for _, c := range others {
		e := extra{c, kindOf(c)}
		sameKind := func(other extra) bool { return other.kind == e.kind }
		if e.kind == stamp.NoExtra || c.parent() != columns[0].parent() || slices.ContainsFunc(known, sameKind) {
			continue
		}
		beside := next > 0 && c.place == next
		v, earlier := h.judge(columns, e, beside), slices.IndexFunc(found, sameKind)
		switch {
		case v == belongs && earlier < 0:
			found = append(found, e)
		case v == belongs && offsetCells.MatchString(e.text) && !offsetCells.MatchString(found[earlier].text):
			found[earlier] = e // unlike the name of a zone, its offset needs no option
		case v == doubtful && earlier < 0 && h.Config.Index == nil:
			return nil, errMayBelong(columns, c)
		}
		if v == belongs && beside {
			next++
		}
	}
	return found, nil
}

func errMayBelong(columns []candidate, c candidate) error {
	names, name := syntax.List(columnsOf(columns)), syntax.Quote(c.Name)
	return fmt.Errorf("the column %s holds %s, which may belong to the time: give the option source.IndexColumn(%s, %s) if it does, or source.IndexColumn(%s) if not",
		name, syntax.Quote(c.text), names, name, names)
}

// judge says whether e belongs to the time in columns. beside says that it stands next to it.
func (h Head) judge(columns []candidate, e extra, beside bool) verdict {
	switch e.kind {
	case stamp.HalfDay:
		return h.judgeHalfDay(columns, e, beside)
	case stamp.Zone:
		return h.judgeZone(columns, e, beside)
	}
	return h.judgeFiner(columns, e, beside)
}

// wallTimes returns the time of each opening row as it is written, with e's cell.
func (h Head) wallTimes(columns []candidate, e extra) (times []time.Time, cells []string) {
	c := h.Config.Stamp
	c.Zone = time.UTC
	bound := columnsOf(columns)
	for row := range h.Sample() {
		if g, err := glance(c, columns, h.texts(row, bound)); err == nil {
			times, cells = append(times, g.At.Time()), append(cells, h.text(row, &e.Column))
		}
	}
	return times, cells
}

func (h Head) judgeHalfDay(columns []candidate, e extra, beside bool) verdict {
	if !h.isLocal(columns) || halfDayInCell.MatchString(strings.Join(firstTextsOf(columns), " ")) {
		return unrelated
	}
	times, _ := h.wallTimes(columns, e)
	switch {
	case slices.ContainsFunc(times, func(t time.Time) bool { return t.Hour() > 12 }):
		return unrelated // the clock has 24 hours
	case beside || halfDayNames.MatchString(syntax.Fold(e.leaf)):
		return belongs
	}
	return doubtful
}

func (h Head) judgeZone(columns []candidate, e extra, beside bool) verdict {
	name := syntax.Fold(e.leaf)
	named := zoneNames.MatchString(name) || maybeZoneNames.MatchString(name)
	hours, err := strconv.ParseFloat(e.text, 64)
	bare := err == nil && !offsetCells.MatchString(e.text) // a number, in a unit that it does not give
	switch {
	case !h.isLocal(columns), !named && !beside:
		return unrelated
	case h.Config.Stamp.Zone != nil:
		// The option wins. A column that agrees with it tells apart an hour that occurs twice.
		if h.agreesWithZone(columns, e) {
			return belongs
		}
		return unrelated
	case bare && (hours != float64(int(hours)) || hours < -12 || hours > 14):
		return doubtful
	case named || zoneCells.MatchString(e.text):
		return belongs
	}
	return doubtful
}

// agreesWithZone reports whether the first time, read with e, is what the clocks in
// the option's zone showed then.
func (h Head) agreesWithZone(columns []candidate, e extra) bool {
	for _, order := range []stamp.Order{stamp.DayFirst, stamp.MonthFirst} {
		c := lenient(h.Config.Stamp, order)
		exact, err := stamp.GlanceWithZone(c, e.text, firstTextsOf(columns)...)
		_, offset := exact.At.Time().In(c.Zone).Zone()
		c.Zone = time.UTC
		wall, _ := stamp.GlanceAt(c, "", firstTextsOf(columns)...)
		if err == nil && wall.At.Time().Sub(exact.At.Time()) == time.Duration(offset)*time.Second {
			return true
		}
	}
	return false
}

// judgeFiner judges a column with a name such as ms, which may as well hold a duration.
// The rows show that it is a part of the time if it rises whenever the time stands still.
func (h Head) judgeFiner(columns []candidate, e extra, beside bool) verdict {
	step := time.Second // of the time that e could refine
	if e.kind == stamp.Seconds {
		step = time.Minute
	}
	if precision(columns) != step {
		return unrelated
	}
	times, cells := h.wallTimes(columns, e)
	rises := 0
	var last time.Duration
	for i, t := range times {
		part, ok := e.kind.Count(cells[i])
		still := i > 0 && t.Equal(times[i-1])
		if !ok || t.Truncate(step) != t || still && part < last {
			return unrelated
		}
		if still && part > last {
			rises++
		}
		last = part
	}
	name := syntax.Fold(e.leaf)
	// A part is named in the singular, as the year and the month are, and a duration is not.
	singular := strings.HasSuffix(name, "second") || name == "millitm"
	// The sinks write times so, with all their digits, and a value may have any name.
	asSinksWrite := len(columns) == 1 && len(columns[0].text) == len("2024-03-14T09:30:00Z") && strings.HasSuffix(columns[0].text, "Z")
	switch {
	case asSinksWrite && (singular || rises >= 2):
		return doubtful
	case asSinksWrite:
		return unrelated
	case beside && (singular || rises >= 2 || len(columns) == stamp.MaxParts):
		return belongs
	case beside, singular, rises >= 2, e.kind != stamp.Seconds && strings.HasPrefix(name, "milli"):
		return doubtful
	}
	return unrelated
}

// precision returns a minute or a second if the time is written down to just that.
func precision(columns []candidate) time.Duration {
	last := columns[len(columns)-1]
	clock := clockInCell.FindStringSubmatch(last.text)
	switch {
	case clock != nil && clock[1] == "":
		return time.Minute
	case clock != nil, len(columns) == stamp.MaxParts, len(columns) == 2 && len(last.text) == len("093000"):
		return time.Second
	case last.class == stamp.Epoch && len(last.text) == len("1710408600"), last.class == stamp.Compact && len(last.text) == len("20240314093000"):
		return time.Second
	}
	return 0
}
