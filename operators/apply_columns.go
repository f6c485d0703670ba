package operators

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// ApplyColumns runs a window function over each column of a stream of rows, with
// a state for each. Every row must be as long as the first.
func ApplyColumns(s stage.Stream[event.Row], f window.Func[float64, float64]) stage.Stream[event.Row] {
	c := &columnWindows{f: f}
	spec := stage.Spec{
		Name:     call("ApplyColumns", f.String()),
		Params:   f.Signature(),
		Tuning:   holidays,
		Err:      f.Check(event.Unknown),
		Describe: describeFunc(functionOf(f)),
		State:    stage.Remember(c),
	}
	return stage.Map(s, spec, c.run)
}

// columnWindows is the stage of [ApplyColumns].
type columnWindows struct {
	saved  *codec.States
	f      window.Func[float64, float64]
	states []window.State[float64, float64]
	seen   int // rows

	rows            slab.Rows
	column, results []float64 // scratch space
}

func (c *columnWindows) run(ctx context.Context, in event.Batch[event.Row], out []event.Row) error {
	if c.seen == 0 {
		for range in.Values[0] {
			c.states = append(c.states, c.fresh())
		}
	}
	for i, row := range in.Values {
		if len(row) != len(c.states) {
			return fmt.Errorf("row %d has %d columns, but the rows before it have %d", c.seen+i, len(row), len(c.states))
		}
		out[i] = c.rows.Next(len(row))
	}
	c.seen += in.Len()
	c.column, c.results = resized(c.column, in.Len()), resized(c.results, in.Len())
	for column, state := range c.states {
		for i, row := range in.Values {
			c.column[i] = row[column]
		}
		for from, to := range poll.Pieces(ctx, len(out)) {
			state.Run(in.Index[from:to], c.column[from:to], c.results[from:to])
		}
		for i, x := range c.results {
			out[i][column] = x
		}
	}
	return nil
}

func (c *columnWindows) fresh() window.State[float64, float64] {
	state, _ := c.f.New() // the wiring has reported the error
	return state
}

func (c *columnWindows) CheckState() error {
	c.saved = codec.OwnStates(codec.MakerOf(c.fresh))
	return c.saved.Check()
}

func (c *columnWindows) SaveState(e *codec.Encoder) {
	codec.Put(e, &c.seen)
	e.Len(len(c.states))
	for i := range c.states {
		c.saved.Put(e, &c.states[i])
	}
}

// LoadState makes each column's state before it loads it, since only the function
// knows its type and settings.
func (c *columnWindows) LoadState(d *codec.Decoder) {
	codec.Get(d, &c.seen)
	for left := d.Len(); left > 0 && d.Err() == nil; left-- {
		var state window.State[float64, float64]
		c.saved.Get(d, &state)
		c.states = append(c.states, state)
	}
}
