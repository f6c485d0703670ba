package source

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/table"
	"github.com/braid/braid/stage"
)

// FileError says where and why a file could not be read.
type FileError struct {
	Path string
	// Line is where the row begins, from 1. It is 0 for a fault of no one row.
	Line int
	// Text is a bad row as it stands in the file.
	Text string
	Err  error
}

func (e *FileError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.Path, e.Err)
	}
	return fmt.Sprintf("%s: line %d: %v", e.Path, e.Line, e.Err)
}

// Unwrap returns the cause.
func (e *FileError) Unwrap() error { return e.Err }

// inFile makes a [*FileError] of an error that is none yet.
func inFile(path string, err error) error {
	if _, placed := errors.AsType[*FileError](err); err == nil || placed {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
		err = pathErr.Err
	}
	return &FileError{Path: path, Err: err}
}

// unsorted words a [stage.OrderError] for a file.
type unsorted struct {
	*stage.OrderError
	follow bool
	clock  table.ClockChange
}

func (u unsorted) Unwrap() error { return u.OrderError }

func (u unsorted) Error() string {
	at, high := u.Kind.Format(u.Index), u.Kind.Format(u.Highest)
	if u.Index >= u.Watermark {
		return fmt.Sprintf("the index jumps from %s to %s: raise source.MaxJump, or drop such rows with source.DropLate", high, at)
	}
	cause := fmt.Sprintf("the index steps back from %s to %s", high, at)
	if step := u.Highest - u.Index; step > 0 && u.Kind == event.Times {
		cause += fmt.Sprintf(", by %v", time.Duration(step))
	} else if u.Index >= u.Highest {
		cause = fmt.Sprintf("index %s came after the idle timeout had moved on to %s", at, u.Kind.Format(u.Watermark))
	}
	if u.clock != table.NoChange {
		cause += ": if the clocks went back then, give the times' zone with the option source.TimeZone; if not"
	}
	switch {
	case u.clock == table.LikelyChange:
		// Sorting would interleave the two hours.
		return cause + ", allow for that with the option source.Lateness"
	case u.follow:
		return cause + ": allow for that with the option source.Lateness, or drop such rows with source.DropLate"
	}
	return cause + ": allow for that with the option source.Lateness or, for a file that is unsorted or newest first, sort it in memory with source.Sort"
}
