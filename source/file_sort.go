package source

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// sortBlock is how many values are allocated together.
const sortBlock = 256

// sorting holds all rows of a source that was given [Sort].
type sorting struct {
	rows   []placed
	values []untyped.Slice // of sortBlock each
	paths  []string
}

// placed is where a row stands in the index, its file and the held values.
type placed struct {
	at                event.Index
	path, line, value int
}

func (s *sorting) add(at event.Index, typ *untyped.Type, v unsafe.Pointer, path string, line int) {
	if len(s.paths) == 0 || s.paths[len(s.paths)-1] != path {
		s.paths = append(s.paths, path)
	}
	n := len(s.rows)
	if n%sortBlock == 0 {
		s.values = append(s.values, typ.Make(sortBlock))
	}
	typ.Copy(s.value(n), v)
	s.rows = append(s.rows, placed{at, len(s.paths) - 1, line, n})
}

func (s *sorting) value(n int) unsafe.Pointer { return s.values[n/sortBlock].At(n % sortBlock) }

func (s *sorting) sort() {
	rows := s.rows
	newestFirst := slices.IsSortedFunc(rows, func(x, y placed) int { return cmp.Compare(y.at, x.at) })
	if newestFirst && len(rows) > 0 && rows[0].at != rows[len(rows)-1].at {
		slices.Reverse(rows)
	} else {
		slices.SortFunc(rows, func(x, y placed) int { return cmp.Or(cmp.Compare(x.at, y.at), x.value-y.value) })
	}
}

// emitSorted emits the rows that an earlier run has not.
func (r *fileReader) emitSorted(ctx context.Context) error {
	s := &r.sorting
	s.sort()
	for _, row := range s.rows[min(r.sent, int64(len(s.rows))):] {
		// Only a row that jumps too far can be refused, and its error names the file.
		otherFile := r.file.source.MaxJump > 0 && s.paths[row.path] != r.path
		if r.full() || otherFile {
			if err := r.pause(ctx); err != nil {
				return err
			}
			r.path = s.paths[row.path]
		}
		r.push(row.at, s.value(row.value), row.line, 0)
	}
	return r.pause(ctx)
}
