package window

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
)

// matrixColumnLimit bounds the memory of a matrix, which grows with the square.
const matrixColumnLimit = 256

// RollingCovMatrix gives the [RollingCov] of every two columns of the window's
// rows. columns names the k cells of a row, up to 256. The output is the matrix
// in one row: columns i and j are at i·k + j, under the name "first_second".
//
// It ignores a row that has a NaN in it or is not k long, so all cells cover the
// same rows. A sample costs amortised O(k²).
func RollingCovMatrix[S event.Span](size S, columns []string, opts ...Option) Func[event.Row, event.Row] {
	return defineMatrix(RollingCov(size, opts...), columns)
}

// RollingCorrMatrix is [RollingCovMatrix] for [RollingCorr]. A column that is
// constant has NaN in all its cells.
func RollingCorrMatrix[S event.Span](size S, columns []string, opts ...Option) Func[event.Row, event.Row] {
	return defineMatrix(RollingCorr(size, opts...), columns)
}

// defineMatrix runs a symmetric function of pairs on every two columns.
func defineMatrix(f Func[event.Pair[float64, float64], float64], columns []string) Func[event.Row, event.Row] {
	k := len(columns)
	name, arguments, _ := strings.Cut(f.def.Name, "(")
	names, err := matrixColumns(columns)
	return Define(Definition[event.Row, event.Row]{
		Name:    fmt.Sprintf("%sMatrix(%s, %d columns)", name, strings.TrimSuffix(arguments, ")"), k),
		Err:     errors.Join(f.def.Err, err),
		Warmup:  f.def.Warmup,
		Index:   f.def.Index,
		Columns: names,
		Missing: func(row event.Row) bool { return unfit(row, k) },
		New: func() Stepper[event.Row, event.Row] {
			m := &matrix{width: k, cells: make([]State[event.Pair[float64, float64], float64], k*(k+1)/2)}
			for i := range m.cells {
				m.cells[i] = stateOf(&f.def)
			}
			return m
		},
	})
}

func matrixColumns(columns []string) ([]string, error) {
	if len(columns) < 1 || len(columns) > matrixColumnLimit {
		return nil, fmt.Errorf("there must be from 1 to %d columns", matrixColumnLimit)
	}
	var names []string
	for i, first := range columns {
		if slices.Index(columns, first) < i {
			return nil, fmt.Errorf("two columns are named %q", first)
		}
		for _, second := range columns {
			names = append(names, first+"_"+second)
		}
	}
	return names, nil
}

// unfit reports whether a row has a NaN or the wrong width.
func unfit(row event.Row, width int) bool {
	return len(row) != width || slices.ContainsFunc(row, math.IsNaN)
}

type matrix struct {
	opaque.State `checkpoint:"-"`
	width        int                                            `checkpoint:"-"`
	cells        []State[event.Pair[float64, float64], float64] `checkpoint:"cells"` // the lower triangle, row by row
	rows         []event.Row                                    `checkpoint:"-"`
	pairs        []event.Pair[float64, float64]                 `checkpoint:"-"`
	results      []float64                                      `checkpoint:"-"`
}

func (m *matrix) Step(at event.Index, row event.Row) event.Row {
	var out [1]event.Row
	m.piece([]event.Index{at}, []event.Row{row}, out[:])
	return out[0]
}

func (m *matrix) Run(at []event.Index, in, out []event.Row) {
	inPieces(at, len(in), func(at []event.Index, from, to int) { m.piece(at, in[from:to], out[from:to]) })
}

// piece runs each cell's function over a few rows in turn.
func (m *matrix) piece(at []event.Index, in, out []event.Row) {
	k := m.width
	rows, pairs, results := resized(&m.rows, len(in)), resized(&m.pairs, len(in)), resized(&m.results, len(in))
	for t, row := range in {
		if unfit(row, k) {
			row = slices.Repeat(event.Row{math.NaN()}, k)
		}
		rows[t], out[t] = row, make(event.Row, k*k)
	}
	cells := m.cells
	for i := range k {
		for j := range i + 1 {
			for t, row := range rows {
				pairs[t].A, pairs[t].B = row[i], row[j]
			}
			cells[j].Run(at, pairs, results)
			for t, result := range results {
				out[t][i*k+j], out[t][j*k+i] = result, result
			}
		}
		cells = cells[i+1:]
	}
	clear(rows)
}
