package websocket

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

const (
	mostGathered = 256                    // events
	patience     = 200 * time.Microsecond // after which no further message is decoded first
)

// gatherer hands on in one batch the events of messages that arrived together, since
// to wake the next stage for each costs a fair share of decoding it. The first event
// after a flush goes at once, so a lone one never waits. Only the stage's goroutine uses it.
type gatherer[T any] struct {
	emitter *stage.Emitter[T]
	index   []event.Index
	values  []T
	due     time.Time // of the next flush; zero just after one
	err     error     // the emitter's first refusal
}

func (g *gatherer[T]) add(e event.Event[T]) {
	switch {
	case g.err != nil:
	case g.due.IsZero():
		g.err = g.emitter.Emit(e.Index, e.Value)
		g.due = time.Now().Add(patience)
	default:
		g.index, g.values = append(g.index, e.Index), append(g.values, e.Value)
		if len(g.index) == mostGathered {
			g.flush()
		}
	}
}

func (g *gatherer[T]) flushIfDue() {
	if !g.due.IsZero() && time.Until(g.due) <= 0 {
		g.flush()
	}
}

func (g *gatherer[T]) flush() {
	// Emptied first, so that a panic in a function for late events sends nothing twice.
	index, values := g.index, g.values
	g.index, g.values, g.due = index[:0], values[:0], time.Time{}
	if len(index) > 0 {
		g.err = g.emitter.EmitBatch(index, values)
		clear(values)
	}
}
