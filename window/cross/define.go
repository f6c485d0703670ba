package cross

import (
	"fmt"
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/opaque"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

// rule rewrites the cells of a row that are not NaN, of which there is at least one.
// spare is as long, and holds nothing.
type rule func(cells, spare []float64)

func onRows(c define.Call, columns []string, r rule) window.Func[event.Row, event.Row] {
	width := len(columns)
	c = c.Require(width > 0, "there must be a column")
	seen := make(map[string]bool, width)
	for _, name := range columns {
		if seen[name] {
			c = c.Require(false, fmt.Sprintf("two columns are named %q", name))
		}
		seen[name] = true
	}
	return window.Define(window.Definition[event.Row, event.Row]{
		Name: c.Name, Err: c.Err, Columns: columns,
		Missing: func(row event.Row) bool { return len(row) != width || !slices.ContainsFunc(row, isNumber) },
		New:     func() window.Stepper[event.Row, event.Row] { return &rows{rule: r, width: width} },
	})
}

// named is the call of a function of the columns and other parameters.
func named(name string, columns []string, parameters ...any) define.Call {
	return define.Named(name, append([]any{fmt.Sprint(len(columns), " columns")}, parameters...)...)
}

func isNumber(x float64) bool { return !math.IsNaN(x) }

// numbers appends the cells of a row that are not NaN, or none if one is infinite.
func numbers(to []float64, row event.Row) []float64 {
	for _, x := range row {
		if math.Abs(x) <= math.MaxFloat64 {
			to = append(to, x)
		} else if isNumber(x) {
			return to[:0]
		}
	}
	return to
}

func fill(cells []float64, x float64) {
	for i := range cells {
		cells[i] = x
	}
}

type rows struct {
	opaque.State `checkpoint:"-"`
	rule         rule      `checkpoint:"-"`
	width        int       `checkpoint:"-"`
	spare        []float64 `checkpoint:"-"`
}

func (s *rows) Step(_ event.Index, in event.Row) event.Row {
	return s.into(make(event.Row, s.width), in)
}

// Run cuts its rows from blocks, which are small so that a kept row pins little.
func (s *rows) Run(_ []event.Index, in, out []event.Row) {
	const blockCells = 512
	var block event.Row
	for i, row := range in {
		if len(block) == 0 {
			block = make(event.Row, s.width*min(len(in)-i, 1+blockCells/s.width))
		}
		out[i], block = s.into(block[:s.width:s.width], row), block[s.width:]
	}
}

func (s *rows) into(out, in event.Row) event.Row {
	n := 0
	if len(in) == s.width {
		n = len(numbers(out[:0], in))
	}
	if n == 0 {
		fill(out, math.NaN())
		return out
	}
	if s.spare == nil {
		s.spare = make([]float64, s.width)
	}
	s.rule(out[:n], s.spare[:n])
	// Each result moves right to its own column, from the last on.
	for i := s.width - 1; i >= n; i-- {
		if out[i] = math.NaN(); isNumber(in[i]) {
			n--
			out[i] = out[n]
		}
	}
	return out
}
