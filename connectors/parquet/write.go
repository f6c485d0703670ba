package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strconv"

	pq "github.com/parquet-go/parquet-go"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/atomicfile"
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
// T is an [event.Row], a struct as in the package overview, or what one field
// of such a struct may be, which is written as the column "value". [Columns]
// renames all of these. Rows with no names get c0, c1 and so on. NaN is
// written as NaN, not as a null.
func Write[T any](s stage.Stream[T], path string, opts ...WriteOption) {
	w := new(writer[T])
	spec := stage.Spec{Name: "WriteParquet(" + filepath.Base(path) + ")", Err: w.configure(opts)}
	if _, w.isRow = any(*new(T)).(event.Row); !w.isRow && spec.Err == nil {
		if w.fields, spec.Err = fieldsOf(reflect.TypeFor[T]()); spec.Err == nil {
			spec.Err = w.name()
		}
	}
	spec.Claims = atomicfile.Target(path)
	spec.State = stage.CannotResume("a Parquet file cannot be added to: write with sink.CSV or sink.JSONL and sink.Append, and convert that file")
	if path == "" {
		spec.Err = errors.Join(spec.Err, errors.New("the path is empty"))
	}
	stage.Sink(s, spec, func(_ context.Context, in *stage.Reader[T]) error {
		return atomicfile.WriteIf(path, func(out io.Writer) error { return w.copy(out, in) }, in.AwaitRun)
	})
}

type writer[T any] struct {
	naming
	isRow  bool
	fields []field

	columns []columnWriter // the index first, if it has a name
	file    *pq.GenericWriter[any]
	texts   []field // the fields that are strings or errors
	rows    int64
	group   struct{ rows, text int } // what the open row group holds
	cells   []float64
	values  []pq.Value
}

// name gives the fields the names that were asked for, and checks them.
func (w *writer[T]) name() error {
	if len(w.names) > 0 && len(w.names) != len(w.fields) {
		return fmt.Errorf("there are %d names for %d columns", len(w.names), len(w.fields))
	}
	taken := map[string]bool{"": true, w.index: true}
	for i := range w.fields {
		f := &w.fields[i]
		if len(w.names) > 0 {
			f.name = w.names[i]
		}
		if taken[f.name] {
			return fmt.Errorf("the column name %q is empty or used twice: see parquet.Columns and parquet.IndexColumn", f.name)
		}
		taken[f.name] = true
	}
	return nil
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
		for _, f := range w.texts {
			w.group.text += textLen(src, i, f)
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
	w.nameIndex(info.Kind)
	if w.isRow {
		names := w.names
		if len(names) == 0 {
			names = info.Columns
		}
		if len(names) == 0 && len(first) > 0 {
			for i := range any(first[0]).(event.Row) {
				names = append(names, "c"+strconv.Itoa(i))
			}
		}
		w.fields = rowFields(names)
	}
	if err := w.name(); err != nil {
		return err
	}
	if w.index != "" {
		w.columns = append(w.columns, newIndexWriter(w.index, info.Kind))
	}
	for _, f := range w.fields {
		w.columns = append(w.columns, newValueWriter(f))
		if f.typ.Kind() == reflect.String || f.typ == errorType {
			w.texts = append(w.texts, f)
		}
	}
	if len(w.columns) == 0 {
		return errors.New("there is no column to write: name the index or the columns")
	}
	w.file = pq.NewGenericWriter[any](out, schemaOf(w.columns), pq.Compression(&pq.Snappy))
	w.values = make([]pq.Value, stepRows)
	return nil
}

func (w *writer[T]) write(b event.Batch[T]) error {
	fields := recordsOf(b.Values, 1)
	if rows, ok := any(b.Values).([]event.Row); ok {
		w.cells = w.cells[:0]
		for i, row := range rows {
			if len(row) != len(w.fields) {
				return fmt.Errorf("row %d has %d values for %d columns", w.rows+int64(i), len(row), len(w.fields))
			}
			w.cells = append(w.cells, row...)
		}
		fields = recordsOf(w.cells, max(len(w.fields), 1))
	}
	values := w.values[:b.Len()]
	for i, out := range w.file.ColumnWriters() {
		src := fields
		if i == 0 && w.index != "" {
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
