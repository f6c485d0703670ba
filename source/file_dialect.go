package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/listing"
	"github.com/braid/braid/internal/files/syntax"
	"github.com/braid/braid/internal/files/table"
)

// Dialect says how a file is written, as far as its head shows that. It prints as a
// few lines of text.
type Dialect struct {
	// Separator stands between the cells. It is 0 for JSON Lines.
	Separator rune
	// Aligned says that a run of spaces is one separator.
	Aligned bool
	// HeaderLine is the line, from 1, that names the columns, or 0 if none does. DataLine
	// is that of the first row.
	HeaderLine, DataLine int
	// Columns names all columns, or the fields of the first line of JSON.
	Columns []string

	// Values names the columns that were asked for or, without any, those that hold numbers.
	Values []string
	// Decimal is '.' or ',', or 0 if no number in the opening rows depends on it.
	Decimal rune
	// Currencies holds the code beside each number, for those of Values that have one.
	Currencies map[string]string

	// Index names the columns that make up the index, and Kind is the kind of that. With
	// no row, it is [event.Unknown].
	Index []string
	Kind  event.Kind
	// Notation says in words how the index is written. Its wording may change.
	Notation string
}

// CSVDialect looks at the head of a file, and returns the dialect in which [CSVRows]
// reads it with the same arguments. Of several files, it looks at the first.
//
// Where the head would fail a run, CSVDialect returns that [*FileError], and with it
// as much of the dialect as it has found.
func CSVDialect(ctx context.Context, path string, columns []string, opts ...FileOption) (Dialect, error) {
	return newFile("CSV", path, opts).dialect(ctx, columns)
}

// JSONLDialect is [CSVDialect] for [JSONLRows].
func JSONLDialect(ctx context.Context, path string, fields []string, opts ...FileOption) (Dialect, error) {
	return newFile(jsonLines, path, opts).dialect(ctx, fields)
}

func (f *file) dialect(ctx context.Context, names []string) (Dialect, error) {
	if f.source.Err != nil {
		return Dialect{}, f.source.Err
	}
	path := f.path
	if f.reader == nil {
		paths, err := listing.Expand(f.paths()...)
		if err != nil {
			return Dialect{}, inFile(f.path, err)
		}
		path = paths[0]
	}
	f.table.Want = append(f.table.Want, names...)
	r := table.NewReader(f.table)
	d := Dialect{Values: slices.Clone(names)}
	err := lines.Input{Path: path, Reader: f.reader}.Read(ctx, func(cur lines.Cursor) error {
		err := r.Start(cur)
		if errors.Is(err, io.EOF) {
			return errEmptyFile
		} else if err != nil {
			return err
		}
		return f.readFirstRow(r, path, &d)
	})
	d.fill(r)
	return d, inFile(path, err)
}

// readFirstRow reads as far as the first event, for which the head is described.
func (f *file) readFirstRow(r *table.Reader, path string, d *Dialect) error {
	for {
		err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = d.readRow(r)
		} else if !syntax.IsBadRow(err) {
			return err
		}
		bad, isBad := errors.AsType[syntax.BadRow](err)
		switch {
		case err == nil:
			return nil
		case isBad && f.onBadRow != nil:
			continue
		case isBad:
			err = r.Explain(bad.Err)
		}
		return &FileError{Path: path, Line: r.Line(), Text: r.Raw(), Err: err}
	}
}

// readRow reads the values and the index of a row.
func (d *Dialect) readRow(r *table.Reader) error {
	columns := columnsNamed(d.Values)
	if columns == nil {
		var err error
		if columns, err = r.Numeric(); err != nil {
			return err
		}
		d.Values = namesOf(columns)
	}
	for i := range columns {
		if _, err := r.Float(&columns[i]); err != nil {
			return err
		}
	}
	_, err := r.Index()
	return err
}

// fill copies what the reader follows.
func (d *Dialect) fill(r *table.Reader) {
	found := r.Dialect()
	l := found.Layout
	d.Separator, d.Aligned, d.HeaderLine, d.DataLine = l.Separator, l.Gap > 0, l.HeaderLine, l.FirstLine
	d.Columns, d.Decimal, d.Kind = namesOf(r.Columns()), rune(found.Decimal), r.Kind()
	for _, c := range columnsNamed(d.Values) {
		if code := r.Currency(&c); code != "" {
			if d.Currencies == nil {
				d.Currencies = map[string]string{}
			}
			d.Currencies[c.Name] = code
		}
	}
	if found.Index != nil {
		for _, c := range found.Index.Columns {
			d.Index = append(d.Index, c.Name)
		}
		d.Notation = r.Notation()
	}
}

// String describes the dialect, one point on each line.
func (d Dialect) String() string {
	var out []string
	say := func(point, format string, args ...any) {
		out = append(out, fmt.Sprintf("%-10s %s", point+":", fmt.Sprintf(format, args...)))
	}
	switch {
	case d.Aligned:
		say("separator", "runs of spaces")
	case d.Separator != 0:
		say("separator", "%q", d.Separator)
	}
	switch {
	case d.HeaderLine > 0:
		say("header", "line %d, with rows from line %d", d.HeaderLine, d.DataLine)
	case d.DataLine > 0:
		say("header", "none, with rows from line %d", d.DataLine)
	}
	say("columns", "%q", d.Columns)
	say("values", "%q", d.Values)
	if d.Decimal != 0 {
		say("decimal", "%q", d.Decimal)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Currencies)) {
		say("currency", "%s in %q", d.Currencies[name], name)
	}
	switch {
	case d.Notation != "":
		say("index", "%q: %s", d.Index, d.Notation)
	case d.Index != nil:
		say("index", "%q", d.Index)
	case d.Kind == event.Positional:
		say("index", "none, so the stream is positional")
	}
	return strings.Join(out, "\n")
}
