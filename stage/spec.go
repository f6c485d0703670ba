package stage

import (
	"errors"
	"regexp"
)

// Spec describes a stage.
type Spec struct {
	// Name is the operator with its parameters, as in "Delay(5s)".
	Name string
	// Err is a bad parameter, which Run reports before it starts anything.
	Err error
	// Describe, if set, checks the inputs and completes what is known of the
	// outputs. It finds Kind, Bars and StartStamped filled in. Run calls it before
	// it starts, and again before the stage's first step if an input had still to
	// learn its kind or columns. It must accept the kind Unknown.
	Describe func(out *Info, in []Info) error
	// Order says how a stage with several inputs reads them.
	Order Order
	// Close, if set, is called once when the stage is over, even if it never
	// started, with the error that halted the run or nil.
	Close func(error)
	// Pure says that the stage calls no function of the user's and changes nothing
	// outside itself, so that a join need not run if nobody reads it.
	Pure bool
	// EndIsSilence says that the stage does the same for an input that has ended as for
	// one that is silent, until all have ended. A resumed run can then go on with a feed
	// that had dropped, from past what the stage has read of its other inputs.
	EndIsSilence bool
	// Claims names something that only one stage of a pipeline may use, such as
	// the path of a file that it replaces. A second claim is a wiring error.
	Claims string

	// State is what the stage remembers, for [Checkpoints].
	State Memory
	// Params holds the parameters that affect results but are too long for Name.
	// A checkpoint is refused if either differs from the saved one.
	Params string
	// Tuning, if set, matches the parts of Name and Params that may change all the same,
	// such as a number of workers.
	Tuning *regexp.Regexp
	// Commit is what the stage does at each checkpoint.
	Commit Commit
}

// needs returns the spec with a wiring error if the stage has no function.
func (s Spec) needs(function bool) Spec {
	if !function {
		s.Err = errors.Join(s.Err, errNilFunc)
	}
	return s
}

// describing returns the spec with a Describe that calls first, and then its own.
func (s Spec) describing(first func(out *Info, in []Info) error) Spec {
	own := s.Describe
	s.Describe = func(out *Info, in []Info) error {
		if err := first(out, in); err != nil || own == nil {
			return err
		}
		return own(out, in)
	}
	return s
}

// Order says how a stage reads its inputs.
type Order uint8

const (
	// Together reads the inputs side by side until all have ended.
	Together Order = iota
	// WithFirst reads them side by side and ends with the first, whose indexes
	// are the output's.
	WithFirst
	// InTurn reads each input to its end before the next. Meanwhile the later
	// ones queue, up to the [QueueLimit].
	InTurn
	// OneByOne is InTurn, except that the sources of a later input start only when
	// its turn comes, unless something else reads them too.
	OneByOne
)

func (o Order) takesTurns() bool { return o == InTurn || o == OneByOne }
