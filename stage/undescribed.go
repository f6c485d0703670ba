package stage

import (
	"slices"

	"github.com/braid/braid/event"
)

// Joined reports whether the source's events meet another stream on their way. The
// stage where they do waits for [Emitter.Describe], so a source that may be silent
// for long should then describe its stream early, from whatever it knows.
func (e *Emitter[T]) Joined() bool { return e.node.leadsToJoin() }

func (n *node) leadsToJoin() bool {
	joined := false
	n.eachOutlink(func(l *link) { joined = joined || len(l.to.inputs) > 1 || l.to.leadsToJoin() })
	return joined
}

// fedLive reports whether n is, or reads from, a live source.
func (n *node) fedLive(seen map[*node]bool) bool {
	if seen[n] {
		return false
	}
	seen[n] = true
	return n.live || slices.ContainsFunc(n.inputs, func(l *link) bool { return l.from.node.fedLive(seen) })
}

// maySkip reports whether the stage can begin before input c has described itself.
// A live input that awaits its turn may be silent for long, as a followed file with
// only a header is, and must not hold up the first input, which has given the kind.
func (s *Stage) maySkip(c *cursor) bool {
	return c.parked && s.spec.Order == InTurn && s.ins[0].from.info().Kind != event.Unknown &&
		!c.from.known.Load().settled && c.from.node.fedLive(map[*node]bool{})
}

// checkKind holds an input that was skipped against the first, once it knows its kind.
func (c *cursor) checkKind() error {
	if !c.unchecked || !c.from.known.Load().settled {
		return nil
	}
	c.unchecked = false
	first, kind := c.stage.ins[0].from.info().Kind, c.from.info().Kind
	if kind != event.Unknown && kind != first {
		return kindError(0, first, c.input, kind)
	}
	return nil
}
