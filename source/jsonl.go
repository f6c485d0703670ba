package source

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

const jsonLines = "JSONL"

// JSONL is [CSV] for JSON Lines: one object or array on each line.
//
// A field is named exactly, so "e" and "E" differ. A path such as "data.bids.0.1"
// leads into objects and arrays. A number may stand in a string, and null gives
// NaN. A line without the field is a bad row: pass over other types of message
// with [Where].
func JSONL(p *stage.Pipeline, path, field string, opts ...FileOption) stage.Stream[float64] {
	return readColumn(p, newFile(jsonLines, path, opts), field)
}

// JSONLRows is [JSONL] for several fields, in the order asked. With none, it
// takes every number of the first line but the index.
func JSONLRows(p *stage.Pipeline, path string, fields []string, opts ...FileOption) stage.Stream[event.Row] {
	return readRows(p, newFile(jsonLines, path, opts), fields)
}

// JSONLStructs is [CSVStructs] for JSON Lines, with the tag `json`. A field takes the
// key of its name or, failing that, one that differs only in letter case and _. A
// nested struct is read from an object, or from the flat keys that the sinks write.
// Slices, maps, interfaces and an [encoding/json.Unmarshaler] are read too.
//
// A line that lacks a field's key is a bad row, unless the field can be nil or its tag
// has the option omitempty or omitzero.
func JSONLStructs[T any](p *stage.Pipeline, path string, opts ...FileOption) stage.Stream[T] {
	return readStructs[T](p, newFile(jsonLines, path, opts))
}

// JSONLFunc is [CSVFunc] for JSON Lines.
func JSONLFunc[T any](p *stage.Pipeline, path string, decode func(*Record) (T, error), opts ...FileOption) stage.Stream[T] {
	return readRecords(p, newFile(jsonLines, path, opts), decode)
}
