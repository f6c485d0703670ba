package sink

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/files/appendfile"
	"github.com/braid/braid/internal/files/atomicfile"
	"github.com/braid/braid/internal/files/export"
	"github.com/braid/braid/stage"
)

// writeSize is how many bytes of lines are worth a write in the middle of a batch.
const writeSize = 128 << 10

func writeLines[T any](s stage.Stream[T], format *export.Format, t *target) {
	spec, run := lineSink(reflect.TypeOf((*T)(nil)).Elem(), format, t, s.Checkpointed())
	wire(s, spec, run)
}

// lineSink returns the sink that writes values of a type as lines.
func lineSink(typ reflect.Type, format *export.Format, t *target, checkpointed bool) (stage.Spec, func(context.Context, input) error) {
	encoder, err := export.NewEncoder(typ, format, t.names)
	w := &lineWriter{encoder: encoder, goesOn: t.appends || checkpointed}
	spec := stage.Spec{
		Name: format.Name + "To", Params: t.params(), Err: errors.Join(t.err, err),
		State: stage.Remember(&w.state),
	}
	if t.path != "" {
		spec.Name = format.Name + "(" + filepath.Base(t.path) + ")"
	}
	if t.roll.Rolls() {
		return rollingSink(spec, encoder, t, checkpointed)
	}
	var use *atomicfile.Use
	var run func() error
	switch {
	case t.writer != nil:
		run = func() error { return w.copyTo(t.writer) }
	case t.appends:
		use = atomicfile.Appending(t.path)
		a := &appender{lineWriter: w, path: t.path, file: appendfile.New(t.path, &w.state.File)}
		spec.Commit = stage.Commit{Prepare: a.prepare, Sync: a.file.Sync, Done: a.file.Done}
		spec.Close = func(err error) {
			a.file.Close()
			use.End(err)
		}
		run = a.run
	default:
		use = atomicfile.Replacing(t.path)
		spec.Claims, spec.Close = atomicfile.Target(t.path), use.End
		if spec.Claims != "" || t.gzips() { // a device such as /dev/stdout goes on as a writer does
			spec.State = stage.CannotResume("it writes its file anew in each run: give it sink.Append, and a name that does not end in .gz, or have it roll, as with sink.RollHourly")
		}
		run = func() error { return w.replace(t) }
	}
	if err == nil {
		spec.Describe = func(_ *stage.Info, in []stage.Info) error {
			if _, err := encoder.Begin(in[0].Kind, in[0].Columns, reflect.Value{}); err != nil || use == nil {
				return err
			}
			return use.Begin()
		}
	}
	return spec, func(ctx context.Context, in input) error {
		w.ctx, w.in = ctx, in
		return run()
	}
}

// lineState is what a checkpoint holds of a sink of lines.
type lineState struct {
	Begun   bool            `checkpoint:"Begun"` // the columns are settled, and the header has been dealt with
	Columns []string        `checkpoint:"Columns"`
	File    appendfile.Mark `checkpoint:"File"`
	// Spelt is false if the output has numbers for the indexes inside a value; see
	// [export.Encoder.KeepNumbers].
	Spelt bool `checkpoint:"Spelt"`
}

// lineWriter writes a stream as lines.
type lineWriter struct {
	state   lineState
	ctx     context.Context
	in      input
	encoder *export.Encoder
	goesOn  bool // a later run may add to the output

	settled bool // in this run
	buf     []byte
}

// settle fixes the columns, by the first values if there are any. It reports whether
// the output begins with this run. If it could yet get other columns from a later run,
// settle does nothing, so that no header stands in the way.
func (w *lineWriter) settle(first untyped.Slice) (begins bool, err error) {
	names, err := beginLines(w.encoder, w.in.Info(), first)
	if err != nil || first.Len() == 0 && w.goesOn && w.encoder.Provisional() {
		return false, err
	}
	w.settled = true
	if !w.state.Begun {
		w.state.Begun, w.state.Columns, w.state.Spelt = true, names, true
		return true, nil
	}
	if !slices.Equal(names, w.state.Columns) {
		return false, fmt.Errorf("the columns are %q, but were %q before the checkpoint", names, w.state.Columns)
	}
	w.encoder.KeepNumbers(!w.state.Spelt)
	return false, nil
}

// beginLines returns the names of the columns, by the first values if there are any.
func beginLines(encoder *export.Encoder, info stage.Info, first untyped.Slice) ([]string, error) {
	var value reflect.Value
	if first.Len() > 0 {
		value = reflected(first).Index(0)
	}
	return encoder.Begin(info.Kind, info.Columns, value)
}

// encode adds the line of an event to the buffer.
func (w *lineWriter) encode(at event.Index, value reflect.Value) error {
	buf, err := w.encoder.Append(w.buf, at, value)
	if err != nil {
		return w.in.failedAt(at, err)
	}
	w.buf = buf
	return nil
}

func (w *lineWriter) replace(t *target) error {
	return atomicfile.WriteIf(t.path, func(file io.Writer) error {
		if !t.gzips() {
			return w.copyTo(file)
		}
		z := gzip.NewWriter(file)
		if err := w.copyTo(z); err != nil {
			return err
		}
		return z.Close()
	}, w.in.AwaitRun)
}

// copyTo writes the whole stream.
func (w *lineWriter) copyTo(out io.Writer) error {
	if out, ok := out.(interface{ SetWriteDeadline(time.Time) error }); ok {
		defer context.AfterFunc(w.ctx, func() { _ = out.SetWriteDeadline(time.Now()) })()
	}
	err := w.in.each(func(b untyped.Batch) error { return w.write(out, b) })
	if err != nil || w.state.Begun {
		return err
	}
	if err := w.begin(untyped.Slice{}); err != nil {
		return err
	}
	return w.flush(out)
}

// begin settles the columns, and buffers the header unless an earlier run wrote it.
func (w *lineWriter) begin(first untyped.Slice) error {
	begins, err := w.settle(first)
	if begins {
		w.buf = w.encoder.Header(w.state.Columns)
	}
	return err
}

func (w *lineWriter) write(out io.Writer, b untyped.Batch) error {
	if !w.settled && b.Len() > 0 {
		if err := w.begin(b.Values); err != nil {
			return err
		}
	}
	values := reflected(b.Values)
	for i := range b.Len() {
		if err := w.encode(b.Index[i], values.Index(i)); err != nil {
			return err
		}
		if len(w.buf) < writeSize {
			continue
		}
		if err := w.flush(out); err != nil {
			return err
		}
	}
	return w.flush(out)
}

func (w *lineWriter) flush(out io.Writer) error {
	if len(w.buf) == 0 {
		return nil
	}
	n, err := out.Write(w.buf)
	if err == nil && n < len(w.buf) {
		err = io.ErrShortWrite
	}
	w.buf = w.buf[:0]
	return err
}
