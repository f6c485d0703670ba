package window

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/internal/functions/opaque"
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
	return f.def.Reducer(), nil
}

// derivedReducer returns the maker of reducers that run f. If it is not known which
// fields f reads, its output tells whether it minds one that is NaN.
func (f Func[In, Out]) derivedReducer(readsUnknown bool) func() Reducer[In, Out] {
	missing := f.missing()
	shared := &reducing[In, Out]{f: f, ignored: func(v In, _ Out) bool { return missing(v) }}
	if readsUnknown {
		hasNaN, blank := nan.Test[In](), nan.Blank[Out]()
		shared.ignored = func(v In, out Out) bool { return missing(v) || hasNaN(v) && blank(out) }
	}
	return func() Reducer[In, Out] { return &lastOutput[In, Out]{reducing: shared, state: f.state()} }
}

// missing returns the test for a sample that counts as NaN.
func (f Func[In, Out]) missing() func(In) bool {
	if f.def.Missing != nil {
		return f.def.Missing
	}
	return nan.Unusable[In]()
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

// reducing is what all the reducers of one function share, if it has none of its own.
type reducing[In, Out any] struct {
	f       Func[In, Out]
	ignored func(In, Out) bool // whether a sample with that output counts as NaN
	scratch formula.Pool[Out]
}

// lastOutput reduces with any function, by running it and keeping one output.
type lastOutput[In, Out any] struct {
	opaque.State       `checkpoint:"-"`
	*reducing[In, Out] `checkpoint:"-"`
	state              State[In, Out]
	result             Out
	found              bool
}

func (r *lastOutput[In, Out]) Add(at []event.Index, in []In) {
	if len(in) == 1 && len(at) == 1 {
		r.keep(in[0], r.state.Step(at[0], in[0]))
		return
	}
	scratch := r.scratch.Get()
	defer r.scratch.Put(scratch)
	inPieces(at, len(in), func(at []event.Index, from, to int) {
		piece, out := in[from:to], scratch[:to-from]
		r.state.Run(at, piece, out)
		last := len(piece) - 1
		for last >= 0 && !r.keep(piece[last], out[last]) {
			last--
		}
	})
}

// keep makes out the result, unless its sample counts as NaN.
func (r *lastOutput[In, Out]) keep(v In, out Out) bool {
	if r.ignored(v, out) {
		return false
	}
	r.result, r.found = out, true
	return true
}

func (r *lastOutput[In, Out]) Result() Out {
	if !r.found {
		none, _ := r.f.NaN()
		return none
	}
	return r.result
}

func (r *lastOutput[In, Out]) Reset() {
	var none Out
	r.state, r.result, r.found = r.f.state(), none, false
}
