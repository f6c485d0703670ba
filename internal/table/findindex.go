package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/braid/braid/internal/number"
	"github.com/braid/braid/internal/stamp"
)

// nameRank says how surely a name is that of the time.
type nameRank int

const (
	otherName  nameRank = iota
	partName            // open_time, created_at
	weakName            // t, tick, time_ms
	strongName          // time, date
)

var (
	strongNames = regexp.MustCompile(`^@?(time|timestamp|date|date/?time|zeit|uhrzeit|zeitstempel|zeitpunkt|datum|fecha|hora|heure|tijd|дата|время|日期|时间|日付|時刻|日時)(\(?utc\)?)?$`)
	weakNames   = regexp.MustCompile(`^(t|ts|dt|ds|ticks?|unix|epoch|unixtime(stamp)?|(t|ts|time|timestamp|epoch|unix)[(\[]?(s|secs?|seconds|ms|msec|milliseconds|[uµμ]s|usec|microseconds|ns|nsec|nanoseconds)[)\]]?)$`)
	partNames   = regexp.MustCompile(`(?i:time|epoch|unix|(^|[^a-z])(date|ts)($|[^a-z])|[ _]at$)|[a-z](Date|At|Ts)$`)
	// These count only above cells such as 202403140930, which could be ids.
	compactNames = regexp.MustCompile(`(?i)datum|zeit|date|yyyymm`)
)

func rankName(name string) nameRank {
	rank := plainRank(name)
	if rank == otherName && len(name) <= maxName && partNames.MatchString(name) {
		return partName
	}
	return rank
}

// maxName is the length of the longest text that may name the time.
const maxName = 100

// plainRank is rankName without the slow search for a part of the name.
func plainRank(name string) nameRank {
	if len(name) > maxName {
		return otherName
	}
	switch folded := fold(name); {
	case strongNames.MatchString(folded):
		return strongName
	case weakNames.MatchString(folded):
		return weakName
	}
	return otherName
}

// candidate is a column that may be the index.
type candidate struct {
	Column
	place int
	leaf  string // its name without the path to it
	name  nameRank
	text  string // its first cell that is not missing
	class stamp.Class
}

// dated reports whether the column holds dates or full times.
func (c candidate) dated() bool { return c.class > stamp.Number && c.class != stamp.Clock }

