package stage

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// AllowChanges lets stages come and go between runs with [Checkpoints]. A new stage starts
// empty. The others keep their state: those with a name, from [Stream.Named] or
// [Stream.ReadBy], by that name, and the rest by their place, where that is unambiguous.
//
// It drops nothing. A start that would lose saved state, a position or an event is refused
// unless the program names that stage in [Abandon].
func AllowChanges() Option {
	return Option{set: func(s *settings) { s.changes.AllowChanges = true }}
}

// Convert makes a New from each saved Old that stands in its place: a state, a key, a reducer,
// an event, or any value within one. Old is the type as it was, under any name, since a
// checkpoint knows a type by its fields. Converters chain, and an error refuses the start.
//
// It is for changes other than adding, moving or widening fields, which need nothing. It may
// stay in the program, since it does nothing once no Old is saved.
func Convert[Old, New any](f func(Old) (New, error)) Option {
	if f == nil {
		return Option{err: fmt.Errorf("stage.Convert: %w", errNilFunc)}
	}
	return converting(codec.Converter{Old: reflect.TypeFor[Old](), New: reflect.TypeFor[New](), Convert: func(from, to unsafe.Pointer) (err error) {
		*(*New)(to), err = f(*(*Old)(from))
		return err
	}})
}

func converting(c codec.Converter) Option {
	if err := c.Check(); err != nil {
		return Option{err: fmt.Errorf("stage.Convert: %w", err)}
	}
	return Option{set: func(s *settings) { s.changes.Evolution.Converters = append(s.changes.Evolution.Converters, c) }}
}

// Renamed gives what was saved under one name to the stage that has another now. From may also
// be a stage with no name, as a refusal spells it. It may stay in the program.
func Renamed(from, to string) Option {
	if from == "" || to == "" {
		return Option{err: fmt.Errorf("stage.Renamed(%q, %q): a name is empty", from, to)}
	}
	return Option{set: func(s *settings) { s.changes.Renamed = append(s.changes.Renamed, [2]string{from, to}) }}
}

// Abandon drops what was saved of the named stages, if it no longer fits or has no stage.
// What still fits is kept, so the option may stay in the program. A stage with no name is
// spelt as in the refusal.
func Abandon(names ...string) Option {
	if slices.Contains(names, "") {
		return Option{err: errors.New("stage.Abandon: a name is empty")}
	}
	return Option{set: func(s *settings) { s.changes.Abandoned = append(s.changes.Abandoned, names...) }}
}
