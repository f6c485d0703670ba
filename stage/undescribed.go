package stage

import (
	"fmt"
	"slices"

	"github.com/braid/braid/event"
)

// leadsToJoin is [Emitter.Joined].
func (n *node) leadsToJoin() bool {
	joined := false
	n.eachOutEdge(func(e *edge) { joined = joined || len(e.to.inputs) > 1 || e.to.leadsToJoin() })
	return joined
}

// fedLive reports whether n is, or reads from, a live source.
func (n *node) fedLive(seen map[*node]bool) bool {
	if seen[n] {
		return false
	}
	seen[n] = true
	return n.live() || slices.ContainsFunc(n.inputs, func(e *edge) bool { return e.from.node.fedLive(seen) })
}

// mayComeLate reports whether the stage can begin before this input has described
// itself, once an earlier one has given the kind. An input that awaits its turn may
// not have started or, if it is live, may be silent for long, as a followed file with
// only a header is.
func (c *cursor) mayComeLate() bool {
	if !c.waitsTurn || c.from.known.Load().settled {
		return false
	}
	return c.stage.spec.Order == OneByOne || c.from.node.fedLive(map[*node]bool{})
}

// assumeAlike gives the inputs that have not started the columns of the first that
// has a kind. Each is held to that when its turn comes.
func assumeAlike(inputs []*edge, in []Info) {
	first := slices.IndexFunc(in, func(i Info) bool { return i.Kind != event.Unknown })
	for i, e := range inputs {
		if first >= 0 && !e.from.known.Load().settled {
			in[i].Columns = in[first].Columns
		}
	}
}

// checkTurn checks an input that was described only after its stage had begun.
func (c *cursor) checkTurn() error {
	for _, earlier := range c.stage.ins[:c.input] {
		first, own := earlier.from.info(), c.from.info()
		switch {
		case first.Kind == event.Unknown:
			continue
		case first.Kind != own.Kind:
			return kindError(earlier.input, first.Kind, c.input, own.Kind)
		case c.stage.spec.Order == OneByOne && len(c.stage.outputs) > 0 && len(c.stage.outputs[0].info().Columns) > 0 && !slices.Equal(first.Columns, own.Columns):
			return fmt.Errorf("the columns of input %d are %q, but those of input %d are %q", earlier.input, first.Columns, c.input, own.Columns)
		}
		break
	}
	return nil
}
