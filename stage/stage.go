package stage

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/braid/braid/event"
)

// Stage is a stage with any number of inputs and outputs. Make it with [New],
// connect it with [In] and [Out], and finish it with [Stage.Do]. Its other
// methods are for the functions given to Do.
type Stage struct {
	node
	ins   []*cursor
	outs  []*outbox
	marks tournament  // of the inputs that may still deliver
	heads tournament  // of the events in hand
	final event.Index // the highest last watermark of the inputs that have ended
	took  bool        // this step has taken an event

	// For a later run, which may open the stage again.
	stepwise     bool // it was made by Do, so it sees its inputs' ends
	hasSeenAnEnd bool
	beforeEnd    *footprint
	floor        event.Index

	unsent []*outbox // the outputs that may hold events
	full   []*port   // those that have filled an edge
}

// New begins a stage. It joins the pipeline of its inputs.
func New(spec Spec) *Stage {
	s := &Stage{final: nothing}
	spec.Name = cmp.Or(spec.Name, "Stage")
	s.spec = spec
	return s
}

// Do finishes the wiring. The stage calls step once at the start, and again
// whenever an input brings events, a watermark or its end. Step takes what it
// can; what it leaves stays in hand. The stage then sends what was emitted,
// passes the inputs' watermark on, and waits for the input with nothing in hand
// that is furthest behind.
//
// End, which may be nil, flushes partial results. It runs after the last step,
// unless the run was cancelled or failed.
func (s *Stage) Do(step, end func(context.Context) error) {
	if step == nil {
		s.refuse(errNilFunc)
	}
	s.stepwise = true
	s.run = func(ctx context.Context) error {
		if err := s.begin(); err != nil {
			return err
		}
		err := s.loop(ctx, step)
		if err == nil && end != nil {
			err = end(ctx)
		}
		if err == nil {
			s.send(stepped)
			s.closure = s.judgeEnd()
		} else if errors.Is(err, ErrStopped) {
			s.send(paused)
			if s.hasSeenAnEnd { // its readers may have stopped it on what it flushed
				s.closure = flushed
			}
		}
		return err
	}
	s.join()
}

// doWith is Do for a step that calls a function of the user's, which may be missing.
func (s *Stage) doWith(hasFunction bool, step, end func(context.Context) error) {
	if !hasFunction {
		s.refuse(errNilFunc)
	}
	s.Do(step, end)
}

var errNilFunc = errors.New("its function is nil")

// begin readies the stage's view of its inputs.
func (s *Stage) begin() error {
	s.marks, s.heads = newTournament(len(s.ins)), newTournament(len(s.ins))
	for i, c := range s.ins {
		c.waitsTurn = s.spec.Order.takesTurns() && i > 0
		s.hasSeenAnEnd = s.hasSeenAnEnd || c.ending != flowing
	}
	for _, c := range s.ins {
		c.rerank()
	}
	if s.provisional {
		return s.settle()
	}
	return nil
}

// loop steps the stage until its inputs have no more to give.
func (s *Stage) loop(ctx context.Context, step func(context.Context) error) error {
	for {
		s.took = false
		if err := step(ctx); err != nil {
			return err
		}
		if err := s.check(); err != nil { // the step may have stopped halfway
			return err
		}
		s.flush(stepped)
		if err := s.check(); err != nil {
			return err
		}
		switch c := s.next(); {
		case s.exhausted():
			return nil
		case c == nil && !s.took:
			return errors.New("its step took nothing, though no input can bring more until it does: Take or Skip the events of every input")
		case c == nil:
			s.pause()
		case c.ending == cutShort:
			s.ending = cutShort
			return nil
		default:
			if err := c.read(); err != nil {
				return err
			}
		}
	}
}

func (s *Stage) exhausted() bool {
	if s.spec.Order == WithFirst {
		return s.ins[0].done()
	}
	return s.marks.lowest() == last && s.heads.lowest() == last
}

// next returns the input to wait for, or nil if each has events in hand or has
// ended.
func (s *Stage) next() *cursor {
	if first := s.ins[0]; s.spec.Order == WithFirst && first.hungry() && first.hasEnded() {
		return first
	}
	if r := s.marks.lowest(); r != last && s.ins[r.input].hungry() {
		return s.ins[r.input]
	}
	var behind *cursor
	for _, c := range s.ins {
		if c.hungry() && (behind == nil || c.mark < behind.mark) {
			behind = c
		}
	}
	return behind
}

