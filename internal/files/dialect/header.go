package dialect

import (
	"slices"
	"strconv"

	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// maxExtraHeaders is how many rows of units and the like may follow a header.
const maxExtraHeaders = 4

// search finds the header when no option gives it.
func (g *guess) search(old *syntax.Layout) {
	top := g.first // the first record with values
	g.header = g.namedHeader()
	if g.header < 0 {
		g.header = g.numberedHeader()
	}
	sure := g.header >= 0
	if !sure {
		g.header = g.shapedHeader()
	}
	// Never skip rows of the table itself to reach a header further down.
	if data := g.nextData(g.header + 1); g.header > top && data < len(g.records) {
		row := &g.records[data]
		if slices.ContainsFunc(g.records[:g.header], func(r record) bool {
			return slices.Equal(r.classes, row.classes) && (r.classes[0] != stamp.Text || r.timeCell >= 0)
		}) {
			g.header, sure = g.bestHeader(0, top, row), false
		}
	}
	if g.header >= 0 {
		g.first = g.firstRow(g.header)
	}
	data := g.nextData(g.header + 1)
	if data == len(g.records) {
		g.settled = sure && data-g.header > maxExtraHeaders+1
		return
	}
	// Without the names that were asked for, this may be a title block yet.
	row := &g.records[data]
	g.settled = sure || !g.wantsNames() || row.timeCell >= 0 && (g.header >= 0 || row.classes[0] != stamp.Text) ||
		old != nil && old.Fits(len(row.cells))
	if !sure && old == nil && g.awaitsNumbered() {
		g.settled = false
	}
}

// namedHeader finds the header by its names: those asked for, or else a name
// for the time. It returns -1 if there is none.
func (o *opening) namedHeader() int {
	best, bestScore := -1, 0
	for i := range o.records {
		r := &o.records[i]
		wanted, at := r.wanted, r.timeName
		if isPandasHeader(r) {
			at = 0
		}
		if !wanted && at < 0 || r.timed {
			continue
		}
		data := o.nextData(i + 1)
		heads := data < len(o.records) && (r.heads(&o.records[data]) || r.values == 0 && o.lacksLast(r, data))
		if heads && !wanted {
			class := o.records[data].classes[min(at, len(o.records[data].cells)-1)]
			heads = class > stamp.Text || r.values == 0
		}
		if !wanted && (!heads || r.values > 0 && data > i+1) {
			continue
		}
		if score := 4*count(wanted) + 2*count(heads) + count(at >= 0); score > bestScore {
			best, bestScore = i, score
			if !wanted && r.values == 0 && r.heads(&o.records[data]) {
				best = o.bestHeader(o.textAbove(data), data, &o.records[data])
			}
		}
	}
	return best
}

// isPandasHeader reports the header ",0,1,2" of a frame with no column names.
func isPandasHeader(r *record) bool {
	for i, s := range r.cells[1:] {
		if s != strconv.Itoa(i) {
			return false
		}
	}
	return len(r.cells) > 1 && r.cells[0] == ""
}

// shapedHeader finds a row of text that is as wide as the usual row of values
// and stands above one. It returns -1 if there is none.
func (o *opening) shapedHeader() int {
	textOnly := o.nextData(0) == len(o.records)
	var usual *record
	widths := map[int]int{}
	for i := range o.records {
		if r := &o.records[i]; r.values > 0 || textOnly {
			if widths[len(r.cells)]++; usual == nil || widths[len(r.cells)] > widths[len(usual.cells)] {
				usual = r
			}
		}
	}
	if textOnly {
		return slices.IndexFunc(o.records, func(r record) bool { return len(r.cells) == len(usual.cells) })
	}
	for data := o.nextData(0); data < len(o.records); data = o.nextData(data + 1) {
		if header := o.bestHeader(o.textAbove(data), data, usual); header >= 0 {
			return header
		}
	}
	return -1
}

// bestHeader picks among records[from:to] the one most like a header for data,
// which may be nil, or returns -1.
func (o *opening) bestHeader(from, to int, data *record) int {
	best, bestScore := -1, []int(nil)
	for i := from; i < to; i++ {
		r := &o.records[i]
		if data != nil && !r.heads(data) {
			continue
		}
		adjoins := o.records[to-1].line-r.line == to-1-i
		score := []int{count(r.wanted), r.distinct, count(r.timeName >= 0), count(adjoins)}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = i, score
		}
	}
	return best
}

// firstRow skips the rows of units and the like below a header. Only their
// lack of a time tells them from damaged data, so a table with no time has
// none, unless its header is numbered or has the time in parts.
func (o *opening) firstRow(header int) int {
	data := o.nextData(header + 1)
	if data == len(o.records) || data-header-1 > maxExtraHeaders {
		return header + 1
	}
	h, below := &o.records[header], &o.records[header+1]
	if below.units && (h.values > 0 || namesYearAndMonth(h.cells)) {
		return data
	}
	at := o.records[data].timeCell
	if at < 0 {
		at = h.timeName
	}
	for i := header + 1; i < data; i++ {
		if cells := o.records[i].cells; at < 0 || at < len(cells) && leadingDigit(cells[at]) {
			return i
		}
	}
	return data
}

// nextData returns the first record with values at or after from, or the number
// of records.
func (o *opening) nextData(from int) int {
	for from < len(o.records) && o.records[from].values == 0 {
		from++
	}
	return from
}

// textAbove returns where the run of text that ends at to begins.
func (o *opening) textAbove(to int) int {
	for to > 0 && o.records[to-1].values == 0 {
		to--
	}
	return to
}

// lacksLast reports whether the rows from data on, of which there must be two to
// tell them from one that was cut off, all lack the header's last column.
func (o *opening) lacksLast(header *record, data int) bool {
	rows := o.records[data:]
	return len(rows) > 1 && o.mayLackLast(header, data) &&
		!slices.ContainsFunc(rows, func(r record) bool { return len(r.cells) >= len(header.cells) && r.values > 0 }) &&
		len(rows[1].cells) == len(rows[0].cells)
}

// mayLackLast reports whether record data lacks just the header's last column,
// which nobody has asked for. Between aligned columns, any could be the one.
func (o *opening) mayLackLast(header *record, data int) bool {
	n := len(header.cells)
	return data < len(o.records) && len(o.records[data].cells) == n-1 && header.named == n && o.gap == 0 &&
		!slices.ContainsFunc(o.config.Want, func(name string) bool {
			return syntax.Fold(name) == syntax.Fold(header.cells[n-1]) || syntax.Position(name) == n
		})
}
