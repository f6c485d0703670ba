package syntax

import (
	"errors"
	"fmt"
	"strings"

	"github.com/braid/braid/internal/files/lines"
)

// JSON is the [Format] with one object or array a line. Keys are matched exactly, as
// feeds have both "e" and "E".
type JSON struct {
	versions int // how many sets of keys it has seen
}

// wideLine is the number of members from which a line counts as wide.
const wideLine = 64

// Read implements [Format].
func (f *JSON) Read(cur *lines.Cursor, r *Row) error {
	line, err := cur.Next()
	r.Line, r.Text = cur.Line, line
	if err != nil {
		return err
	}
	if cur.MayHaveNUL() {
		if err := cutTorn(cur, r, func(rest string) bool { return rest != "" && closer(rest[0]) != 0 }); err != nil {
			return err
		}
	}
	line = strings.TrimSpace(line)
	if line == "" {
		return ErrEmptyRow
	}
	s, ok := f.scan(r, line)
	switch {
	case ok:
		return nil
	case len(r.Keys) > MaxColumns:
		return BadRow{ErrTooWide}
	case s.depth > maxDepth:
		return BadRow{fmt.Errorf("the value is nested deeper than the limit of %d", maxDepth)}
	case line == "[" || line == "{":
		return BadRow{errors.New("a value is spread over several lines, but JSON Lines has one on each: convert the file, as jq -c does")}
	case s.at >= len(line):
		return BadRow{fmt.Errorf("%s ends in the middle of a value: it may be cut off", Quote(line))}
	}
	return BadRow{fmt.Errorf("not a JSON object: unexpected %s at byte %d", Quote(line[s.at:]), s.at+1)}
}

// scan fills r with the members of the object or array that is all of text.
//
// Most lines have the keys of the one before. So the text in front of each value,
// such as ,"price": is first compared with the last line's, and only parsed if
// it differs.
func (f *JSON) scan(r *Row, text string) (scanner, bool) {
	s := scanner{text: text, depth: 1}
	n := 0
	for ; n < len(r.leads) && strings.HasPrefix(text[s.at:], r.leads[n]); n++ {
		before := s.at
		s.at += len(r.leads[n])
		value := s.value()
		if value == "" {
			s.at, s.depth = before, 1
			break
		}
		r.Cells[n] = value
	}
	end := closer(text[0])
	if end == 0 {
		return s, false
	}
	if n == len(r.leads) && n > 0 && s.at == len(text)-1 && text[s.at] == end {
		return s, true
	}

	f.reshape(r, n)
	for start := s.at; n <= MaxColumns; n, start = n+1, s.at {
		if n == 0 {
			s.at++
		}
		if s.take(end) {
			return s, s.at == len(text)
		}
		key, ok := s.lead(n, end)
		if !ok {
			break
		}
		lead := text[start:s.at]
		value := s.value()
		if value == "" {
			break
		}
		r.Keys, r.leads, r.Cells = append(r.Keys, memberKey(key, n)), append(r.leads, lead), append(r.Cells, value)
	}
	return s, false
}

// reshape keeps the first n members of r, and notes that its keys have changed.
func (f *JSON) reshape(r *Row, n int) {
	f.versions++
	r.Keys, r.leads, r.Cells, r.version = r.Keys[:n], r.leads[:n], r.Cells[:n], f.versions
}

// Cell implements [Format].
func (f *JSON) Cell(r *Row, c *Column) (Cell, error) {
	if value := f.Value(r, c); value != "" {
		return jsonCell(value), nil
	}
	if c.Route != nil && c.Route.Nested != nil && c.outer >= 0 {
		return Cell{}, BadRow{missingField{r.Text, c.Route.path()}}
	}
	return Cell{}, BadRow{missingField{r.Text, c.Name}}
}

// Value returns the value in column c as it is written, or "" if r has none.
func (*JSON) Value(r *Row, c *Column) string {
	if c.Route != nil {
		return c.follow(r)
	}
	if c.keys == r.version && c.keys != 0 {
		return r.Cells[c.at]
	}
	// As in encoding/json, the last of two equal keys wins. But a search for each
	// key of a wide line would take too long, so there the last place comes first.
	from := len(r.Keys) - 1
	if from > wideLine && c.at <= from && r.Keys[c.at] == c.Name {
		from = c.at
	}
	for i := from; i >= 0; i-- {
		if value, ok := descend(r.Keys[i], r.Cells[i], c.Name); ok {
			c.at, c.keys = i, 0
			// What a path leads to depends on the values too.
			if !strings.Contains(c.Name, ".") {
				c.keys = r.version
			}
			return value
		}
	}
	if c.Name == "" {
		return strings.TrimSpace(r.Text)
	}
	return ""
}

// Text implements [Format].
func (*JSON) Text(c Cell) string {
	if !c.Quoted && c.Text == "null" {
		return ""
	}
	return c.Text
}

// Key implements [Format].
func (*JSON) Key(c *Column) string { return c.Path(false) }

func jsonCell(value string) Cell {
	if value[0] == '"' {
		return Cell{unquoteJSON(value), true}
	}
	return Cell{Text: value}
}

// descend returns the value at path, if path begins with this member's key.
func descend(key, value, path string) (found string, ok bool) {
	if path == key {
		return value, true
	}
	if len(path) <= len(key) || path[len(key)] != '.' || path[:len(key)] != key {
		return "", false
	}
	s := scanner{text: value}
	s.members(func(k, v string) bool {
		if v, match := descend(k, v, path[len(key)+1:]); match {
			found, ok = v, true
		}
		return true
	})
	return found, ok
}

// Columns lists the members, and those of nested objects under their paths.
func (*JSON) Columns(r *Row) []Column {
	var columns []Column
	var add func(path, value string) bool
	add = func(path, value string) bool {
		if value[0] != '{' || len(path) > 256 {
			columns = append(columns, Column{Name: path})
			return len(columns) < MaxColumns
		}
		s := scanner{text: value}
		return s.members(func(key, value string) bool { return add(path+"."+key, value) })
	}
	for i, key := range r.Keys {
		add(key, r.Cells[i])
	}
	return columns
}

// missingField puts its message together only if someone reads it, as filters
// pass over such lines.
type missingField struct{ line, name string }

func (m missingField) Error() string {
	var r Row
	new(JSON).scan(&r, strings.TrimSpace(m.line))
	if len(r.Keys) > 0 && r.Keys[0] == "0" && r.Cells[0][0] == '{' {
		return fmt.Sprintf("no field %q: the line is an array of objects, but JSON Lines has one on each line: convert the file, as jq -c '.[]' does", m.name)
	}
	columns := new(JSON).Columns(&r)
	for _, c := range columns {
		if strings.EqualFold(c.Name, m.name) {
			return fmt.Sprintf("no field %q, only %q: letter case counts in JSON", m.name, c.Name)
		}
	}
	if columns == nil {
		return fmt.Sprintf("no field %q: the line has none", m.name)
	}
	return fmt.Sprintf("no field %q among %s (to pass over other types of message, give the option source.Where)", m.name, List(columns))
}
