package dialect

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

var (
	errNotText   = errors.New("the file is not text that can be read: save it as CSV in UTF-8, plain or with gzip")
	errOnlyEmpty = fmt.Errorf("the first %d KiB hold only empty rows, which is the limit of the search for a header: give the option source.HeaderLine or source.DataLine", maxOpeningBytes>>10)
)

// FindLayout reads the top of a CSV file and leaves cur at its first row. It waits
// for no more lines than it needs, and returns io.EOF for a file with nothing in it.
// old is the layout of the file before, or nil.
func FindLayout(cur *lines.Cursor, c *Config, old *syntax.Layout) (syntax.Layout, error) {
	for cur.Line < c.HeaderLine-1 || c.HeaderLine < 0 && cur.Line < c.DataLine-1 {
		if _, err := cur.Next(); err != nil {
			return syntax.Layout{}, err
		}
	}
	if l, ok := declaredLayout(cur, c); ok {
		return l, nil
	}
	return guessLayout(cur, c, old)
}

// declaredLayout takes the header from a #Fields line among the comments at the top
// of the file. It moves cur only if there is one.
func declaredLayout(cur *lines.Cursor, c *Config) (syntax.Layout, bool) {
	l := syntax.Layout{Quotes: c.Quotes, Directives: true}
	ahead, start := *cur, *cur
	var row string
	for range maxOpening {
		line, err := ahead.Next()
		if err != nil {
			break // the error comes again when the rows are read
		}
		comment := strings.HasPrefix(line, "#")
		if !comment && strings.TrimSpace(line) != "" && (ahead.Line >= c.DataLine || l.Names == nil) {
			row = line
			break
		}
		if names, separator := syntax.DeclaredNames(line); names != nil && (c.HeaderLine == 0 || c.HeaderLine == ahead.Line) {
			l.Names, l.Separator, l.HeaderLine = names, separator, ahead.Line
		}
		start = ahead
	}
	// Some logs part their names by spaces, and their cells by tabs.
	if c.Separator != 0 {
		l.Separator = c.Separator
	} else if l.Separator == ' ' && strings.Contains(row, "\t") {
		l.Separator = '\t'
	}
	// A header of the usual kind below the comments wins.
	if l.Names == nil || len(l.Names) > syntax.MaxColumns || row != "" && !HasValue(strings.Split(row, string(l.Separator))) {
		return l, false
	}
	if l.Separator == ' ' && len(strings.Fields(row)) == len(l.Names) {
		l.Gap = 1
	}
	l.Width, l.FirstLine, *cur = len(l.Names), start.Line+1, start
	return l, true
}

// HasValue reports whether any of the cells holds a number or a time.
func HasValue(cells []string) bool {
	return slices.ContainsFunc(cells, func(s string) bool { return stamp.Classify(strings.Trim(s, "\" \t")) > stamp.Text })
}

// guessLayout reads the opening lines with each separator, and takes the one that
// makes the best table of them.
func guessLayout(cur *lines.Cursor, c *Config, old *syntax.Layout) (syntax.Layout, error) {
	open := func(separator rune, gap int) *opening {
		return &opening{config: c, separator: separator, gap: gap, splitter: syntax.NewSplitter(separator, gap, c.Quotes), after: *cur}
	}
	separators := []rune{',', '\t', ';', '|'}
	if c.Separator != 0 {
		separators = []rune{c.Separator}
	}
	var separated, aligned []*opening
	for _, separator := range separators {
		separated = append(separated, open(separator, 0))
	}
	if c.Separator == 0 || c.Separator == ' ' {
		aligned = []*opening{open(' ', 1), open(' ', 2)}
	}

	for need := max(cur.Line+1, c.DataLine); ; {
		best, err := bestGuess(separated, need, old)
		if err != nil {
			return syntax.Layout{}, err
		}
		if aligned != nil && best.mayBeAligned() {
			// An error here says only that spaces do not part the columns.
			if g, err := bestGuess(aligned, need, old); err == nil && g.isAligned(best) {
				best = g
			}
		}
		switch {
		case best.waiting && !best.settled:
			need = max(need, best.after.Line) + 1
		case best.binary:
			return syntax.Layout{}, errNotText
		case len(best.records) == 0 && best.emptySize > maxOpeningBytes:
			return syntax.Layout{}, errOnlyEmpty
		case len(best.records) == 0:
			return syntax.Layout{}, io.EOF
		default:
			*cur = best.start()
			return best.layout(old), nil
		}
	}
}
