package stage

import (
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/image"
)

// heir is a stage that is taking over from a saved one.
type heir struct {
	*image.Heir
	node  *node
	place int // among the keeper's members
	from  *resumption
	with  *codec.Evolution
}

// inherit loads what the stage takes from a checkpoint. Its writers have had their turn.
func (h heir) inherit() error {
	n, r := h.node, h.from
	// Its sources may have learnt their kind from the checkpoint. But a description may
	// also rest on the stage's own state, so the saved one stands, and a stage that had
	// none yet makes it when it begins.
	asSaved := n.provisional && !r.Changed && h.Stage != nil
	if n.provisional && (!asSaved || len(h.Outputs) == 0 || h.Outputs[0].Settled) {
		if err := n.describe(); err != nil {
			return err
		}
	}
	r.afresh[h.place] = true
	if h.Stage != nil {
		h.with.Adapted = false
		if err := h.load(); err != nil {
			return err
		}
		r.converted[h.place] = h.with.Adapted
		for i, o := range n.outputs[:min(len(n.outputs), len(h.Outputs))] {
			o.restore(&h.Outputs[i], asSaved, r.afresh[h.place])
		}
	}
	h.settlePhase()
	if r.afresh[h.place] {
		h.learnWatermarks()
	}
	return nil
}

// learnWatermarks tells a stage whose watermarks begin anew how far its writers have come,
// since they send no watermark twice.
func (h heir) learnWatermarks() {
	for _, e := range h.node.inputs {
		e.mu.Lock()
		if mark := e.from.watermark(); mark > e.mark && !e.from.node.over() {
			e.mark = mark
			e.push(watermarkOnly(mark))
		}
		e.mu.Unlock()
	}
}

// load loads the stage's state and events.
func (h heir) load() error {
	n := h.node
	if h.KeepsState {
		if err := h.attempt("its state", h.loadState, &h.KeepsState); err != nil {
			return err
		}
	}
	n.restored = h.KeepsState
	if n.source != nil {
		if was := &h.Outputs[0]; h.KeepsState && was.Settled && n.source.config.Kind == event.Times && was.Kind != event.Times {
			return fmt.Errorf("its index was of %v, and its options now need times", was.Kind)
		}
		return h.attempt("the events that it holds", h.loadSource, &h.KeepsEvents)
	}
	if h.KeepsEvents && n.crew == nil && h.Held > 0 {
		return errors.New("it has no workers now, to take over the unfinished calls that were saved")
	}
	if h.KeepsEvents && n.crew != nil && len(h.Own) > 0 {
		if err := h.attempt("its unfinished calls", func() error { return n.crew.load(h.Own, h.with) }, &h.KeepsEvents); err != nil {
			return err
		}
	}
	// A stage that remembers nothing has no reason to refuse a stream that begins anew.
	belowNew := slices.ContainsFunc(n.inputs, func(e *edge) bool { return h.from.afresh[e.from.node.id] })
	h.from.afresh[h.place] = !h.KeepsState && !h.hasEvents() || belowNew && h.Layout == "" && !h.hasEvents()
	for i, e := range n.inputs {
		load := func() error { return h.loadInput(e.cursor, h.Inputs[i]) }
		if err := h.attempt(fmt.Sprint("the events of input ", i), load, &h.KeepsEvents); err != nil {
			return err
		}
	}
	return nil
}

func (h heir) hasEvents() bool { return h.KeepsEvents && h.HasEvents() }

// attempt calls load. If what was saved turns out to be of a type that no longer fits, it
// clears keeps, and refuses the start unless the program has abandoned the stage.
func (h heir) attempt(what string, load func() error, keeps *bool) error {
	err := load()
	if _, misfits := errors.AsType[*codec.Misfit](err); !misfits {
		if err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		return nil
	}
	*keeps, h.Why, h.from.Changed = false, what+": "+err.Error(), true
	if !h.Abandoned {
		h.from.Refusals = append(h.from.Refusals, h.Refuse(h.node.label(), h.Why, err))
	}
	return nil
}