// findIndex returns the columns that plainly hold the time, or none if nothing
// in the file looks like one.
func (r *Reader) findIndex() ([]Column, error) {
	all := r.candidates()
	parts := yearAndMonth(all)
	all = r.withoutWanted(all)
	if pair := dateAndClock(all); pair != nil {
		return pair, nil
	}
	headless := r.layout() != nil && r.layout().names == nil
	// The first rule that some column meets decides.
	for _, rule := range []func(candidate) bool{
		func(c candidate) bool { return c.name >= weakName && c.dated() && !dateOnly(c) },
		func(c candidate) bool { return c.name == strongName || c.name == weakName && c.dated() },
		func(c candidate) bool { return c.place == 0 && fold(c.Name) == "tick" },
		func(c candidate) bool { return c.place == 0 && c.dated() && (headless || c.Name == "") },
		func(c candidate) bool { return c.name == partName && c.dated() || c.class.IsTime() },
		func(c candidate) bool { return c.name == weakName },
		func(c candidate) bool { return headless && c.dated() },
		func(c candidate) bool {
			return parts == nil && c.place == 0 && c.class == stamp.Number && !r.config.JSON && (c.Name == "" || fold(c.Name) == "index")
		},
		func(c candidate) bool {
			return parts == nil && c.class == stamp.Compact && compactNames.MatchString(c.leaf)
		},
	} {
		found := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !rule(c) })
		if len(found) == 0 {
			continue
		}
		if parts != nil && !slices.ContainsFunc(found, func(c candidate) bool { return c.class != stamp.Clock }) {
			break // a time of day needs its date
		}
		// A number in first place may be an id, if another looks like a time too.
		if first := found[0]; headless && first.class == stamp.Epoch {
			found = slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !c.dated() })
			if len(first.text) > 10 && !slices.ContainsFunc(found, func(c candidate) bool { return len(c.text) > len(first.text) }) && first.place == 0 {
				found = found[:1]
			}
		}
		if date, clock, ok := likelyPair(found); ok {
			return nil, fmt.Errorf("the columns %s and %s look like a date and its time of day: name both with the option source.IndexColumn(%[1]s, %[2]s), and give source.TimeLayout if their spelling is unusual",
				quote(date.Name), quote(clock.Name))
		}
		if len(found) > 1 && !agree(found) {
			return nil, fmt.Errorf("the columns %s could each be the time: name one with the option source.IndexColumn, or give source.NoIndex", listCandidates(found))
		}
		if hour := slices.IndexFunc(all, isHour); hour >= 0 && dateOnly(found[0]) {
			return nil, fmt.Errorf(`%s may be the hour of %s: name the date alone with the option source.IndexColumn, or both and a source.TimeLayout such as "2006-01-02 15"`,
				quote(all[hour].Name), quote(found[0].Name))
		}
		return []Column{found[0].Column}, nil
	}

	if parts != nil && !r.config.Stamp.Ticks {
		return parts, nil
	}
	if r.config.Stamp.SaysTimes() || r.config.Stamp.Ticks {
		if len(all) > 0 && all[0].place == 0 && headless {
			return []Column{all[0].Column}, nil
		}
		return nil, fmt.Errorf("none of %s %w", List(r.format.columns(&r.row)), errNoIndex)
	}
	if at := slices.IndexFunc(all, candidate.dated); at >= 0 {
		return nil, fmt.Errorf("%s holds %s, which may or may not be a time: give the option source.IndexColumn or source.NoIndex", quote(all[at].Name), quote(all[at].text))
	}
	return nil, nil
}

var errNoIndex = errors.New("is plainly the index: name it with the option source.IndexColumn")

// withoutWanted drops the columns that will be read as values.
func (r *Reader) withoutWanted(all []candidate) []candidate {
	wanted := map[identity]bool{}
	for _, name := range r.config.Want {
		wanted[r.identify(Column{Name: name})] = true
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return wanted[r.identify(c.Column)] })
}

func (r *Reader) candidates() []candidate {
	var all []candidate
	for i, c := range r.format.columns(&r.row) {
		leaf := c.Name
		if r.config.JSON {
			leaf = leaf[strings.LastIndexByte(leaf, '.')+1:]
		}
		all = append(all, candidate{Column: c, place: i, leaf: leaf, name: rankName(leaf)})
	}
	for row := range r.sample() {
		complete := true
		for i := range all {
			if c := &all[i]; c.text == "" {
				cell, _ := r.format.cell(row, &c.Column)
				if s := strings.TrimSpace(cell.text); number.IsMissing(s) {
					complete = false
				} else {
					c.text, c.class = s, stamp.Classify(s)
				}
			}
		}
		if complete {
			break
		}
	}
	return all
}

func isHour(c candidate) bool {
	return slices.Contains([]string{"hour", "hr", "stunde"}, fold(c.Name))
}

func dateOnly(c candidate) bool {
	return c.class == stamp.Date || c.class == stamp.Compact && len(c.text) == 8
}

// agree reports whether the candidates spell one moment in different ways, as
// an epoch beside a readable date does.
func agree(found []candidate) bool {
	if len(found) != 2 || found[0].class == found[1].class {
		return false
	}
	a, errA := stamp.New(stamp.Config{}).Parse(found[0].text)
	b, errB := stamp.New(stamp.Config{}).Parse(found[1].text)
	return errA == nil && errB == nil && a == b
}

func listCandidates(found []candidate) string {
	var columns []Column
	for _, c := range found {
		columns = append(columns, c.Column)
	}
	return List(columns)
}
