package operators

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

var errNilFunc = errors.New("its function is nil")

// call writes a name with its parameters, if it has any.
func call(name string, params ...string) string {
	if len(params) == 0 {
		return name
	}
	return name + "(" + strings.Join(params, ", ") + ")"
}

// errIf returns err if bad is true.
func errIf(bad bool, err error) error {
	if bad {
		return err
	}
	return nil
}

// sameColumns describes an output of some of the first input's values.
func sameColumns(out *stage.Info, in []stage.Info) error {
	out.Columns = in[0].Columns
	return nil
}

// allEvents describes an output with up to one event for each of any input.
func allEvents(out *stage.Info, in []stage.Info) error {
	out.Columns, out.MaxLen = in[0].Columns, 0
	known := true
	for _, info := range in {
		if !slices.Equal(info.Columns, in[0].Columns) {
			out.Columns = nil
		}
		known = known && info.MaxLen > 0 && info.MaxLen < math.MaxInt-out.MaxLen
		if known {
			out.MaxLen += info.MaxLen
		} else {
			out.MaxLen = 0
		}
	}
	return nil
}

// bit is 1 or 0. It compiles to an instruction that does not branch, for the inner
// loops whose conditions the processor cannot guess.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func atIndex(kind event.Kind, at event.Index, err error) error {
	return fmt.Errorf("at index %s: %w", kind.Format(at), err)
}
