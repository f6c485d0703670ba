package stage

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/braid/braid/event"
)

// Stream is a stage's output: events of type T in index order. It is a handle
// for wiring, and any number of stages may read it.
type Stream[T any] struct {
	out    *outlet[T]
	reader string
}

// Named names the stage that makes s, for errors, graphs and snapshots, and
// returns s.
func (s Stream[T]) Named(name string) Stream[T] {
	if s.out != nil {
		s.out.node.name.Store(&name)
	}
	return s
}

// ReadBy returns a handle on s that names the stage it is given to. It is the
// way to name a sink.
func (s Stream[T]) ReadBy(name string) Stream[T] {
	s.reader = name
	return s
}

// Info is what is known of a stream besides its type.
type Info struct {
	Kind event.Kind
	// Columns names the columns of a stream of rows, if they have names. Where a
	// value holds rows, as a pair may, the names hold for each of them.
	Columns []string
	// MaxLen, if positive, is a bound on the number of events that is usually
	// close, so that a collector can allocate once.
	MaxLen int
	// Bars describes the buckets of a stream of bars, and is empty for any other.
	Bars string
	// StartStamped is true for bars that are stamped at their start.
	StartStamped bool
}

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
	// Claims names something that only one stage of a pipeline may use, such as
	// the path of a file that it replaces. A second claim is a wiring error.
	Claims string

	// State is what the stage remembers, for [Checkpoints].
	State Memory
	// Params holds the parameters that affect results but are too long for Name.
	// A checkpoint is refused if either differs from the saved one.
	Params string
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

// describe works out the Info of the stage's outputs from that of its inputs.
func (n *node) describe() error {
	if len(n.inputs) == 0 {
		return nil
	}
	in, settled := make([]Info, len(n.inputs)), true
	for i, l := range n.inputs {
		known := l.from.known.Load()
		in[i], settled = known.Info, settled && known.settled
	}
	out, err := joint(in, n.spec.Order)
	if err == nil && n.spec.Describe != nil {
		err = n.spec.Describe(&out, in)
	}
	if err != nil {
		return err
	}
	n.provisional = !settled
	for _, o := range n.outputs {
		o.known.Store(&knowledge{out, settled})
	}
	return nil
}

// joint checks that the streams may be joined, and returns what they share.
func joint(in []Info, order Order) (Info, error) {
	out := Info{Bars: in[0].Bars, StartStamped: in[0].StartStamped}
	witness := 0
	for i, info := range in {
		if out.Kind == event.Unknown {
			out.Kind, witness = info.Kind, i
		}
		if info.Kind != event.Unknown && info.Kind != out.Kind {
			return out, kindError(witness, out.Kind, i, info.Kind)
		}
		if info.Bars == in[0].Bars && info.StartStamped == in[0].StartStamped {
			continue
		}
		if at := slices.IndexFunc(in, func(i Info) bool { return i.StartStamped }); at >= 0 {
			return out, fmt.Errorf("input %d is bars stamped at their start, and such a bar holds the future: "+
				"it can be joined only with bars of the same buckets and stamps, so stamp it at its close", at)
		}
		if order != WithFirst && info.Bars == "" {
			out.Bars = ""
		}
	}
	return out, nil
}

func kindError(i int, a event.Kind, j int, b event.Kind) error {
	hint := "if the ticks are nanoseconds since 1970, give their source the option source.Times"
	if a == event.Positional || b == event.Positional {
		hint = "give both an index, or neither"
	}
	return fmt.Errorf("the index of input %d is %v but that of input %d is %v: %s", i, a, j, b, hint)
}

// nothing is the watermark that promises nothing.
const nothing event.Index = math.MinInt64
