package operators

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/slab"
	"github.com/braid/braid/stage"
)

// CombineLatest is [CombineLatest2] for any number of streams of floats. Column i
// of each row is the latest value of input i. It needs at least one stream: with
// none, its result belongs to no pipeline.
func CombineLatest(streams []stage.Stream[float64], opts ...Option) stage.Stream[event.Row] {
	o := configure(forCombine, opts)
	s := stage.New(stage.Spec{Name: o.name("CombineLatest"), Err: o.err, Describe: describeCombined})
	c := &combiner{
		merger: newMerger(s, streams),
		out:    stage.Out[event.Row](s),
		latest: slices.Repeat(event.Row{math.NaN()}, len(streams)),
		seen:   slices.Repeat([]bool{o.onAny}, len(streams)),
		unseen: bit(!o.onAny) * len(streams),
	}
	s.Do(c.step, nil)
	return c.out.Stream()
}

type combiner struct {
	*merger[float64]
	out    *stage.Output[event.Row]
	rows   slab.Rows
	latest event.Row
	seen   []bool
	unseen int
	at     event.Index // of the latest event
	events int         // at that index, until its row is emitted
}

func (c *combiner) step(ctx context.Context) error {
	positional := c.out.Info().Kind == event.Positional
	for c.take(); len(c.runs) > 0; {
		for i, from := range c.sortSome() {
			if interrupted(ctx, i) {
				return stage.ErrStopped
			}
			if at := c.index[from]; at != c.at {
				if err := c.finishRow(positional); err != nil {
					return err
				}
				c.at = at
			}
			v := c.values[from]
			c.unseen -= bit(!c.seen[v.Source])
			c.latest[v.Source], c.seen[v.Source] = v.Value, true
			c.events++
		}
	}
	if c.stage.Passed(c.at) {
		return c.finishRow(positional)
	}
	return nil
}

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