// moment says which watermark may go with what the outputs hold.
type moment uint8

const (
	midStep moment = iota // none
	paused                // one that the step has set
	stepped               // that, or else the inputs'
)

// send queues what the outputs hold.
func (s *Stage) send(when moment) {
	mark := nothing
	if when == stepped {
		mark = s.Watermark()
	}
	outputs := s.outs
	if when == midStep { // with no watermark to send, the others have no news
		outputs = s.unsent
	}
	for _, o := range outputs {
		o.flush(mark, when)
	}
	s.unsent = s.unsent[:0]
}

func (s *Stage) noteFull(p *port, full bool) {
	if full && !p.full {
		p.full = true
		s.full = append(s.full, p)
	}
}

// flush sends what the outputs hold, and waits for room. A cut may end that wait: in
// mid-step the stage goes on, and otherwise it lets the cut pass and waits again.
func (s *Stage) flush(when moment) {
	s.send(when)
	for len(s.full) > 0 {
		s.fit.Store(when != midStep)
		s.full = slices.DeleteFunc(s.full, func(p *port) bool {
			p.full = p.awaitRoom()
			return !p.full
		})
		if when == midStep {
			return
		}
		if c := s.pendingCut(); c != nil && len(s.full) > 0 {
			s.arrive(c)
		}
	}
}

// Watermark returns the lowest index that an event not yet taken can have. Once
// the inputs have ended, it is the highest of their last watermarks.
func (s *Stage) Watermark() event.Index {
	switch {
	case !s.exhausted() && s.marks.lowest() == last:
		return s.heads.lowest().at
	case !s.exhausted():
		return min(s.ins[s.marks.lowest().input].promised(), s.heads.lowest().at)
	case s.spec.Order == WithFirst:
		return s.ins[0].promised()
	default:
		return s.final
	}
}

// Passed reports whether every event at or before an index has been taken from
// all inputs, and none can follow.
func (s *Stage) Passed(at event.Index) bool { return s.exhausted() || at < s.Watermark() }

// Ready iterates over the numbers of the inputs for which [Input.Take] has
// events. It does not visit the others, however many there are.
func (s *Stage) Ready() iter.Seq[int] {
	return func(yield func(int) bool) { s.heads.through(s.marks.lowest(), 1, yield) }
}

// Draining reports whether [Pipeline.Drain] has been called.
func (s *Stage) Draining() bool { return s.p.draining.Load() }

// Sleep sends what has been emitted, and waits for d or one [Heartbeat],
// whichever is shorter. If the run is drained or stopped, it returns
// [ErrStopped] for the step to return, and the output counts as cut short.
//
// A checkpoint may be taken meanwhile, and ends the wait. So bring the stage's
// state up to date first, and leave in hand the events that it has not used.
func (s *Stage) Sleep(d time.Duration) error {
	s.flush(paused)
	if s.pendingCut() != nil {
		s.rouse()
	}
	timer := time.NewTimer(min(d, s.p.settings.heartbeat))
	defer timer.Stop()
	select {
	case <-timer.C:
		s.touch()
		return nil
	case <-s.wake:
		s.pauseAtOnce()
		return s.check()
	case <-s.p.drain:
		s.closure = flushed // the events in hand are left behind
	case <-s.ctx.Done():
	}
	s.ending = cutShort
	return ErrStopped
}

// Pause lets a checkpoint be taken in the middle of a long step, if one is waiting, and
// otherwise costs next to nothing. As for [Stage.Sleep], bring the stage's state up to
// date first. It returns [ErrStopped], for the step to return, once the stage is to stop.
func (s *Stage) Pause() error {
	if c := s.pendingCut(); c != nil {
		s.countPause(c)
		// With no event left to use, waiting for the step to end would only cost time.
		due := s.isDue(c) || !slices.ContainsFunc(s.inputs, func(e *edge) bool { return !e.isEmptyBefore(c) })
		if due || len(s.full) > 0 {
			s.flush(paused)
		}
		if due {
			s.pauseAtOnce()
		}
	}
	return s.check()
}
