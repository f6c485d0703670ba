package source

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/syntax"
	"github.com/braid/braid/internal/files/table"
	"github.com/braid/braid/stage"
)

const plainLines = "Lines"

// Lines emits each line of a text file, without its ending. The stream is
// positional, unless [OnArrival] stamps it.
//
// The file may be gzipped, and the path a pattern, as for [CSV]. Of the options
// for files it takes [Follow], [FromEnd], [OnGap], [FromFiles], [FromReader],
// [Multiline] and [OnBadRow]. A line of more than 16 MiB is a bad row.
func Lines(p *stage.Pipeline, path string, opts ...FileOption) stage.Stream[string] {
	f := newFile(plainLines, path, append([]FileOption{NoIndex()}, opts...))
	return fileSource[string](p, f, func() decoder {
		rows := &lineReader{kind: event.Positional}
		return decoder{f.joined(rows), func(into unsafe.Pointer) error {
			*(*string)(into) = strings.Clone(rows.line)
			return nil
		}}
	})
}

// LinesFunc is [Lines] for a log: parse makes a time and a value of your own from
// each line that is not blank. An error from parse makes the line a bad row (see
// [OnBadRow]), except [SkipRow].
//
// The time is the event's index, so [Lateness], [IdleTimeout] and [Sort] work as
// they do for CSV. With [NoIndex] or [OnArrival] it is ignored.
func LinesFunc[T any](p *stage.Pipeline, path string, parse func(line string) (time.Time, T, error), opts ...FileOption) stage.Stream[T] {
	f := newFile(plainLines, path, opts)
	if parse == nil {
		refuse(&f.source, "its function is nil")
	}
	return fileSource[T](p, f, f.parsing(func(line string, into unsafe.Pointer) (at time.Time, err error) {
		at, *(*T)(into), err = parse(line)
		return at, err
	}))
}

// parsing returns the maker of decoders that give each line to parse.
func (f *file) parsing(parse func(line string, into unsafe.Pointer) (time.Time, error)) func() decoder {
	kind := event.Times
	if f.table.NoIndex {
		kind = event.Positional
	}
	return func() decoder {
		rows := &lineReader{kind: kind}
		return decoder{f.joined(rows), func(into unsafe.Pointer) (err error) {
			if strings.TrimSpace(rows.line) == "" {
				return SkipRow
			}
			// The clone keeps a value that holds part of its line from pinning all the
			// lines that were read with it.
			rows.time, err = parse(strings.Clone(rows.line), into)
			if err != nil && !errors.Is(err, SkipRow) && !errors.Is(err, stage.ErrStopped) {
				err = syntax.BadRow{Err: err}
			}
			return err
		}}
	}
}

// lineReader is the rowReader of plain text, which has nothing to learn of a file.
type lineReader struct {
	kind   event.Kind
	cursor lines.Cursor
	number int
	line   string
	time   time.Time
}

func (r *lineReader) Start(cur lines.Cursor) error { r.cursor = cur; return nil }
func (r *lineReader) Continue(cur lines.Cursor)    { r.cursor = cur }
func (r *lineReader) Cursor() lines.Cursor         { return r.cursor }
func (r *lineReader) Line() int                    { return r.number }
func (r *lineReader) Raw() string                  { return r.line }
func (r *lineReader) Kind() event.Kind             { return r.kind }

func (*lineReader) Memory() table.Memory                           { return table.Memory{} }
func (*lineReader) Restore(table.Memory)                           {}
func (*lineReader) Names() []string                                { return nil }
func (*lineReader) ClockChange(_, _ event.Index) table.ClockChange { return table.NoChange }
func (*lineReader) Finish() error                                  { return nil }

func (r *lineReader) Next() (err error) {
	r.line, err = r.cursor.Next()
	r.number = r.cursor.Line
	if err != nil && errors.Is(err, lines.ErrTooLong) {
		r.line, r.number = r.cursor.SkipLong(), r.number+1
		return syntax.BadRow{Err: fmt.Errorf("it is %w", lines.ErrTooLong)}
	}
	return err
}

var errNoTime = errors.New("the parse function gave no time: for lines that have none, give the option source.NoIndex or source.OnArrival")

func (r *lineReader) Index() (event.Index, error) {
	if r.kind == event.Positional {
		return 0, nil
	}
	if r.time.IsZero() {
		return 0, syntax.BadRow{Err: errNoTime}
	}
	at, err := event.FromTime(r.time)
	if err != nil {
		return 0, syntax.BadRow{Err: err}
	}
	return at, nil
}

func (*lineReader) Explain(err error) error {
	if errors.Is(err, errNoTime) {
		return err
	}
	return fmt.Errorf("%w; the option source.OnBadRow skips such lines", err)
}
