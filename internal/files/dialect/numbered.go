package dialect

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// Instruments name columns by a channel's number or a wavelength, so that their
// header looks like a row of data.

// unit matches the commonest units, and anything in brackets.
var unit = regexp.MustCompile(`^([(\[].*[)\]]|[mnuµμ]?s|[mkuµμ][VAW]|V|[kMG]?Hz|[cmn]m|dBm?|[hk]?Pa|°.|%|m/s|(?i:sec|seconds?|volts?|amperes?|deg ?[CF]))$`)

// numbering is what suggests that the numbers in a record are names.
type numbering struct {
	asked  bool // it holds every number that was asked for
	beyond bool // and one of those is too high to be a position
	rising bool // it has several, each above the one before
}

func (o *opening) numbering(r *record) numbering {
	var n numbering
	if r.values == 0 || r.timeCell >= 0 {
		return n
	}
	asked := slices.DeleteFunc(slices.Clone(o.config.Want), func(name string) bool { return syntax.Position(name) == 0 })
	if len(asked) > 0 && len(asked) <= r.values {
		has := make(map[string]bool, len(r.cells))
		for _, s := range r.cells {
			has[s] = true
		}
		n.asked = !slices.ContainsFunc(asked, func(name string) bool { return !has[name] })
		n.beyond = n.asked && slices.ContainsFunc(asked, func(name string) bool { return syntax.Position(name) > len(r.cells) })
	}
	var last float64
	seen := 0
	for _, s := range r.cells {
		v, err := strconv.ParseFloat(s, 64)
		if err != nil {
			continue
		}
		if seen > 0 && v <= last {
			return n
		}
		last, seen = v, seen+1
	}
	n.rising = seen > 1
	return n
}

// numberedHeader finds a header whose names are numbers, or returns -1. It stands
// above a row of units, or has a name such as "x-axis" above a column of values.
func (o *opening) numberedHeader() int {
	for i := o.nextData(0); i < len(o.records); {
		r, data := &o.records[i], o.nextData(i+1)
		if data == len(o.records) {
			break
		}
		if row := &o.records[data]; r.timeCell < 0 && r.heads(row) {
			below := &o.records[i+1]
			if below.units && len(below.cells) == len(r.cells) {
				return i
			}
			headed := i > 0 && o.records[i-1].values == 0 && o.records[i-1].named >= r.named
			if n := r.numbered; !headed && (n.beyond || (n.asked || n.rising) && data == i+1 && o.labelsValues(i)) {
				return i
			}
			if data == i+1 && slices.Equal(r.classes, row.classes) && r.classes[0] != stamp.Text {
				break // the table has begun
			}
		}
		i = data
	}
	return -1
}

// labelsValues reports whether the first cell of record i is text, and the first
// cells of the records around it that are as wide are not.
func (o *opening) labelsValues(i int) bool {
	r := &o.records[i]
	if r.classes[0] != stamp.Text || number.IsPlaceholder(r.cells[0]) {
		return false
	}
	isRow := func(other record) bool { return other.values > 0 && len(other.cells) == len(r.cells) }
	return !slices.ContainsFunc(o.records[i+1:], func(other record) bool { return isRow(other) && other.classes[0] == stamp.Text }) &&
		!slices.ContainsFunc(o.records[:i], func(other record) bool { return isRow(other) && other.classes[0] != stamp.Text })
}

// awaitsNumbered reports whether the last record with values could turn out to be
// a header, or a title above one. It is the first such record of its width.
func (o *opening) awaitsNumbered() bool {
	i := o.textAbove(len(o.records)) - 1
	r := &o.records[i]
	if len(o.records)-i > maxExtraHeaders || i > 0 && len(o.records[i-1].cells) == len(r.cells) {
		return false
	}
	return r.numbered.asked || r.timeCell < 0 && r.classes[0] == stamp.Text
}
