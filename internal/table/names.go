package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/braid/braid/internal/number"
)

// find looks a column up by its exact name, then by its name in any letter
// case, then by its position.
func (l *layout) find(c *Column) error {
	if l.places == nil {
		l.places = map[string][]int{}
		for i, name := range l.names[:min(l.width, len(l.names))] {
			l.places[fold(name)] = append(l.places[fold(name)], i)
		}
	}
	found := l.places[fold(c.Name)]
	if exact := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return l.names[i] != c.Name }); len(exact) > 0 {
		found = exact
	}
	if len(found) > 1 && c.Name != "" {
		return fmt.Errorf("columns %d and %d of the header are both named %s: ask for one by its number", found[0]+1, found[1]+1, quote(c.Name))
	}
	if len(found) > 0 {
		c.at = found[0]
		return nil
	}
	if n := position(c.Name); n > 0 && n <= l.width && !slices.ContainsFunc(l.names, number.Is) {
		c.at = n - 1
		return nil
	}
	if l.names == nil && l.width == 1 {
		return fmt.Errorf("no column %s: found no header and one column: give the option source.Separator or source.HeaderLine, or ask for a column by its number", quote(c.Name))
	}
	if l.names == nil {
		return fmt.Errorf("no column %s: found no header, so ask for a column by its number, from 1 to %d, or give the option source.HeaderLine", quote(c.Name), l.width)
	}
	hint := ""
	if strings.HasPrefix(l.names[0], "{") {
		hint = "; if the file is JSON Lines, read it with source.JSONL"
	} else if len(l.names) == 1 {
		hint = "; if the separator is another, give the option source.Separator"
	}
	return fmt.Errorf("no column %s: the header on line %d has %s%s", quote(c.Name), l.headerLine, List(l.columns()), hint)
}

// position returns the column number that a name spells, or 0.
func position(name string) int {
	n, _ := strconv.Atoi(name)
	return max(n, 0)
}

// fold reduces "Adj Close", "adj_close" and "<ADJCLOSE>" to one spelling.
func fold(name string) string {
	name = strings.TrimPrefix(strings.TrimSpace(name), "# ")
	if len(name) > 2 && name[0] == '<' && name[len(name)-1] == '>' {
		name = name[1 : len(name)-1]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '\'' || r == '\ufeff' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
