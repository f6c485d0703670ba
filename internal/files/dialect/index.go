package dialect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// findIndex chooses the columns of the index in three steps. It takes the time that is
// plain from the names and cells. It prefers an exact time to that, if it is a local one.
// And it adds the columns that complete it, such as an offset.
func (h Head) findIndex() (Index, error) {
	columns, others, err := h.timeColumns()
	if err != nil || columns == nil {
		return Index{}, err
	}
	columns, extras := h.splitExtras(columns)
	h.useFirstReadable(columns)
	if h.Config.Index == nil {
		if columns, err = h.preferExact(columns, others); err != nil {
			return Index{}, err
		}
	}
	found, err := h.findExtras(columns, others, extras)
	if err != nil {
		return Index{}, err
	}

	var index Index
	for _, c := range columns {
		index.Columns = append(index.Columns, h.describe(c.Column))
	}
	index.Notation = StatedNotation(h.Config.Stamp, index.Columns)
	for _, e := range append(extras, found...) {
		index.Columns = append(index.Columns, h.describe(e.Column))
		index.Notation.Extras = append(index.Notation.Extras, e.kind)
	}
	return index, nil
}

// useFirstReadable gives the columns the cells of the first row whose time can be read,
// so that a damaged row at the top does not decide what sort of time it is.
func (h Head) useFirstReadable(columns []candidate) {
	for row := range h.Sample() {
		texts := h.texts(row, columnsOf(columns))
		if _, err := glance(h.Config.Stamp, columns, texts); err == nil {
			for i, text := range texts {
				columns[i].text, columns[i].class = text, stamp.Classify(text)
			}
			return
		}
	}
}

// StatedNotation returns what the options and the names of an index's columns say of it.
func StatedNotation(c stamp.Config, columns []Column) stamp.Notation {
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	n := stamp.Stated(c, strings.Join(names, " "))
	// The sinks call their index tick so that no number of digits makes it a time.
	if len(names) == 1 && syntax.Fold(names[0]) == "tick" && !c.SaysTimes() {
		n.OnlyTicks = true
	}
	return n
}

// timeColumns returns the columns that the option names or, without it, those that
// plainly hold the time. others are the rest, but for those that will be read as values.
func (h Head) timeColumns() (columns, others []candidate, err error) {
	if h.Config.NoIndex {
		return nil, nil, nil
	}
	list := h.columns
	if h.Config.Index != nil {
		list = h.firstColumns
	}
	all := h.candidates(list())
	wanted := h.named(h.Config.Want)
	others = keep(all, func(c candidate) bool { return !wanted[h.identity(c.Column)] })

	for _, name := range h.Config.Index {
		named := syntax.Column{Name: name}
		c := h.candidates([]syntax.Column{named})[0]
		c.place = slices.IndexFunc(all, func(other candidate) bool { return h.identity(other.Column) == h.identity(named) })
		columns = append(columns, c)
	}
	if columns == nil {
		columns, err = h.plainTime(others, yearAndMonth(all))
	}
	others = keep(others, func(c candidate) bool {
		return !slices.ContainsFunc(columns, func(chosen candidate) bool { return chosen.place == c.place })
	})
	return columns, others, err
}

// ErrNoIndex is the error for rows that need an index, of which no column looks like one.
var ErrNoIndex = errors.New("is plainly the index: name it with the option source.IndexColumn")

// plainTime returns the columns that plainly hold the time, or none if nothing in the
// file looks like one. parts are those of a year, a month and so on, if there are any.
func (h Head) plainTime(all, parts []candidate) ([]candidate, error) {
	if pair := dateAndClock(all); pair != nil {
		return pair, nil
	}
	headless := !h.Config.JSON && h.layout().Names == nil
	found := h.likeliest(all, headless, parts != nil)
	// A time of day needs its date.
	onlyClocks := !slices.ContainsFunc(found, func(c candidate) bool { return c.class != stamp.Clock })
	if parts == nil && !slices.ContainsFunc(found, candidate.dated) {
		if columns := yearlessParts(h.Config.Stamp, all); columns != nil {
			return columns, nil
		}
	}
	if found != nil && (parts == nil || !onlyClocks) {
		return h.theOne(found, all)
	}

	switch c := h.Config.Stamp; {
	case parts != nil && !c.Ticks:
		return parts, nil
	case (c.SaysTimes() || c.Ticks) && headless && len(all) > 0 && all[0].place == 0:
		return all[:1], nil
	case c.SaysTimes() || c.Ticks:
		return nil, fmt.Errorf("none of %s %w", syntax.List(h.columns()), ErrNoIndex)
	}
	if at := slices.IndexFunc(all, candidate.dated); at >= 0 {
		return nil, fmt.Errorf("%s holds %s, which may or may not be a time: give the option source.IndexColumn or source.NoIndex",
			syntax.Quote(all[at].Name), syntax.Quote(all[at].text))
	}
	return nil, nil
}

