package window

import (
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/internal/functions/opaque"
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
	parts := make([]aboutFeature, len(features))
	for i := range features {
		parts[i] = features[i].about
	}
	table := aboutTable(parts)
	d := Definition[In, event.Row]{Name: table.name, Err: table.err, Warmup: table.warmup, Index: table.index, Columns: table.columns}
	width := len(d.Columns)
	d.Missing = func(v In) bool {
		for i := range features {
			if !features[i].missing(v) {
				return false
			}
		}
		return true
	}
	d.New = func() Stepper[In, event.Row] {
		t := &tableState[In]{features: make([]featureState[In], len(features)), width: width}
		for i, f := range features {
			t.features[i] = f.state()
		}
		return t
	}
	d.Reducer = func() Reducer[In, event.Row] {
		t := &tableReducer[In]{features: make([]featureReducer[In], len(features)), width: width}
		for i, f := range features {
			t.features[i] = f.reducer()
		}
		return t
	}
	return Func[In, event.Row]{def: d, signature: table.signature}
}

// aboutTable describes and checks the table of the features.
func aboutTable(features []aboutFeature) (table aboutFeature) {
	var names, signatures []string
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
		names, table.columns = append(names, f.name), append(table.columns, f.columns...)
		signatures = append(signatures, f.signature)
		table.warmup, table.index = max(table.warmup, f.warmup), stricterIndex(table.index, f.index)
	}
	table.name, table.signature, table.err = callOf("Table", names...), callOf("Table", signatures...), errors.Join(errs...)
	return table
}

type tableState[In any] struct {
	opaque.State `checkpoint:"-"`
	features     []featureState[In] `checkpoint:"features"`
	width        int                `checkpoint:"-"`
}

func (t *tableState[In]) Step(at event.Index, v In) event.Row {
	row := make(event.Row, 0, t.width)
	for _, f := range t.features {
		row = f.step(row, at, v)
	}
	return row
}

// shortTableRun is the most samples that are not worth a slab.
const shortTableRun = 4

func (t *tableState[In]) Run(at []event.Index, in []In, out []event.Row) {
	if len(in) <= shortTableRun {
		stepEach(t, at, in, out)
		return
	}
	var cells slab.Rows
	inPieces(at, len(in), func(at []event.Index, from, to int) {
		rows, column := out[from:to], 0
		for i := range rows {
			rows[i] = cells.Next(t.width)
		}
		for _, f := range t.features {
			column = f.run(rows, column, at, in[from:to])
		}
	})
}

type tableReducer[In any] struct {
	opaque.State `checkpoint:"-"`
	features     []featureReducer[In] `checkpoint:"features"`
	width        int                  `checkpoint:"-"`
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
