package window

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/nan"
)

// Reducer folds the samples of one bar into one value.
type Reducer[In, Out any] interface {
	// Add takes the bar's next samples.
	Add(at []event.Index, in []In)
	// Result returns the function's output at the last sample that was not
	// NaN. With no such sample it is NaN, but 0 for a sum or a count.
	Result() Out
	// Reset starts a new bar.
	Reset()
}

// NewReducer returns fresh state for a caller who wants one result for each
// bar of samples, not one for each sample.
func (f Func[In, Out]) NewReducer() (Reducer[In, Out], error) {
	if err := f.Check(event.Unknown); err != nil {
		return nil, err
	}
	if f.def.Reducer != nil {
		return f.def.Reducer(), nil
	}
	r := &lastOutput[In, Out]{f: f, missing: f.missing()}
	r.Reset()
	return r, nil
}

// missing returns the test for a sample that counts as NaN.
func (f Func[In, Out]) missing() func(In) bool {
	if f.def.Missing != nil {
		return f.def.Missing
	}
	count := nan.Counter[In]()
	if count == nil {
		return func(In) bool { return false }
	}
	return func(v In) bool {
		nans, _ := count(v)
		return nans > 0
	}
}

// NaN returns the output that stands for no result, and false if Out has none.
func (f Func[In, Out]) NaN() (Out, bool) {
	if n := len(f.def.Columns); n > 0 {
		x, _ := nan.Value[float64]()
		if row, ok := any(slices.Repeat(event.Row{x}, n)).(Out); ok {
			return row, true
		}
	}
	return nan.Value[Out]()
}

// lastOutput reduces with any function, by running it and keeping one output.
type lastOutput[In, Out any] struct {
	f       Func[In, Out]
	missing func(In) bool
	state   State[In, Out]
	scratch []Out
	result  Out
	found   bool
}

func (r *lastOutput[In, Out]) Add(at []event.Index, in []In) {
	r.scratch = slices.Grow(r.scratch[:0], len(in))[:len(in)]
	r.state.Run(at, in, r.scratch)
	for i, v := range slices.Backward(in) {
		if !r.missing(v) {
			r.result, r.found = r.scratch[i], true
			return
		}
	}
}

func (r *lastOutput[In, Out]) Result() Out {
	if !r.found {
		none, _ := r.f.NaN()
		return none
	}
	return r.result
}

func (r *lastOutput[In, Out]) Reset() { r.state, r.found = r.f.state(), false }
