package keyed

import (
	"cmp"
	"slices"
	"sort"

	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// heldParts are the saved events that are held of one input. Those never change, and are
// released in the order they came. So a checkpoint appends the new ones, and strikes out as
// many of the oldest as are gone.
type heldParts struct {
	parts []heldPart
	until uint64 // every event of a lower order is in them
}

type heldPart struct {
	image.Part
	from uint64 // the order of its first event
}

// heldRef is an event that is to be saved.
type heldRef struct {
	order   uint64
	backlog *backlog
	place   int
}

func (h *heldParts) save(e *Engine, input int, to *vault.Vault) error {
	if slices.ContainsFunc(e.shards, func(s *shard) bool { return s.err != nil }) { // some have come further than others
		*h = heldParts{}
	}
	held, fresh := 0, 0
	for _, s := range e.shards {
		b := &s.backlogs[input]
		held, fresh = held+b.len(), fresh+b.len()-b.placeOf(h.until)
	}
	h.keepLast(held - fresh)
	// Small parts are joined as the digits of a binary counter are, up to a fair share.
	for len(h.parts) > 0 && fresh > 0 {
		last := h.parts[len(h.parts)-1]
		if last.Where.File != 0 && (last.Count > fresh || fresh+last.Count > held/filesWanted) {
			break
		}
		h.until, h.parts, fresh = last.from, h.parts[:len(h.parts)-1], fresh+last.Live()
	}
	events := make([]heldRef, 0, fresh)
	for _, s := range e.shards {
		b := &s.backlogs[input]
		for i := b.placeOf(h.until); i < b.len(); i++ {
			events = append(events, heldRef{b.links.At(i).order, b, i})
		}
	}
	slices.SortFunc(events, func(a, b heldRef) int { return cmp.Compare(a.order, b.order) })
	h.until = e.events
	return h.write(e, input, events, to.NewParts())
}

// placeOf returns the place of the first event that has an order, or a higher one.
func (b *backlog) placeOf(order uint64) int {
	return sort.Search(b.len(), func(i int) bool { return b.links.At(i).order >= order })
}

// keepLast strikes out all but the last n events.
func (h *heldParts) keepLast(n int) {
	first := len(h.parts)
	for n > 0 {
		first--
		n -= h.parts[first].Count
	}
	h.parts = slices.Delete(h.parts, 0, first)
	for i := range -n {
		h.parts[0].Strike(i)
	}
}

func (h *heldParts) write(e *Engine, input int, events []heldRef, to *vault.PartWriter) error {
	for len(events) > 0 {
		batch := &e.ledger.batch
		batch.Shares = true
		batch.Encode(e.saveOrigin, min(len(events), segmentSize), segmentBytes, func(out *codec.Encoder, i int) {
			b, place := events[i].backlog, events[i].place
			e.savePlace(out, b.events.Index(place), events[i].order)
			out.PutAt(e.inputs[input].typ.Reflect, b.events.Value(place))
		})
		if batch.Err != nil {
			return batch.Err
		}
		where := to.Add(batch.Data, batch.Count == len(events))
		h.parts = append(h.parts, heldPart{image.Part{Kind: heldLeft + input, Where: where, Count: batch.Count}, events[0].order})
		events = events[batch.Count:]
	}
	return nil
}

// heldLoader takes up a part, and returns the function that loads its records.
func (l *loader) heldLoader(part image.Part, from *origin) func(d *codec.Decoder, i int, wanted bool) {
	input := part.Kind - heldLeft
	h, typ := &l.e.heldParts[input], l.e.inputs[input].typ
	h.parts, h.until = append(h.parts, heldPart{part, l.e.events}), l.e.events
	added, held := &h.parts[len(h.parts)-1], typ.Make(1).At(0)
	return func(d *codec.Decoder, _ int, wanted bool) {
		at, order := from.loadPlace(d)
		typ.Zero(held)
		d.GetAt(typ.Reflect, held)
		if order >= l.e.events {
			d.Fail(errBadPart)
		}
		if wanted {
			added.from = min(added.from, order)
			l.hold(input, at, order, held)
		}
	}
}
