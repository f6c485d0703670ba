package stage

import (
	"slices"

	"github.com/braid/braid/event"
)

// closure says why a stage is over, and so whether a later run can open it again for
// more events. The numbers are a part of a checkpoint's format.
type closure uint8

const (
	// unknownClosure is that of a stage that is not over, or that the first release of
	// checkpoints saved.
	unknownClosure closure = iota
	// early is that of a stage that wants no more: it finished by itself, or its
	// readers did.
	early
	// intact is that of a stage whose events came to an end, which changed nothing.
	intact
	// interrupted is that of a source which a drain stopped, and which is intact.
	interrupted
	// flushed is that of a stage which acted on the end, or left events behind. What
	// it would do with more is not what an unbroken run does.
	flushed
)

// footprint is what a stage has done so far, as far as an end could change it.
type footprint struct {
	sent  int64
	marks event.Index // the sum of its outputs' watermarks, if it has one input
	state uint32
}

func (n *node) footprint() (f footprint) {
	for _, o := range n.outputs {
		f.sent += o.sent.Load()
		if len(n.inputs) == 1 {
			f.marks += o.watermark()
		}
	}
	if n.spec.State.sum != nil {
		f.state = n.spec.State.sum()
	}
	return f
}

// noteEnd is called when an input's end has arrived, before the stage has seen it. It
// keeps the footprint from before the first end that may make a difference.
func (s *Stage) noteEnd() {
	if !s.stepwise || !s.p.checkpointed() {
		return
	}
	if !s.spec.EndIsSilence && !s.hasSeenAnEnd || s.spec.EndIsSilence && s.allEnded() {
		s.beforeEnd = new(s.footprint())
	}
	s.hasSeenAnEnd = true
}

func (s *Stage) allEnded() bool {
	return !slices.ContainsFunc(s.ins, func(c *cursor) bool { return c.ending == flowing })
}

// judgeEnd returns the closure of a stage whose steps are over because of its inputs.
func (s *Stage) judgeEnd() closure {
	inHand := slices.ContainsFunc(s.ins, func(c *cursor) bool { return len(c.index) > 0 })
	if s.beforeEnd == nil || inHand || !s.allEnded() || *s.beforeEnd != s.footprint() {
		return flushed
	}
	return intact
}
