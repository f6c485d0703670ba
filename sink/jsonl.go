package sink

import (
	"io"

	"github.com/braid/braid/internal/files/export"
	"github.com/braid/braid/stage"
)

// JSONL is [CSV] for JSON Lines. Each event is one object, whose keys are the
// columns; the tag `json:"bid"` names one. NaN is null, and the infinities are
// the strings "Infinity" and "-Infinity". A slice, map or interface is one
// column, laid out as by [encoding/json], in which errors, indexes and NaN are spelt
// as everywhere else. With [StandardJSON], that package writes the whole value.
func JSONL[T any](s stage.Stream[T], path string, opts ...FileOption) {
	writeLines(s, export.JSONL, toPath(path, opts))
}

// JSONLTo is [CSVTo] for JSON Lines.
func JSONLTo[T any](s stage.Stream[T], w io.Writer, opts ...FileOption) {
	writeLines(s, export.JSONL, toWriter(w, opts))
}
