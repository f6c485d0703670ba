package graphs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// fittings are what a kind of trial adds to a graph to make it a pipeline.
type fittings interface {
	// live returns a source that sends the events one by one.
	live(events []sample) stream
	// tamper returns what the later stages read in place of stream i.
	tamper(i int, s stream) stream
	// read gives stream i a sink.
	read(i int, s stream)
}

// wire builds the graph on p. About half of its streams get a sink, so that the
// others feed only later stages, or nothing at all.
func (g *graph) wire(r *rand.Rand, p *stage.Pipeline, f fittings) {
	var streams []stream
	for i, want := range g.want {
		var s stream
		switch {
		case i >= g.sources:
			step := g.steps[i-g.sources]
			s = step.wire(pick(streams, step.from))
		case want.positional || r.IntN(2) == 0:
			s = stored(p, want)
		default:
			s = f.live(want.events)
		}
		s = f.tamper(i, s)
		streams = append(streams, s)
		if r.IntN(16) == 0 {
			joinUnread(r, p, s, want.positional)
		}
		if i == len(g.want)-1 || r.IntN(2) == 0 {
			f.read(i, s)
		}
	}
}

func stored(p *stage.Pipeline, s series) stream {
	var index []event.Index
	var values []float64
	for _, e := range s.events {
		index, values = append(index, e.Index), append(values, e.Value)
	}
	if s.positional {
		return source.Slice(p, values)
	}
	return source.Indexed(p, values, index)
}

// randomSizes returns small batches and edges or, one time in four, the defaults,
// which follow the reader.
func randomSizes(r *rand.Rand) []stage.Option {
	if r.IntN(4) == 0 {
		return nil
	}
	return []stage.Option{stage.BatchSize(1 + r.IntN(1<<r.IntN(8))), stage.Capacity(1 + r.IntN(1<<r.IntN(7)))}
}

func record(s stream, slow bool) *[]sample {
	got := new([]sample)
	recordInto(got, s, slow)
	return got
}

func recordInto(got *[]sample, s stream, slow bool) {
	sink.Func(s, func(e sample) error {
		*got = append(*got, e)
		if slow && len(*got)%4 == 0 {
			runtime.Gosched()
		}
		return nil
	})
}

// patience is how long a run may take before it counts as hung.
const patience = 2 * time.Minute

// runWatched runs p, and cancels it with an explanation if it hangs.
func runWatched(ctx context.Context, p *stage.Pipeline) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(fmt.Errorf("it hangs: %s", p.Explain())) })
	defer watchdog.Stop()
	return p.Run(ctx)
}
