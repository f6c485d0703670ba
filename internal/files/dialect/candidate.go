package dialect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// candidate is a column that may be the time, or a part of it.
type candidate struct {
	syntax.Column
	place int    // among the row's columns, from 0; -1 for a named one that is not listed
	leaf  string // its name without the path to it
	name  nameRank
	text  string // its first cell that is not missing
	class stamp.Class
}

func (h Head) candidates(columns []syntax.Column) []candidate {
	var all []candidate
	for i, text := range h.firstTexts(columns, func(string) bool { return false }) {
		leaf := columns[i].Name
		if h.Config.JSON {
			leaf = leaf[strings.LastIndexByte(leaf, '.')+1:]
		}
		all = append(all, candidate{Column: columns[i], place: i, leaf: leaf, name: rankName(leaf), text: text, class: stamp.Classify(text)})
	}
	return all
}

// dated reports whether the column holds dates or full times.
func (c candidate) dated() bool { return c.class > stamp.Number && c.class != stamp.Clock }

func (c candidate) dateOnly() bool {
	return c.class == stamp.Date || c.class == stamp.Compact && len(c.text) == 8
}

// parent returns the path of the JSON object that the column is in.
func (c candidate) parent() string { return strings.TrimSuffix(c.Name, c.leaf) }

// keep returns the candidates that meet a rule.
func keep(all []candidate, rule func(candidate) bool) []candidate {
	return slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !rule(c) })
}

func columnsOf(all []candidate) []syntax.Column {
	var columns []syntax.Column
	for _, c := range all {
		columns = append(columns, c.Column)
	}
	return columns
}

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
	switch folded := syntax.Fold(name); {
	case strongNames.MatchString(folded):
		return strongName
	case weakNames.MatchString(folded):
		return weakName
	}
	return otherName
}
