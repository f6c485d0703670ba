package window

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/braid/braid/event"
)

// Table runs several functions over the same samples and gives their outputs
// side by side, one new row for each sample. [Func.Columns] has the columns'
// names, which become the header of a file that the rows are written to. Use
// [Of] to mix functions of a whole sample with functions of a part of it.
//
// Each function keeps its own NaN policy and warm-up, and the table's warm-up is
// the longest. A table reduces a bar to a row of each function's result.
func Table[In any](features ...Feature[In]) Func[In, event.Row] {
	features = slices.Clone(features)
	var d Definition[In, event.Row]
	var names []string
	var errs []error
	if len(features) == 0 {
		errs = append(errs, errors.New("a table needs at least one feature"))
	}
	taken := map[string]bool{}
	for i, f := range features {
		if f.name == "" {
			errs = append(errs, fmt.Errorf("feature %d has no name: make it with Named and a name that is not empty", i))
		} else if f.err != nil {
			errs = append(errs, fmt.Errorf("feature %q: %w", f.name, f.err))
		}
		for _, column := range f.columns {
			if taken[column] {
				errs = append(errs, fmt.Errorf("two columns are named %q", column))
			}
			taken[column] = true
		}
		names, d.Columns = append(names, f.name), append(d.Columns, f.columns...)
		d.Warmup, d.Index = max(d.Warmup, f.warmup), stricterIndex(d.Index, f.index)
	}
	d.Name, d.Err = "Table("+strings.Join(names, ", ")+")", errors.Join(errs...)
	width := len(d.Columns)
	d.Missing = func(v In) bool {
		return !slices.ContainsFunc(features, func(f Feature[In]) bool { return !f.missing(v) })
	}
	d.New = func() Stepper[In, event.Row] {
		t := &tableState[In]{make([]featureState[In], len(features)), width}
		for i, f := range features {
			t.features[i] = f.state()
		}
		return t
	}
	d.Reducer = func() Reducer[In, event.Row] {
		t := &tableReducer[In]{make([]featureReducer[In], len(features)), width}
		for i, f := range features {
			t.features[i] = f.reducer()
		}
		return t
	}
	return Define(d)
}

type tableState[In any] struct {
	features []featureState[In]
	width    int
}

func (t *tableState[In]) Step(at event.Index, v In) event.Row {
	row := make(event.Row, 0, t.width)
	for _, f := range t.features {
		row = f.step(row, at, v)
	}
	return row
}

func (t *tableState[In]) Run(at []event.Index, in []In, out []event.Row) {
	inPieces(at, len(in), func(at []event.Index, from, to int) {
		rows, cells := out[from:to], make([]float64, (to-from)*t.width)
		for i := range rows {
			rows[i], cells = cells[:0:t.width], cells[t.width:]
		}
		for _, f := range t.features {
			f.run(rows, at, in[from:to])
		}
	})
}

type tableReducer[In any] struct {
	features []featureReducer[In]
	width    int
}

func (t *tableReducer[In]) Add(at []event.Index, in []In) {
	for _, f := range t.features {
		f.Add(at, in)
	}
}

func (t *tableReducer[In]) Result() event.Row {
	row := make(event.Row, 0, t.width)
	for _, f := range t.features {
		row = f.result(row)
	}
	return row
}

func (t *tableReducer[In]) Reset() {
	for _, f := range t.features {
		f.Reset()
	}
}
