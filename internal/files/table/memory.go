package table

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// Memory is a reader's dialect and what it remembers of the rows, as a checkpoint holds
// them. The names and types of its fields are that format, so it has types of its own.
type Memory struct {
	shape      savedLayout       `checkpoint:"shape"` // zero before a CSV file's header has been found
	decimal    byte              `checkpoint:"decimal"`
	currencies map[string]string `checkpoint:"currencies"`
	numeric    []savedColumn     `checkpoint:"numeric"`

	index        savedIndex              `checkpoint:"index"`
	indexColumns []savedColumn           `checkpoint:"indexColumns"`
	indexTimes   stamp.Memory            `checkpoint:"indexTimes"`
	times        map[string]stamp.Memory `checkpoint:"times"` // of the columns that Time has read

	found      []bool `checkpoint:"found"` // for each filter
	skipped    bool   `checkpoint:"skipped"`
	selective  bool   `checkpoint:"selective"`
	otherTable int    `checkpoint:"otherTable"`
}

type savedLayout struct {
	separator  rune     `checkpoint:"separator"`
	gap        int      `checkpoint:"gap"`
	names      []string `checkpoint:"names"`
	width      int      `checkpoint:"width"`
	short      bool     `checkpoint:"short"`
	directives bool     `checkpoint:"directives"`
	headerLine int      `checkpoint:"headerLine"`
	firstLine  int      `checkpoint:"firstLine"`
}

type savedIndex struct {
	chosen  bool        `checkpoint:"chosen"`
	checked bool        `checkpoint:"checked"`
	kind    event.Kind  `checkpoint:"kind"`
	last    event.Index `checkpoint:"last"`
}

type savedColumn struct {
	name  string `checkpoint:"name"`
	place int    `checkpoint:"place"`
}

// Memory returns a copy of what the reader knows. It goes with the place behind
// the last row that was finished, also while the reader waits for input.
func (r *Reader) Memory() Memory {
	d, l, x := &r.dialect, &r.dialect.Layout, &r.index
	m := Memory{
		shape: savedLayout{
			separator: l.Separator, gap: l.Gap, names: l.Names, width: l.Width, short: l.Short,
			directives: l.Directives, headerLine: l.HeaderLine, firstLine: l.FirstLine,
		},
		decimal: d.Decimal, currencies: d.Currencies, numeric: save(d.Numeric),
		index: savedIndex{chosen: d.Index != nil, checked: x.checked, kind: x.kind, last: x.last},
		times: make(map[string]stamp.Memory, len(r.times)),

		skipped: r.skipped, selective: r.selective, otherTable: r.otherTable,
	}
	if d.Index != nil {
		m.indexColumns, m.indexTimes = save(d.Index.Columns), x.parser.Memory()
	}
	for name, p := range r.times {
		m.times[name] = p.Memory()
	}
	for _, f := range r.rows.Filters {
		m.found = append(m.found, f.Found)
	}
	return m
}

// Restore gives a new reader the memory of one that had the same options. Call
// [Reader.Continue] or [Reader.Start] next.
func (r *Reader) Restore(m Memory) {
	d := r.dialect
	if l := m.shape; l.separator != 0 {
		d.Layout = syntax.Layout{
			Separator: l.separator, Gap: l.gap, Quotes: r.config.Quotes, Width: l.width, Short: l.short,
			Directives: l.directives, HeaderLine: l.headerLine, FirstLine: l.firstLine,
		}
		if len(l.names) > 0 {
			d.Layout.Names = l.names
		}
	}
	if m.decimal != 0 {
		d.Decimal = m.decimal
	}
	d.Currencies, d.Numeric = m.currencies, load(m.numeric)
	if m.index.chosen {
		d.Index = &dialect.Index{Columns: load(m.indexColumns)}
	}
	r.index.checked, r.index.kind, r.index.last = m.index.checked, m.index.kind, m.index.last
	r.follow(d)

	if m.index.chosen {
		r.index.parser.Follow(r.statedNotation(m.indexTimes.Extras()))
		r.index.parser.Restore(m.indexTimes)
	}
	for name, learnt := range m.times {
		r.timeParser(name).Restore(learnt)
	}
	r.skipped, r.selective, r.otherTable = m.skipped, m.selective, m.otherTable
	for i := range min(len(r.rows.Filters), len(m.found)) {
		r.rows.Filters[i].Found = m.found[i]
	}
}

func save(columns []dialect.Column) []savedColumn {
	saved := make([]savedColumn, len(columns))
	for i, c := range columns {
		saved[i] = savedColumn{c.Name, c.Place}
	}
	return saved
}

func load(saved []savedColumn) []dialect.Column {
	var columns []dialect.Column
	for _, s := range saved {
		columns = append(columns, dialect.Column{Name: s.name, Place: s.place})
	}
	return columns
}
