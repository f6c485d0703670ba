package window

import (
	"math"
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

// derivedReducer returns the maker of reducers that run the states of d. If it is not
// known which fields they read, their output tells whether they mind one that is NaN.
func derivedReducer[In, Out any](d *Definition[In, Out], newState func() State[In, Out], readsUnknown bool) func() Reducer[In, Out] {
	shared := &reducing[In, Out]{newState: newState, columns: len(d.Columns), missing: missingOf(d)}
	if readsUnknown {
		shared.hasNaN, shared.blank = nan.Test[In](), nan.Blank[Out]()
	}
	return func() Reducer[In, Out] { return &lastOutput[In, Out]{reducing: shared, state: newState()} }
}

// missingOf returns the test for a sample that counts as NaN.
func missingOf[In, Out any](d *Definition[In, Out]) func(In) bool {
	if d.Missing != nil {
		return d.Missing
	}
	return nan.Unusable[In]()
}

// NaN returns the output that stands for no result, and false if Out has none.
func (f Func[In, Out]) NaN() (Out, bool) { return noResult[Out](len(f.def.Columns)) }

// noResult is NaN for a function with that many columns.
func noResult[Out any](columns int) (Out, bool) {
	if row, ok := rowOfNaN(columns).(Out); ok {
		return row, true
	}
	return nan.Value[Out]()
}

// rowOfNaN returns an event.Row, or nil if there are no columns.
//
//go:noinline
func rowOfNaN(columns int) any {
	if columns == 0 {
		return nil
	}
	return slices.Repeat(event.Row{math.NaN()}, columns)
}

// reducing is what all the reducers of one function share, if it has none of its own.
type reducing[In, Out any] struct {
	newState func() State[In, Out]
	columns  int
	missing  func(In) bool
	hasNaN   func(In) bool // with blank; nil if it is known which fields the function reads
	blank    func(Out) bool
	scratch  formula.Pool[Out]
}

// lastOutput reduces with any function, by running it and keeping one output.
type lastOutput[In, Out any] struct {
	opaque.State       `checkpoint:"-"`
	*reducing[In, Out] `checkpoint:"-"`
	state              State[In, Out] `checkpoint:"state"`
	result             Out            `checkpoint:"result"`
	found              bool           `checkpoint:"found"`
}

func (r *lastOutput[In, Out]) Add(at []event.Index, in []In) {
	if len(in) == 1 && len(at) == 1 {
		r.keep(in[0], r.state.Step(at[0], in[0]))
		return
	}
	scratch := r.scratch.Get()
	defer r.scratch.Put(scratch)
	for from := 0; from < len(in); from += formula.Longest {
		to := min(from+formula.Longest, len(in))
		piece, out := in[from:to], scratch[:to-from]
		r.state.Run(formula.Indexes(at, from, to), piece, out)
		last := len(piece) - 1
		for last >= 0 && !r.keep(piece[last], out[last]) {
			last--
		}
	}
}

// keep makes out the result, unless its sample counts as NaN.
func (r *lastOutput[In, Out]) keep(v In, out Out) bool {
	if r.missing(v) || r.hasNaN != nil && r.hasNaN(v) && r.blank(out) {
		return false
	}
	r.result, r.found = out, true
	return true
}

func (r *lastOutput[In, Out]) Result() Out {
	if !r.found {
		none, _ := noResult[Out](r.columns)
		return none
	}
	return r.result
}

func (r *lastOutput[In, Out]) Reset() {
	var none Out
	r.state, r.result, r.found = r.newState(), none, false
}
