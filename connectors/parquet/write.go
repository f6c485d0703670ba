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
// run has ended cleanly or been drained. For a live run, or one with checkpoints,
// see [RollHourly].
//
// The first column is the index: "time", as nanosecond timestamps in UTC, or
// "tick". A positional stream has none. [IndexColumn] and [NoIndex] change that.
//
// The value gives the other columns, as it does in a CSV file; see the package
// overview. [Columns] renames them. NaN is written as NaN, not as a null.
func Write[T any](s stage.Stream[T], path string, opts ...WriteOption) {
	typ := untyped.TypeOf[T]()
	spec, run := newSink(typ.Reflect, path, opts, s.Checkpointed())
	stage.Sink(s, spec, func(_ context.Context, in *stage.Reader[T]) error {
		return run(in, func() (untyped.Batch, error) {
			b, err := in.Next()
			return untyped.BatchOf(typ, b), err
		})
	})
}

// runFunc is a sink's function. next is the input's Next.
type runFunc func(in input, next func() (untyped.Batch, error)) error

func newSink(t reflect.Type, path string, opts []WriteOption, checkpointed bool) (stage.Spec, runFunc) {
	w := &writer{typ: t}
	o, err := configure(opts)
	if err == nil {
		w.table, err = newTable(t, o.Naming)
	}
	if path == "" {
		err = errors.Join(err, errors.New("the path is empty"))
	}
	spec := stage.Spec{Name: "WriteParquet(" + filepath.Base(path) + ")", Err: err}
	check := o.roll.Check
	spec.Describe = func(_ *stage.Info, in []stage.Info) error {
		if _, err := w.table.Settle(in[0].Kind, in[0].Columns, reflect.Value{}); err != nil {
			return err
		}
		return check(in[0].Kind)
	}
	if o.roll.Rolls() {
		run := w.roll(&spec, path, o.roll, checkpointed)
		return spec, run
	}
	use := atomicfile.Replacing(path)
	check = func(event.Kind) error { return use.Begin() }
	spec.Claims, spec.Close = atomicfile.Target(path), use.End
	spec.State = stage.CannotResume("a Parquet file cannot be added to: have the sink roll, with parquet.RollHourly, RollDaily, RollBy or RollAtSize")
	return spec, func(in input, next func() (untyped.Batch, error)) error {
		return atomicfile.WriteIf(path, func(out io.Writer) error { return w.copy(out, in, next) }, in.AwaitRun)
	}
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
	tee     func(pq.Node, []pq.Value) error // if set, it is given each column of each step
}

func (w *writer) copy(out io.Writer, in input, next func() (untyped.Batch, error)) error {
	for {
		b, err := next()
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		if w.file == nil && (ended || b.Len() > 0) {
			if err := w.settle(in.Info(), b.Values); err != nil {
				return err
			}
			w.open(out, w.columns)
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
		var head untyped.Batch
		head, b = b.Cut(w.fitStep(b))
		if err := w.write(head); err != nil {
			return err
		}
		if err := w.endStep(head.Len()); err != nil {
			return err
		}
	}
	return nil
}

// fitStep returns how many rows of b to write in one go.
func (w *writer) fitStep(b untyped.Batch) int {
	return w.fitText(b.Values.Range(0, min(b.Len(), stepRows-w.group.rows%stepRows)))
}

// endStep counts rows that have been written, and ends the row group if it is full.
func (w *writer) endStep(rows int) error {
	w.group.rows += rows
	mostRows := max(groupCells/len(w.file.ColumnWriters())/stepRows, 1) * stepRows
	if w.group.rows < mostRows && w.group.text < groupText {
		return nil
	}
	w.group.rows, w.group.text = 0, 0
	return w.file.Flush()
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

// settle fixes the columns. Rows with no names take their number from the
// first of them.
func (w *writer) settle(info stage.Info, first untyped.Slice) error {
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
	return nil
}

// open begins a file.
func (w *writer) open(out io.Writer, columns []columnWriter) {
	w.file = pq.NewGenericWriter[any](out, schemaOf(columns), pq.Compression(&pq.Snappy))
	w.group.rows, w.group.text = 0, 0
	if w.values == nil {
		w.values = make([]pq.Value, stepRows)
	}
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
		if w.tee == nil {
			continue
		}
		if err := w.tee(w.columns[i].node, values); err != nil {
			return err
		}
	}
	w.rows += int64(b.Len())
	return nil
}
