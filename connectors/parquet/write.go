package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"

	pq "github.com/parquet-go/parquet-go"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/atomicfile"
	"github.com/braid/braid/internal/files/flat"
	"github.com/braid/braid/stage"
)

const (
	// stepRows is how many values of a column are encoded in one go.
	stepRows = 1024
	// groupCells is about how many values make a row group, which is held in
	// memory until it is complete.
	groupCells = 1 << 20
	// groupText is about how many bytes of strings end a row group sooner.
	groupText = 8 << 20
)

// Write writes s to a file, and replaces what was at path only once the whole
// run has ended cleanly or been drained.
//
// The first column is the index: "time", as nanosecond timestamps in UTC, or
// "tick". A positional stream has none. [IndexColumn] and [NoIndex] change that.
//
// The value gives the other columns, as it does in a CSV file; see the package
// overview. [Columns] renames them. NaN is written as NaN, not as a null.
func Write[T any](s stage.Stream[T], path string, opts ...WriteOption) {
	w, use := new(writer[T]), atomicfile.Replacing(path)
	spec := stage.Spec{Name: "WriteParquet(" + filepath.Base(path) + ")", Claims: atomicfile.Target(path), Close: use.End}
	names, err := configure(opts)
	if err == nil {
		w.table, err = newTable(reflect.TypeFor[T](), names)
	}
	if path == "" {
		err = errors.Join(err, errors.New("the path is empty"))
	}
	spec.Err = err
	spec.State = stage.CannotResume("a Parquet file cannot be added to: write with sink.CSV or sink.JSONL and sink.Append, and convert that file")
	spec.Describe = func(_ *stage.Info, in []stage.Info) error {
		if _, err := w.table.Settle(in[0].Kind, in[0].Columns, reflect.Value{}); err != nil {
			return err
		}
		return use.Begin()
	}
	stage.Sink(s, spec, func(_ context.Context, in *stage.Reader[T]) error {
		return atomicfile.WriteIf(path, func(out io.Writer) error { return w.copy(out, in) }, in.AwaitRun)
	})
}

type writer[T any] struct {
	table *flat.Table

	columns []columnWriter // the index first, if it has a name
	file    *pq.GenericWriter[any]
	texts   []member // those that are written as strings
	rows    int64
	group   struct{ rows, text int } // what the open row group holds
	values  []pq.Value
}

func (w *writer[T]) copy(out io.Writer, in *stage.Reader[T]) error {
	for {
		b, err := in.Next()
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		if w.file == nil && (ended || b.Len() > 0) {
			if err := w.begin(out, in.Info(), b.Values); err != nil {
				return err
			}
		}
		if ended {
			return w.file.Close()
		}
		if err := w.writeGroups(b); err != nil {
			return err
		}
	}
}

// writeGroups writes b in steps, and ends each row group that is full. Where
// groups end depends only on the rows, not on how they were batched.
func (w *writer[T]) writeGroups(b event.Batch[T]) error {
	for b.Len() > 0 {
		n := w.fitText(b.Values[:min(b.Len(), stepRows-w.group.rows%stepRows)])
		var head event.Batch[T]
		head, b = b.Cut(n)
		if err := w.write(head); err != nil {
			return err
		}
		w.group.rows += n
		mostRows := max(groupCells/len(w.columns)/stepRows, 1) * stepRows
		if w.group.rows < mostRows && w.group.text < groupText {
			continue
		}
		w.group.rows, w.group.text = 0, 0
		if err := w.file.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// fitText counts the text of values towards the row group, up to the one that
// fills it, and returns how many values that is.
func (w *writer[T]) fitText(values []T) int {
	if len(w.texts) == 0 {
		return len(values)
	}
	src := recordsOf(values, 1)
	for i := range values {
		for _, m := range w.texts {
			if text, _ := m.text(src, i); text != nil { // the column's writer reports an error
				w.group.text += len(*text)
			}
		}
		if w.group.text >= groupText {
			return i + 1
		}
	}
	return len(values)
}

// begin settles the columns. Rows with no names take their number from the
// first of them.
func (w *writer[T]) begin(out io.Writer, info stage.Info, first []T) error {
	var v reflect.Value
	if len(first) > 0 {
		v = reflect.ValueOf(&first[0]).Elem()
	}
	names, err := w.table.Settle(info.Kind, info.Columns, v)
	if err != nil {
		return err
	}
	if w.table.IndexName != "" {
		w.columns, names = append(w.columns, newIndexWriter(field{name: names[0]}, info.Kind)), names[1:]
	}
	for _, m := range membersOf(reflect.TypeFor[T](), w.table.Fields, names) {
		w.columns = append(w.columns, newMemberWriter(m, info.Kind))
		if m.isText() {
			w.texts = append(w.texts, m)
		}
	}
	if len(w.columns) == 0 {
		return errors.New("there is no column to write: name the index or the columns")
	}
	w.file = pq.NewGenericWriter[any](out, schemaOf(w.columns), pq.Compression(&pq.Snappy))
	w.values = make([]pq.Value, stepRows)
	return nil
}

// checkRows fails unless each row within values has a number for each of its columns.
func (w *writer[T]) checkRows(values []T) error {
	src := recordsOf(values, 1)
	for _, f := range w.table.Fields {
		if f.Cell != flat.Row {
			continue
		}
		route := routeTo(reflect.TypeFor[T](), f.Path)
		for i := range values {
			var row event.Row
			if at := route.find(src, i); at != nil {
				row = *(*event.Row)(at)
			}
			if len(row) != f.Width {
				return fmt.Errorf("row %d: %w", w.rows+int64(i), f.WrongWidth(row))
			}
		}
	}
	return nil
}

func (w *writer[T]) write(b event.Batch[T]) error {
	if err := w.checkRows(b.Values); err != nil {
		return err
	}
	values := w.values[:b.Len()]
	for i, out := range w.file.ColumnWriters() {
		src := recordsOf(b.Values, 1)
		if i == 0 && w.table.IndexName != "" {
			src = recordsOf(b.Index, 1)
		}
		if at, err := w.columns[i].encode(values, src, i); err != nil {
			return fmt.Errorf("row %d, column %q: %w", w.rows+int64(at), w.columns[i].name, err)
		}
		if _, err := out.WriteRowValues(values); err != nil {
			return err
		}
	}
	w.rows += int64(b.Len())
	return nil
}
