package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"

	pq "github.com/parquet-go/parquet-go"

	"github.com/braid/braid/connectors/parquet/internal/records"
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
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
	typ := untyped.TypeOf[T]()
	w, spec := newWriter(typ.Reflect, path, opts)
	stage.Sink(s, spec, func(_ context.Context, in *stage.Reader[T]) error {
		return w.run(path, in, func() (untyped.Batch, error) {
			b, err := in.Next()
			return untyped.BatchOf(typ, b), err
		})
	})
}

func newWriter(t reflect.Type, path string, opts []WriteOption) (*writer, stage.Spec) {
	w, use := &writer{typ: t}, atomicfile.Replacing(path)
	spec := stage.Spec{Name: "WriteParquet(" + filepath.Base(path) + ")", Claims: atomicfile.Target(path), Close: use.End}
	names, err := configure(opts)
	if err == nil {
		w.table, err = newTable(t, names)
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
	return w, spec
}

// input is the methods of a [stage.Reader] that do not depend on its type.
type input interface {
	Info() stage.Info
	AwaitRun() error
}

type writer struct {
	typ   reflect.Type
	table *flat.Table

	columns []columnWriter // the index first, if it has a name
	file    *pq.GenericWriter[any]
	texts   []member // those that are written as strings
	rows    int64
	group   struct{ rows, text int } // what the open row group holds
	values  []pq.Value
}

// run writes the file. next is the input's Next.
func (w *writer) run(path string, in input, next func() (untyped.Batch, error)) error {
	return atomicfile.WriteIf(path, func(out io.Writer) error { return w.copy(out, in, next) }, in.AwaitRun)
}

func (w *writer) copy(out io.Writer, in input, next func() (untyped.Batch, error)) error {
	for {
		b, err := next()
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
func (w *writer) writeGroups(b untyped.Batch) error {
	for b.Len() > 0 {
		n := w.fitText(b.Values.Range(0, min(b.Len(), stepRows-w.group.rows%stepRows)))
		var head untyped.Batch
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
func (w *writer) fitText(values untyped.Slice) int {
	if len(w.texts) == 0 {
		return values.Len()
	}
	src := records.OfUntyped(values)
	for i := range values.Len() {
		for _, m := range w.texts {
			if text, _ := m.text(src, i); text != nil { // the column's writer reports an error
				w.group.text += len(*text)
			}
		}
		if w.group.text >= groupText {
			return i + 1
		}
	}
	return values.Len()
}

// begin settles the columns. Rows with no names take their number from the
// first of them.
func (w *writer) begin(out io.Writer, info stage.Info, first untyped.Slice) error {
	var v reflect.Value
	if first.Len() > 0 {
		v = reflect.NewAt(w.typ, first.First()).Elem()
	}
	names, err := w.table.Settle(info.Kind, info.Columns, v)
	if err != nil {
		return err
	}
	if w.table.IndexName != "" {
		w.columns, names = append(w.columns, newIndexWriter(records.Field{Name: names[0]}, info.Kind)), names[1:]
	}
	for _, m := range membersOf(w.typ, w.table.Fields, names) {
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
func (w *writer) checkRows(values untyped.Slice) error {
	src := records.OfUntyped(values)
	for _, f := range w.table.Fields {
		if f.Cell != flat.Row {
			continue
		}
		route := routeTo(w.typ, f.Path)
		for i := range values.Len() {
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

func (w *writer) write(b untyped.Batch) error {
	if err := w.checkRows(b.Values); err != nil {
		return err
	}
	values := w.values[:b.Len()]
	for i, out := range w.file.ColumnWriters() {
		src := records.OfUntyped(b.Values)
		if i == 0 && w.table.IndexName != "" {
			src = records.Of(b.Index, 1)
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
