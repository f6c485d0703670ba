package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/braid/braid/internal/files/number"
)

// Find looks a column up by its exact name, then by its name in any letter
// case, then by its position.
func (f *CSV) Find(c *Column) error {
	if c.file != f {
		c.absent, c.file = f.find(c), f
	}
	return c.absent
}

// ColumnAt returns the column at a place, from 1, whatever others have its name.
// With the place 0, it is looked up by that name.
func (f *CSV) ColumnAt(name string, place int) Column {
	if place == 0 {
		return Column{Name: name}
	}
	return Column{Name: name, at: place - 1, file: f}
}

// Place returns the position of a column, from 1, or 0 if the file lacks it.
func (f *CSV) Place(c *Column) int {
	if f.Find(c) != nil {
		return 0
	}
	return c.at + 1
}

// Key implements [Format].
func (f *CSV) Key(c *Column) string {
	if f.Find(c) != nil {
		return Fold(c.Name)
	}
	return Fold(f.nameAt(c.at))
}

func (f *CSV) find(c *Column) error {
	if f.places == nil {
		f.places = map[string][]int{}
		for i, name := range f.Names[:min(f.Width, len(f.Names))] {
			f.places[Fold(name)] = append(f.places[Fold(name)], i)
		}
	}
	found := f.places[Fold(c.Name)]
	if exact := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return f.Names[i] != c.Name }); len(exact) > 0 {
		found = exact
	}
	if len(found) > 1 && c.Name != "" {
		return fmt.Errorf("columns %d and %d of the header are both named %s: ask for one by its number", found[0]+1, found[1]+1, Quote(c.Name))
	}
	if len(found) > 0 {
		c.at = found[0]
		return nil
	}
	if n := Position(c.Name); n > 0 && n <= f.Width && !slices.ContainsFunc(f.Names, number.Is) {
		c.at = n - 1
		return nil
	}
	if f.Names == nil && f.Width == 1 {
		return fmt.Errorf("no column %s: found no header and one column: give the option source.Separator or source.HeaderLine, or ask for a column by its number", Quote(c.Name))
	}
	if f.Names == nil {
		return fmt.Errorf("no column %s: found no header, so ask for a column by its number, from 1 to %d, or give the option source.HeaderLine", Quote(c.Name), f.Width)
	}
	hint := ""
	if strings.HasPrefix(f.Names[0], "{") {
		hint = "; if the file is JSON Lines, read it with source.JSONL"
	} else if len(f.Names) == 1 {
		hint = "; if the separator is another, give the option source.Separator"
	}
	return fmt.Errorf("no column %s: the header on line %d has %s%s", Quote(c.Name), f.HeaderLine, List(f.allColumns()), hint)
}

// Position returns the column number that a name spells, or 0.
func Position(name string) int {
	n, _ := strconv.Atoi(name)
	return max(n, 0)
}

// Fold reduces "Adj Close", "adj_close" and "<ADJCLOSE>" to one spelling.
func Fold(name string) string {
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
