package syntax

import (
	"strings"
	"unsafe"
)

// JSONCutter makes the grids of JSON Lines. It holds the scratch space of one goroutine.
type JSONCutter struct {
	format  JSON
	row     Row
	columns []Column
}

// Cut makes g the grid of text, which is lines with no zero byte. It has a cell for each
// of columns, and leaves out the lines whose keys refuse, if not nil, is true of.
func (c *JSONCutter) Cut(g *Grid, columns []Column, refuse func(keys []string) bool, text string) {
	g.reset(text, len(columns), true)
	c.columns = append(c.columns[:0], columns...)
	r := &c.row
	c.format.reshape(r, 0)
	judged, refused := 0, false
	var end int
	// Lines that lack most of the columns must not make the grid much larger than the text.
	for start := 0; start < len(text) && len(g.Cells) < len(text); start = end + 1 {
		end = start + strings.IndexByte(text[start:], '\n')
		if r.Text = text[start:end]; r.Text == "" {
			continue
		}
		if _, ok := c.format.scan(r, r.Text); !ok {
			continue
		}
		if refuse != nil && judged != r.version {
			judged, refused = r.version, refuse(r.Keys)
		}
		if refused {
			continue
		}
		escapes := strings.IndexByte(r.Text, '\\') >= 0
		for i := range c.columns {
			g.Cells = append(g.Cells, spanOf(text, c.format.Value(r, &c.columns[i]), escapes))
		}
		g.Rows = append(g.Rows, Span{uint32(start), uint32(end)})
	}
	// The scratch space must not keep this text alive.
	clear(r.Keys[:cap(r.Keys)])
	clear(r.leads[:cap(r.leads)])
	clear(r.Cells[:cap(r.Cells)])
	r.Text = ""
}

// spanOf returns where a value lies in text, of which it is a part unless it is empty.
func spanOf(text, value string, escapes bool) Span {
	if value == "" {
		return Span{}
	}
	from := uint32(uintptr(unsafe.Pointer(unsafe.StringData(value))) - uintptr(unsafe.Pointer(unsafe.StringData(text))))
	to := from + uint32(len(value))
	switch {
	case value[0] != '"':
		return Span{from, to}
	case escapes && strings.IndexByte(value, '\\') >= 0:
		return Span{from + 1, (to - 1) | spanQuoted | spanEscaped}
	}
	return Span{from + 1, (to - 1) | spanQuoted}
}
