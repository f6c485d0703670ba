package operators

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/poll"
	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/stage"
)

// CombineLatest is [CombineLatest2] for any number of streams of floats. Column i
// of each row is the latest value of input i. It needs at least one stream: with
// none, its result belongs to no pipeline.
func CombineLatest(streams []stage.Stream[float64], opts ...Option) stage.Stream[event.Row] {
	o := configure(forCombine, opts)
	c := &combiner{}
	c.latest = slices.Repeat(event.Row{math.NaN()}, len(streams))
	c.seen = slices.Repeat([]bool{o.onAny}, len(streams))
	if !o.onAny {
		c.unseen = len(streams)
	}
	s := stage.New(stage.Spec{Name: o.name("CombineLatest"), Err: o.err, Describe: describeCombined, Pure: true, EndIsSilence: true, State: stage.Remember(&c.openRow)})
	c.merger, c.out = newMerger(s, streams), stage.Out[event.Row](s)
	s.Do(c.step, nil)
	return c.out.Stream()
}

// combiner is the stage of [CombineLatest].
type combiner struct {
	*merger[float64]
	out  *stage.Output[event.Row]
	rows slab.Rows
	openRow
}

// openRow is the row that the next events will change.
type openRow struct {
	latest event.Row   `checkpoint:"latest"`
	seen   []bool      `checkpoint:"seen"`   // which inputs have a value in it
	unseen int         `checkpoint:"unseen"` // how many do not
	at     event.Index `checkpoint:"at"`     // of the latest event
	events int         `checkpoint:"events"` // at that index, until its row is emitted
}

func (c *combiner) step(ctx context.Context) error {
	positional := c.out.Info().Kind == event.Positional
	c.take()
	for len(c.runs) > 0 {
		order := c.sortSome()
		for i := 0; i < len(order) && poll.Live(ctx, i); i++ {
			from := order[i]
			if at := c.index[from]; at != c.at {
				if err := c.finishRow(positional); err != nil {
					return err
				}
				c.at = at
			}
			v := c.values[from]
			if !c.seen[v.Source] {
				c.seen[v.Source] = true
				c.unseen--
			}
			c.latest[v.Source] = v.Value
			c.events++
		}
		if ctx.Err() != nil { // so the open row may lack events
			return stage.ErrStopped
		}
	}
	if c.stage.Passed(c.at) {
		return c.finishRow(positional)
	}
	return nil
}

// finishRow emits the open row, if an event has changed it and every input has a value.
func (c *combiner) finishRow(positional bool) error {
	events := c.events
	c.events = 0
	switch {
	case events == 0:
	case positional && events < len(c.ins):
		short := slices.IndexFunc(c.ins, func(in *stage.Input[float64]) bool { return in.Done() && in.Peek().Watermark <= c.at })
		return unpaired(c.stage, event.Positional, fmt.Errorf("row %d: input %d has ended", c.at, short))
	case c.unseen == 0:
		row := c.rows.Next(len(c.latest))
		copy(row, c.latest)
		c.out.Emit(c.at, row)
	}
	return nil
}
