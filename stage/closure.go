package stage

import (
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/image"
)

// The ways in which a stream ends and a stage is over are a part of a checkpoint, so
// package image defines them.
type (
	ending  = image.Ending
	closure = image.Closure
)

const (
	flowing, ended, cutShort = image.Flowing, image.Ended, image.CutShort

	unknownClosure, early, intact = image.Unknown, image.Early, image.Intact
	interrupted, flushed          = image.Interrupted, image.Flushed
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
	if state := n.spec.State.state; state != nil {
		f.state = state.Footprint()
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
	if s.beforeEnd == nil || inHand || !s.allEnded() || *s.beforeEnd != s.footprint() || s.wentPastAnEnd() {
		return flushed
	}
	return intact
}

// wentPastAnEnd reports whether a join has passed on a watermark that only the end of an input
// allowed. One for which an end is a silence goes on from there, and one that reads its inputs in
// turn only with the last.
func (s *Stage) wentPastAnEnd() bool {
	behind := func(c *cursor) bool { return c.mark < s.Watermark() }
	return !s.spec.EndIsSilence && !s.spec.Order.takesTurns() && slices.ContainsFunc(s.ins, behind)
}
