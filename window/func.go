package window

import (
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
	// A package that so much as mentions a Func compiles all its methods, and all the
	// generic code that they reach. So each method leaves what it can to code that is
	// not generic, and the helpers of a Func are functions.

	def       Definition[In, Out] // whose New gives a State
	signature string              // if it says more than the name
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
	d.Columns = cloneNames(d.Columns)
	if newStepper := d.New; newStepper != nil {
		newState := func() State[In, Out] { return withRun(newStepper()) }
		d.New = func() Stepper[In, Out] { return newState() }
		if d.Reducer == nil {
			d.Reducer = derivedReducer(&d, newState, d.Missing == nil)
		}
	}
	return Func[In, Out]{def: d}
}

// String returns the function's name with its parameters.
func (f Func[In, Out]) String() string { return f.def.Name }

// Signature is like String, but also spells out the functions inside a [Table].
// A saved state loads only into a function of the same signature.
func (f Func[In, Out]) Signature() string {
	if f.signature != "" {
		return f.signature
	}
	return f.def.Name
}

// Warmup returns how many samples, not counting NaNs, the function takes
// before the one that gives its first result. Over a span that depends on the
// indexes, and Warmup is the fewest it can be.
func (f Func[In, Out]) Warmup() int { return f.def.Warmup }

// Columns returns the names of the columns of a function that gives rows.
func (f Func[In, Out]) Columns() []string { return cloneNames(f.def.Columns) }

//go:noinline
func cloneNames(names []string) []string { return slices.Clone(names) }

// Check reports a bad parameter, or why the function cannot run on indexes of
// kind k. With [event.Unknown] it checks the parameters alone.
func (f Func[In, Out]) Check(k event.Kind) error {
	return checkDefinition(f.def.Name, f.def.Err, f.def.New == nil, f.def.Index, k)
}

// checkDefinition is Check for a function that reads indexes of one kind, and is
// given those of another.
func checkDefinition(name string, err error, empty bool, reads, given event.Kind) error {
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case empty:
		return errors.New("the window function is empty: make one with a constructor such as window.RollingMean")
	case reads != event.Unknown && given == event.Positional:
		return fmt.Errorf("%s needs an index, but the samples are positional: give its size as a number of samples, "+
			"or give the samples indexes, with Func.Into or a source such as source.Timed", name)
	case reads == event.Times && given == event.Ticks:
		return fmt.Errorf("%s needs times, but the indexes are ticks: give the span as an event.Index, or the source the option source.Times", name)
	}
	return nil
}

// New returns fresh state, for a caller who feeds the samples in.
func (f Func[In, Out]) New() (State[In, Out], error) {
	if err := f.Check(event.Unknown); err != nil {
		return nil, err
	}
	return stateOf(&f.def), nil
}

// stateOf is New for a function that is known to be valid.
func stateOf[In, Out any](d *Definition[In, Out]) State[In, Out] { return d.New().(State[In, Out]) }

// withRun returns s as a State.
func withRun[In, Out any](s Stepper[In, Out]) State[In, Out] {
	if state, ok := s.(State[In, Out]); ok {
		return state
	}
	return &stepwise[In, Out]{stepper: s}
}

// stepwise gives a Run to a state that has only Step.
type stepwise[In, Out any] struct {
	opaque.State `checkpoint:"-"`
	stepper      Stepper[In, Out] `checkpoint:"stepper"`
}

func (s *stepwise[In, Out]) Step(at event.Index, v In) Out { return s.stepper.Step(at, v) }

func (s *stepwise[In, Out]) Run(at []event.Index, in []In, out []Out) {
	if own, ok := s.stepper.(wrappedRunner[In, Out]); ok {
		own.runWrapped(at, in, out)
		return
	}
	stepEach(s.stepper, at, in, out)
}

// wrappedRunner is a state with a loop of its own that must stay inside a stepwise,
// because a release has saved it so.
type wrappedRunner[In, Out any] interface {
	runWrapped(at []event.Index, in []In, out []Out)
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
