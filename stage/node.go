package stage

import (
	"context"
	"sync/atomic"

	"github.com/braid/braid/internal/checkpoints/image"
)

// node is a stage as the pipeline sees it, whatever its shape and types.
type node struct {
	p       *Pipeline // nil until the stage is wired
	spec    Spec
	id      int
	twin    int                    // 1 for the first stage with this Spec.Name, 2 for the next
	name    atomic.Pointer[string] // the user's
	inputs  []*edge
	outputs []*port
	run     func(context.Context) error
	source  *emitter // nil unless it is a source
	crew    *crew    // nil unless its function runs on workers

	role        role
	provisional bool          // an input has yet to learn its kind or columns
	wake        chan struct{} // ends a wait for input; nil if nothing would

	life
	gauges
	saving
}

// role is what a stage means to the rest of the graph.
type role uint8

const (
	unread    role = iota // it leads to no sink, but runs for its function's sake
	feedsSink             // it is a sink, or leads to one
	sideJoin              // it is a join that leads to none, below a stage that does
	idleJoin              // it is a sideJoin with no effect, so it need not run
)

// label is the stage with the user's name for it, or else a number that tells it
// from its twins.
func (n *node) label() string {
	given := ""
	if name := n.name.Load(); name != nil {
		given = *name
	}
	return image.Label(n.spec.Name, given, n.twin)
}

// live reports whether the stage is a source whose data does not exist yet.
func (n *node) live() bool { return n.source != nil && !n.source.config.Stored }

func (n *node) eachOutEdge(f func(*edge)) {
	for _, out := range n.outputs {
		for _, e := range out.edges {
			f(e)
		}
	}
}

// awaitRoom blocks until no edge out of the stage is full, on one edge at a time.
func (n *node) awaitRoom() {
	for _, out := range n.outputs {
		out.awaitRoom()
	}
}

// rouse ends the stage's wait for input, or its next one.
func (n *node) rouse() {
	select {
	case n.wake <- struct{}{}:
	default:
	}
}
