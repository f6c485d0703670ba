package syntax

import (
	"regexp"
	"strings"
)

// Layout says how a CSV file is cut into cells, and what its columns are called.
type Layout struct {
	Separator rune
	// Gap, unless it is 0, makes any run of at least so many spaces one separator.
	Gap    int
	Quotes Quotes

	Names []string // nil if there is no header
	// Width is the number of cells in a row. It differs from the number of
	// names if only the header or only the rows end with a separator.
	Width int
	// Short says that rows may lack the last cell.
	Short bool
	// Directives says that a #Fields line is the header, as in the logs of IIS and Zeek.
	// Then no line that begins with # is a row.
	Directives bool

	HeaderLine int
	FirstLine  int // of the rows
}

// Fits reports whether a row may have n cells.
func (l *Layout) Fits(n int) bool { return n == l.Width || l.Short && n == l.Width-1 }

// Quotes says what a double quote means. Checkpoints compare its values.
type Quotes uint8

// The meanings of a quote.
const (
	// CheckedQuotes enclose cells, but a cell whose lines look like rows is refused.
	CheckedQuotes Quotes = iota
	TrustedQuotes
	// NoQuotes makes a quote a character like any other.
	NoQuotes
)

var fieldsLabel = regexp.MustCompile(`^#(?i:fields)(:[ \t]*|\t)`)

// DeclaredNames returns the names in a line such as "#Fields: date time", and what
// parts them. For any other line it returns nil.
func DeclaredNames(line string) (names []string, separator rune) {
	label := fieldsLabel.FindString(line)
	list := strings.TrimSpace(line[len(label):])
	if label == "" || list == "" {
		return nil, 0
	}
	list = strings.Clone(list)
	for _, separator := range "\t,;|" {
		if names = strings.Split(list, string(separator)); len(names) > 1 {
			for i := range names {
				names[i] = strings.TrimSpace(names[i])
			}
			return names, separator
		}
	}
	return strings.Fields(list), ' '
}
