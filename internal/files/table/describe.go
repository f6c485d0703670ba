package table

import (
	"slices"

	"github.com/braid/braid/internal/files/dialect"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// The reader asks for the layout at the top of each file, and for the rest of the
// dialect at the first row that it keeps. It asks again only for a point that was left
// open, at the first cell that depends on it.

func (r *Reader) head() dialect.Head {
	r.fill()
	return dialect.Head{Rows: &r.rows, Config: &r.config}
}

// Expect names columns that every CSV file must have. They help to find its header, as
// those that the options want do, but one of them may still be the index.
func (r *Reader) Expect(names []string) { r.expected = names }

// Start begins a file, or the one that follows it. It returns io.EOF for a file
// with nothing in it.
func (r *Reader) Start(cur lines.Cursor) error {
	r.Continue(cur)
	r.otherTable, r.emptyLine = 0, 0
	if r.config.JSON {
		return nil
	}
	var old *syntax.Layout
	if r.rows.Format != nil {
		old = &r.dialect.Layout
	}
	config := r.config
	config.Want = slices.Concat(config.Want, r.expected)
	layout, err := dialect.FindLayout(&r.rows.Cursor, &config, old)
	if err != nil {
		return err
	}
	r.follow(r.dialect.WithLayout(layout, &r.config))

	csv := r.rows.Format.(*syntax.CSV)
	for _, name := range config.Want {
		if err := csv.Find(&syntax.Column{Name: name}); err != nil {
			return err
		}
	}
	return nil
}

// follow makes the reader follow d, in a file that it has just begun or gone back to.
func (r *Reader) follow(d dialect.Dialect) {
	r.dialect = d
	if d.Layout.Separator != 0 {
		r.rows.Format = syntax.NewCSV(d.Layout)
	}
	r.numbers.Decimal, r.numbers.Missing = d.Decimal, dialect.Missing(&r.config, d.Layout)
	if d.Index == nil {
		r.index.columns, r.index.checked = nil, false
	} else {
		r.index.columns = dialect.Bind(d.Index.Columns, r.rows.Format)
	}
}

// Dialect returns what is known of the file so far.
func (r *Reader) Dialect() dialect.Dialect {
	d := r.dialect
	if d.Index != nil {
		d.Index = &dialect.Index{Columns: d.Index.Columns, Notation: r.index.parser.Notation()}
	}
	return d
}

// Notation says in words how the index is read.
func (r *Reader) Notation() string { return r.index.parser.Words() }

func (r *Reader) describeCurrencies() { r.dialect.Currencies = r.head().Currencies() }

// describeIndex has the opening rows described, unless that has been done.
func (r *Reader) describeIndex() error {
	if r.dialect.Index != nil {
		return nil
	}
	err := r.head().Describe(&r.dialect)
	r.numbers.Decimal = r.dialect.Decimal
	if err != nil {
		return err
	}
	r.index.columns = dialect.Bind(r.dialect.Index.Columns, r.rows.Format)
	r.index.parser = stamp.New(r.config.Stamp, r.dialect.Index.Notation)
	return nil
}

// Numeric lists the columns, other than the index, that hold numbers.
func (r *Reader) Numeric() ([]syntax.Column, error) {
	if r.dialect.Numeric == nil {
		columns, err := r.head().Numeric()
		if err != nil {
			return nil, err
		}
		r.dialect.Numeric = columns
	}
	return dialect.Bind(r.dialect.Numeric, r.rows.Format), nil
}

// Names stands in for [Reader.Numeric] in a file that has a header, but no row yet.
func (r *Reader) Names() []string { return dialect.HeaderValues(&r.config, r.dialect.Layout) }

// settleDecimal asks for the mark that the number in column c depends on, and reports
// whether there is an answer.
func (r *Reader) settleDecimal(c *syntax.Column) bool {
	r.dialect.Decimal = r.head().DecimalMark(c)
	r.numbers.Decimal = r.dialect.Decimal
	return r.dialect.Decimal != 0
}

// settleNotation asks for the points of p's notation that the time in columns depends on.
func (r *Reader) settleNotation(p *stamp.Parser, c stamp.Config, columns []syntax.Column) error {
	n, err := r.head().Notation(columns, c, p.Notation())
	if err == nil {
		p.Follow(n)
	}
	return err
}
