package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/braid/braid/internal/lines"
)

// jsonFormat reads one object or array a line. Keys are matched exactly, as
// feeds have both "e" and "E".
type jsonFormat struct{}

// wideLine is the number of members from which a line counts as wide.
const wideLine = 64

func (*jsonFormat) start(*lines.Cursor) error { return nil }

func (*jsonFormat) read(cur *lines.Cursor, r *row) error {
	for {
		line, err := cur.Next()
		r.line, r.text = cur.Line, line
		if errors.Is(err, lines.ErrUnfinished) {
			return BadRow{err}
		} else if err != nil {
			return err
		}
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		s, ok := r.scan(line)
		switch {
		case ok:
			return nil
		case len(r.keys) > MaxColumns:
			return BadRow{errTooWide}
		case s.depth > maxDepth:
			return BadRow{fmt.Errorf("the value is nested deeper than the limit of %d", maxDepth)}
		case line == "[" || line == "{":
			return BadRow{errors.New("a value is spread over several lines, but JSON Lines has one on each: convert the file, as jq -c does")}
		case s.at >= len(line):
			return BadRow{fmt.Errorf("%s ends in the middle of a value: it may be cut off", quote(line))}
		}
		return BadRow{fmt.Errorf("not a JSON object: unexpected %s at byte %d", quote(line[s.at:]), s.at+1)}
	}
}

// scan fills r with the members of the value that is all of line.
func (r *row) scan(line string) (scanner, bool) {
	r.keys, r.cells = r.keys[:0], r.cells[:0]
	s := scanner{text: strings.TrimSpace(line)}
	ok := s.members(func(key, value string) bool {
		r.keys, r.cells = append(r.keys, key), append(r.cells, value)
		return len(r.keys) <= MaxColumns
	})
	return s, ok && s.at == len(s.text)
}

func (*jsonFormat) cell(r *row, c *Column) (cell, error) {
	// As in encoding/json, the last of two equal keys wins. But a search for each
	// key of a wide line would take too long, so there the last place comes first.
	from := len(r.keys) - 1
	if from > wideLine && c.at <= from && r.keys[c.at] == c.Name {
		from = c.at
	}
	for i := from; i >= 0; i-- {
		if value, ok := descend(r.keys[i], r.cells[i], c.Name); ok {
			if c.at = i; value[0] == '"' {
				return cell{unquoteJSON(value), true}, nil
			}
			return cell{text: value}, nil
		}
	}
	return cell{}, BadRow{missingField{r.text, c.Name}}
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

// columns lists the members, and those of nested objects under their paths.
func (*jsonFormat) columns(r *row) []Column {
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
	for i, key := range r.keys {
		add(key, r.cells[i])
	}
	return columns
}

// missingField puts its message together only if someone reads it, as filters
// pass over such lines.
type missingField struct{ line, name string }

func (m missingField) Error() string {
	var r row
	r.scan(m.line)
	if len(r.keys) > 0 && r.keys[0] == "0" && r.cells[0][0] == '{' {
		return fmt.Sprintf("no field %q: the line is an array of objects, but JSON Lines has one on each line: convert the file, as jq -c '.[]' does", m.name)
	}
	columns := new(jsonFormat).columns(&r)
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
