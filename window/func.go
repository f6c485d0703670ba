package window

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
)

// Func describes a window function from In to Out. It holds no state, so one
// value can serve any number of slices, stages, columns, keys and bars. A bad
// parameter is kept, and reported by whatever first uses the function.
type Func[In, Out any] struct {
	def       Definition[In, Out]
	signature string // if it says more than the name
}

// Stepper is the state of one running window function.
type Stepper[In, Out any] interface {
	// Step takes the next sample and returns its output. Indexes must not
	// decrease; functions that count samples ignore them.
	Step(at event.Index, v In) Out
}

// State is a [Stepper] that can also take many samples at once.
type State[In, Out any] interface {
	Stepper[In, Out]
	// Run gives, bit for bit, what one Step for each sample would. The slices
	// are equally long and do not overlap; at may be nil for a function that
	// counts samples.
	Run(at []event.Index, in []In, out []Out)
}

// Definition is what [Define] needs to make a window function.
type Definition[In, Out any] struct {
	// Name shows the function with its parameters, as in "RollingMean(20)". Saved
	// states are matched by it, so it should hold every one that affects results.
	Name string
	// Err reports a bad parameter.
	Err error
	// Warmup is the value of [Func.Warmup].
	Warmup int
	// Index is the index that the function reads: Ticks for any index, Times
	// for times alone, and the zero value for none.
	Index event.Kind
	// Columns names the columns of a function that gives rows.
	Columns []string
	// New returns fresh state. If that is also a [State], its Run is used. See
	// [Func.Save] for what makes a state fit for checkpoints.
	New func() Stepper[In, Out]
	// Missing reports whether a sample counts as NaN, so that its output is not a
	// bar's result. By default those do that [RollingFunc] ignores, and so does one
	// with a NaN in it for which the function gives nothing but NaN.
	Missing func(In) bool
	// Reducer optionally replaces the reducer that is derived from New.
	Reducer func() Reducer[In, Out]
}

// Define makes a window function of your own.
func Define[In, Out any](d Definition[In, Out]) Func[In, Out] {
	d.Columns = slices.Clone(d.Columns)
	f := Func[In, Out]{def: d}
	if d.Reducer == nil {
		f.def.Reducer = f.derivedReducer(d.Missing == nil)
	}
	return f
}

// String returns the function's name with its parameters.
func (f Func[In, Out]) String() string { return f.def.Name }

// Signature is like String, but also spells out the functions inside a [Table].
// A saved state loads only into a function of the same signature.
func (f Func[In, Out]) Signature() string { return cmp.Or(f.signature, f.def.Name) }

// Warmup returns how many samples, not counting NaNs, the function takes
// before the one that gives its first result. Over a span that depends on the
// indexes, and Warmup is the fewest it can be.
func (f Func[In, Out]) Warmup() int { return f.def.Warmup }

// Columns returns the names of the columns of a function that gives rows.
func (f Func[In, Out]) Columns() []string { return slices.Clone(f.def.Columns) }

// Check reports a bad parameter, or why the function cannot run on indexes of
// kind k. With [event.Unknown] it checks the parameters alone.
func (f Func[In, Out]) Check(k event.Kind) error {
	switch d := &f.def; {
	case d.Err != nil:
		return fmt.Errorf("%s: %w", d.Name, d.Err)
	case d.New == nil:
		return errors.New("the window function is empty: make one with a constructor such as window.RollingMean")
	case d.Index != event.Unknown && k == event.Positional:
		return fmt.Errorf("%s needs an index, but the samples are positional: give its size as a number of samples, "+
			"or give the samples indexes, with Func.Into or a source such as source.Timed", d.Name)
	case d.Index == event.Times && k == event.Ticks:
		return fmt.Errorf("%s needs times, but the indexes are ticks: give the span as an event.Index, or the source the option source.Times", d.Name)
	}
	return nil
}

// New returns fresh state, for a caller who feeds the samples in.
func (f Func[In, Out]) New() (State[In, Out], error) {
	if err := f.Check(event.Unknown); err != nil {
		return nil, err
	}
	return f.state(), nil
}

// state is New for a function that is known to be valid.
func (f Func[In, Out]) state() State[In, Out] {
	s := f.def.New()
	if state, ok := s.(State[In, Out]); ok {
		return state
	}
	return &stepwise[In, Out]{stepper: s}
}

// stepwise gives a Run to a state that has only Step.
type stepwise[In, Out any] struct {
	opaque.State `checkpoint:"-"`
	stepper      Stepper[In, Out]
}

func (s *stepwise[In, Out]) Step(at event.Index, v In) Out { return s.stepper.Step(at, v) }

func (s *stepwise[In, Out]) Run(at []event.Index, in []In, out []Out) {
	stepEach(s.stepper, at, in, out)
}

// stepEach runs a state one sample at a time.
func stepEach[In, Out any](s Stepper[In, Out], at []event.Index, in []In, out []Out) {
	out = out[:len(in)]
	if at == nil {
		for i := range in {
			out[i] = s.Step(0, in[i])
		}
		return
	}
	for i := range in {
		out[i] = s.Step(at[i], in[i])
	}
}