// likeliest returns the columns that meet the first rule that any column meets.
func (h Head) likeliest(all []candidate, headless, hasParts bool) []candidate {
	for _, rule := range []func(candidate) bool{
		// It is named as the time, and holds a whole one.
		func(c candidate) bool { return c.name >= weakName && c.dated() && !c.dateOnly() },
		// It is named as the time, and either the name or the cell leaves no doubt.
		func(c candidate) bool { return c.name == strongName || c.name == weakName && c.dated() },
		// It is the index as the sinks write ticks.
		func(c candidate) bool { return c.place == 0 && syntax.Fold(c.Name) == "tick" },
		// It comes first, has no name, and holds a time.
		func(c candidate) bool { return c.place == 0 && c.dated() && (headless || c.Name == "") },
		// It holds what can only be a time, or what may be one under a name such as open_time.
		func(c candidate) bool { return c.name == partName && c.dated() || c.class.IsTime() },
		// It has a name such as t, whatever it holds.
		func(c candidate) bool { return c.name == weakName },
		// It may hold a time, in a file with no names.
		func(c candidate) bool { return headless && c.dated() },
		// It is the row number that pandas writes.
		func(c candidate) bool {
			return !hasParts && c.place == 0 && c.class == stamp.Number && !h.Config.JSON && (c.Name == "" || syntax.Fold(c.Name) == "index")
		},
		// It holds a number such as 202403140930 under a name with a word for the date.
		func(c candidate) bool {
			return !hasParts && c.class == stamp.Compact && compactNames.MatchString(c.leaf)
		},
	} {
		found := keep(all, rule)
		if len(found) == 0 {
			continue
		}
		// A number in first place may be an id, if another looks like a time too.
		if first := found[0]; headless && first.class == stamp.Epoch {
			found = keep(all, candidate.dated)
			longest := !slices.ContainsFunc(found, func(c candidate) bool { return len(c.text) > len(first.text) })
			if len(first.text) > 10 && longest && first.place == 0 {
				found = found[:1]
			}
		}
		return found
	}
	return nil
}

// theOne picks the time among the columns that are equally likely, or says why it cannot.
func (h Head) theOne(found, all []candidate) ([]candidate, error) {
	if date, clock, ok := likelyPair(found); ok {
		return nil, fmt.Errorf("the columns %s and %s look like a date and its time of day: name both with the option source.IndexColumn(%[1]s, %[2]s), and give source.TimeLayout if their spelling is unusual",
			syntax.Quote(date.Name), syntax.Quote(clock.Name))
	}
	if len(found) == 2 {
		found = h.oneOfTwins(found[0], found[1])
	}
	if len(found) > 1 {
		return nil, errSeveralTimes(found)
	}
	if hour := slices.IndexFunc(all, isHour); hour >= 0 && found[0].dateOnly() {
		return nil, fmt.Errorf(`%s may be the hour of %s: name the date alone with the option source.IndexColumn, or both and a source.TimeLayout such as "2006-01-02 15"`,
			syntax.Quote(all[hour].Name), syntax.Quote(found[0].Name))
	}
	return found, nil
}

func errSeveralTimes(found []candidate) error {
	return fmt.Errorf("the columns %s could each be the time: name one with the option source.IndexColumn, or give source.NoIndex", syntax.List(columnsOf(found)))
}

func isHour(c candidate) bool {
	return slices.Contains([]string{"hour", "hr", "stunde"}, syntax.Fold(c.Name))
}