// loadState leaves the state as it was wired if it fails for a stage that is abandoned.
func (h heir) loadState() error {
	state, parted := h.node.spec.State.state, h.node.parted()
	if state == nil {
		return nil
	}
	var wired []byte
	if h.Abandoned {
		saved, err := state.Append(nil)
		if err != nil {
			return err
		}
		wired = saved
	}
	err := state.Load(h.Layout, h.State, h.with)
	if err == nil && parted != nil {
		err = parted.LoadParts(h.Parts, h.node.p.keeper.vault, h.with)
	}
	if err == nil || !h.Abandoned {
		return err
	}
	if parted != nil {
		parted.Forget()
	}
	return errors.Join(err, state.Load(state.Layout(), wired, h.with))
}

// loadSource loads a source's watermark, and the events that it holds. One that has changed
// keeps those too, unless it is abandoned.
func (h heir) loadSource() error {
	e := h.node.source
	if !h.KeepsState && (h.Abandoned || !h.hasEvents()) {
		return nil
	}
	loaded := newOrdering(e.out.typ)
	if len(h.Own) > 0 { // format 1 has none for a source that is over
		if err := h.with.Unmarshal(h.Own, &loaded); err != nil {
			return err
		}
	}
	e.ordering, h.from.afresh[h.place] = loaded, false
	e.retyped = e.placed && (e.retyped || h.Outputs[0].Layout != codec.Layout(e.out.typ.Reflect))
	e.lateCount.Store(h.Late)
	e.dropped.Store(h.Dropped)
	return nil
}

// loadInput puts the saved events in hand and on the edge.
func (h heir) loadInput(c *cursor, r image.Input) error {
	e, writer := c.edge, c.from.node
	if !h.KeepsEvents {
		r.Events, r.Later = nil, nil
	}
	if h.from.afresh[writer.id] && h.from.image.Stages[r.Writer].Outputs[r.Output].Kind == event.Positional {
		c.from.sent.Store(max(c.from.sent.Load(), int64(r.SentMark))) // the rows are numbered on
	}
	if h.from.afresh[h.place] && !writer.over() {
		r.ReadMark, r.SentMark = nothing, nothing
	}
	hand, queued, err := r.GetEvents(c.from.typ, h.with)
	if err != nil {
		return err
	}
	c.held, c.index, c.mark = parcel{Batch: hand}, hand.Index, r.ReadMark
	c.atFloor = h.node.spec.EndIsSilence && r.ReadMark > r.SentMark

	e.mu.Lock()
	defer e.mu.Unlock()
	e.taken, e.events, e.mark = r.Taken, queued.Len(), r.SentMark
	if queued.Len() > 0 || r.SentMark > r.ReadMark {
		e.push(parcel{Batch: queued, loaded: true})
	}
	if writer.over() {
		c.ending, e.ending = r.ReadEnding, r.SentEnding
		e.refill()
	}
	return nil
}

// settlePhase makes the stage spent if it has nothing left to do.
func (h heir) settlePhase() {
	n, r := h.node, h.from
	flows := slices.ContainsFunc(n.inputs, func(e *edge) bool { return !e.from.node.over() })
	wasOver := n.restored && h.Ending != flowing
	// A stage that had ended must not act on that end again, unless a new source brings more.
	r.renewed[h.place] = n.source != nil && !n.restored || flows && wasOver && h.Idle && n.role != idleJoin ||
		slices.ContainsFunc(n.inputs, func(e *edge) bool { return r.renewed[e.from.node.id] && !e.from.node.over() })
	switch {
	case r.renewed[h.place]:
	case wasOver:
		n.move(ready, spent)
		n.ending, n.closure = h.Ending, h.Closure
		if n.closure == unknownClosure && n.ending == cutShort && !r.image.Draining { // only its readers can have cut it short
			n.closure = early
		}
	case !n.restored && !flows && len(n.inputs) > 0 && (h.Stage == nil || !h.hasEvents()):
		// It is new, below streams that have ended. If it ran, its readers would end again.
		n.move(ready, spent)
		n.closure = intact
		for _, e := range n.inputs {
			e.cursor.ending = e.from.node.ending
			e.end(e.from.node.ending)
			n.ending = max(n.ending, e.ending)
		}
	}
}

func (p *port) restore(r *image.Output, asSaved, afresh bool) {
	p.sent.Store(r.Sent)
	if !afresh {
		p.mark.Store(int64(r.Mark))
	}
	if r.Settled && (asSaved || !afresh && !p.known.Load().settled) {
		p.known.Store(&knowledge{Info{Kind: r.Kind, Columns: r.Columns, Bars: r.Bars, StartStamped: r.StartStamped}, true})
	}
}
