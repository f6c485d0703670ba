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
//
// The rest holds for every state and event in a checkpoint.
//
// # Values
//
//   - A field tagged `checkpoint:"name"` is saved under that name, so that it can be
//     renamed.
//   - A type with MarshalBinary must handle changes to itself.
//   - A mutex comes back unlocked. A [sync.Once] stays done.
//   - An error keeps its text and what it wraps. [errors.Is] knows it by type and text, and
//     [errors.As] finds a type whose fields can be saved.
//   - A slice keeps its capacity, but not what lies beyond its length.
//
// # Shared memory
//
// Parts of a state that shared memory share it again. That holds for a map in two fields, a
// pointer into a slice, and a value that several keys point to. A pointer from one key's
// state into another key's own fields is refused. An event that was on its way comes back
// as a copy, since events are not meant to change.
//
// A restore never writes to memory that the state only reads, such as a default that all
// keys start from. If the run has written to memory of the initial state, that is loaded
// where it lies, so the rest of your program sees it too. With keys, this holds for what
// all keys share, and for what is made anew for each. A key's state that was taken from a
// table of your own comes back as a copy, and the table stays as it was wired.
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
//
// For a database with two-phase commits:
//
//   - Prepare prepares the open transaction, notes its id in the state, and begins the
//     next.
//   - Done commits the noted transaction, unless that has been done.
//   - Rollback rolls back each transaction of this job that is still prepared. One that is
//     left holds its locks for good.
//
// A stage gives its Commit in [Spec]. The function of a sink.Func, Each or Batches gives it
// to [Pipeline.JoinCheckpoints].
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
