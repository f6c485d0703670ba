package source

import (
	"io"
	"slices"
	"unicode/utf8"

	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/syntax"
)

// FileOption configures a source that reads files. Every [Option], such as
// [Lateness], is one too.
type FileOption interface{ applyTo(*file) }

func (o Option) applyTo(f *file) {
	if o != nil {
		o(&f.source)
	}
}

type fileOption func(*file)

func (o fileOption) applyTo(f *file) { o(f) }

// checked returns an option that calls set, and that Run reports unless ok.
func checked(ok bool, set func(*file), format string, args ...any) FileOption {
	return fileOption(func(f *file) {
		if set(f); !ok {
			refuse(&f.source, format, args...)
		}
	})
}

// FromReader reads r in place of the file, whose path then only names it in
// messages. Rows are emitted as they arrive. The source does not close r; when
// the run ends early, it interrupts a read only if r has read deadlines, as a
// network connection and an [os.Pipe] do.
func FromReader(r io.Reader) FileOption {
	return checked(r != nil, func(f *file) { f.reader = r }, "source.FromReader: the reader is nil")
}

// Sort reads the whole file into memory and emits it in the order of its index.
// Rows with one index keep their order, unless the whole file runs newest first:
// such a file is reversed.
func Sort() FileOption { return fileOption(func(f *file) { f.sort = true }) }

// Where keeps only the rows whose column holds one of the values, as text. A
// JSON line without that field is passed over too. Several must all hold.
func Where(column string, values ...string) FileOption {
	match := dialect.Match{Column: column, Values: slices.Clone(values)}
	return checked(len(values) > 0, func(f *file) { f.table.Where = append(f.table.Where, match) },
		"source.Where(%q): it needs at least one value", column)
}

// OnBadRow gives f each row that cannot be read, and goes on with the next.
// [stage.Stats] counts them as dropped. Faults of the whole file, such as a
// missing column or an open order of day and month, still fail the run.
//
// Three kinds of damage could spoil the rows around them, and do not:
//
//   - Two stray quotes would make one cell of the rows between them. See [Quotes].
//   - A power cut leaves zero bytes in front of the next row. They are skipped, and half a
//     row in front of them is a bad row.
//   - The rows of a second table are bad rows. So OnBadRow reads the first table alone, and
//     [HeaderLine] the second. The same goes for the rows below a #Fields line that names
//     other columns.
func OnBadRow(f func(*FileError)) FileOption {
	return checked(f != nil, func(file *file) { file.onBadRow = f }, "source.OnBadRow: its function is nil")
}

// Separator sets what stands between the cells of a CSV file. By default it is
// whichever of comma, semicolon, tab and | fits the opening rows, or else runs of
// spaces. With ' ', each space parts two cells, unless the columns are aligned.
//
// Columns that are parted by runs of spaces can have no empty cell. A cell may hold single
// spaces if at least two part the columns, or any spaces in quotes.
func Separator(r rune) FileOption {
	ok := utf8.ValidRune(r) && !slices.Contains([]rune{0, '"', '\r', '\n', utf8.RuneError}, r)
	return checked(ok, func(f *file) { f.table.Separator = r }, "source.Separator(%q): that cannot separate cells", r)
}

// Quotes says whether double quotes enclose the cells of a CSV file, or are ordinary
// text, as in many files with tabs. Without it they enclose cells, but a cell of several
// lines is a bad row if those lines look like rows of their own.
func Quotes(enclose bool) FileOption {
	quotes := syntax.NoQuotes
	if enclose {
		quotes = syntax.TrustedQuotes
	}
	return fileOption(func(f *file) { f.table.Quotes = quotes })
}

// Decimal sets the decimal mark to '.' or ','. The other may separate thousands.
func Decimal(mark rune) FileOption {
	return checked(mark == '.' || mark == ',', func(f *file) { f.table.Numbers.Decimal = byte(mark) },
		"source.Decimal(%q): the mark must be '.' or ','", mark)
}

// Missing adds to the texts that give NaN, as in Missing("-", "-9999").
func Missing(texts ...string) FileOption {
	texts = slices.Clone(texts)
	return fileOption(func(f *file) { f.table.Numbers.Missing = append(f.table.Numbers.Missing, texts...) })
}

// HeaderLine says which line of a CSV file, from 1, holds the columns' names.
func HeaderLine(n int) FileOption {
	return checked(n > 0, func(f *file) { f.table.HeaderLine = n }, "source.HeaderLine(%d): lines count from 1", n)
}

// NoHeader says that a CSV file has no header. Its columns are "1", "2" and so on.
func NoHeader() FileOption { return fileOption(func(f *file) { f.table.HeaderLine = -1 }) }

// DataLine says on which line of a CSV file, from 1, the rows begin.
func DataLine(n int) FileOption {
	return checked(n > 0, func(f *file) { f.table.DataLine = n }, "source.DataLine(%d): lines count from 1", n)
}
