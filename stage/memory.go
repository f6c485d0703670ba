package stage

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// Memory tells a checkpoint what a stage remembers from one step to the next.
// The zero value tells it nothing, which is a wiring error under [Checkpoints].
type Memory struct {
	declared bool
	refusal  string
	state    *codec.Variable // nil if there is none
}

func (m *Memory) verify() error {
	switch {
	case m.refusal != "":
		return errors.New(m.refusal)
	case m.state == nil:
		return nil
	}
	return try(m.state.Check)
}

// Remember says that *state is all that a stage remembers. A checkpoint saves it
// between steps, and a resumed run loads it before any stage starts.
//
// Every field is saved, exported or not, bit for bit, and references that share memory
// do so again. A field tagged `checkpoint:"-"` is not saved, and gets the value that it
// was wired with: that is for settings and scratch space. A type with MarshalBinary and
// UnmarshalBinary is saved by them. What would not behave the same after a restart, such
// as a function with no such tag, is a wiring error or fails the checkpoint.
func Remember[S any](state *S) Memory { return remember(state) }

func remember(state any) Memory {
	if reflect.ValueOf(state).IsNil() {
		return CannotResume("stage.Remember was given a nil pointer")
	}
	return Memory{declared: true, state: codec.NewVariable(state)}
}

// Stateless says that a stage remembers nothing. Of a source it says that each
// run brings new events, as a channel does.
func Stateless() Memory { return Memory{declared: true} }

// CannotResume makes a stage a wiring error under [Checkpoints], and harmless
// without. The reason should name the remedy.
func CannotResume(reason string) Memory {
	return Memory{declared: true, refusal: cmp.Or(reason, "it cannot resume")}
}

// Commit lets a sink act at each checkpoint, as a database does in a two-phase
// commit. Each function may be nil, and an error from one fails the run.
//
// They are called one at a time, and not always from the sink's goroutine. The first
// checkpoint is taken before the sink's function starts, and the last after it
// has returned, so release resources in [Spec.Close], which comes after that.
type Commit struct {
	// Prepare runs while the stage is paused, before its state is saved.
	Prepare func(context.Context) error
	// Sync makes durable what was prepared. The stage runs meanwhile, and the
	// checkpoint is written afterwards.
	Sync func(context.Context) error
	// Done runs once the checkpoint is safe on disk. It runs again at the start of
	// a run that resumes from it, since the process may have died in between.
	Done func(context.Context) error
	// Rollback runs at every start, after that Done and before the first Prepare. Whatever
	// is still prepared by then belongs to no checkpoint, and is to be rolled back.
	Rollback func(context.Context) error
}
