package keyed

import (
	"errors"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/image"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// An engine is saved the same way whatever its shards. Its head is in every checkpoint: the
// index, the number of events, the index of the last, and the operator's own struct if it has
// one. The rest is in parts, each a list of records after the origin that they count from:
//
//	a key         itself, its latest event's index, its order, its timers with their turns,
//	              and its state
//	a held event  its index, its order and itself

// The kinds of parts.
const (
	plainKeys    = iota
	keysWithRefs // their states refer to memory that they could come to share
	heldLeft     // the events that are held of the first input
	heldRight
)

// saved is what the stage remembers.
type saved struct {
	e *savedEngine `checkpoint:"keyed,inplace"`
}

// savedEngine is an Engine with the methods that the codec calls.
type savedEngine Engine

// CheckState implements [codec.Checker].
func (s *savedEngine) CheckState() error {
	e := (*Engine)(s)
	if e.Hold != nil {
		for i := range e.inputs {
			if err := codec.CheckType(e.valueType(i)); err != nil {
				return err
			}
		}
	}
	if e.Shared != nil {
		if err := codec.CheckFresh(e.Shared); err != nil {
			return err
		}
	}
	maker := codec.Maker{Key: e.keys.typ.Reflect, State: e.layout.state.Reflect, Make: e.shards[0].rule.start.make}
	if maker.Make == nil {
		maker.Make = e.shards[0].rule.loadOver.make
	}
	e.states = codec.OwnStates(maker)
	if e.UserState {
		e.states = codec.NewStates(maker)
	}
	return errors.Join(codec.CheckKey(maker.Key), e.shards[0].form().Check())
}

func (s *shard) form() Form {
	if s.rule.form != nil {
		return s.rule.form
	}
	return s.e.states
}

// SaveState implements [codec.Custom]. It saves the head, but a checksum is of everything.
func (s *savedEngine) SaveState(out *codec.Encoder) {
	e := (*Engine)(s)
	if !out.Summing() { // a watermark that changes no key is no change
		out.Int(int64(e.now))
	}
	e.saveOrigin(out)
	if e.Shared != nil {
		codec.Put(out, e.Shared)
	}
	if !out.Summing() {
		return
	}
	e.tidy()
	for _, s := range e.shards {
		for id := s.first; id != 0; id = s.slotAt(id).next {
			s.saveKey(out, s.slotAt(id))
		}
		out.Len(s.backlogs[0].len()) // held events never change, and new ones are counted
		out.Len(s.backlogs[1].len())
	}
}

// LoadState implements [codec.Custom].
func (s *savedEngine) LoadState(d *codec.Decoder) {
	e := (*Engine)(s)
	e.now = event.Index(d.Int())
	from := loadOrigin(d)
	if from.events > math.MaxInt64 { // the count would wrap, and put later events first
		d.Fail(errBadPart)
	}
	e.events, e.lastEvent = from.events, from.index
	if e.Shared != nil {
		codec.Get(d, e.Shared)
	}
}

// origin is what records count back from, which keeps their numbers short.
type origin struct {
	events uint64
	index  event.Index
}

func (e *Engine) saveOrigin(out *codec.Encoder) {
	out.Int(int64(e.events))
	out.Int(int64(e.lastEvent))
}

func loadOrigin(d *codec.Decoder) origin { return origin{uint64(d.Int()), event.Index(d.Int())} }

func (e *Engine) savePlace(out *codec.Encoder, at event.Index, order uint64) {
	out.Int(int64(e.lastEvent - at))
	out.Int(int64(e.events - order))
}

func (o origin) loadPlace(d *codec.Decoder) (at event.Index, order uint64) {
	return o.index - event.Index(d.Int()), o.events - uint64(d.Int())
}

func (s *shard) saveKey(out *codec.Encoder, key *slot) {
	out.PutAt(s.key.Reflect, s.keyOf(key))
	s.e.savePlace(out, key.last, key.order)
	count, id := s.timers.of(key.id)
	out.Len(count)
	for range count {
		t := s.timers.timer(id)
		out.Int(int64(t.at - key.last))
		out.Int(int64(t.turn))
		id = t.ring.next
	}
	s.form().PutAt(out, s.keyOf(key), s.stateOf(key))
}

// loadKey loads what saveKey saved. After an error it returns no slot.
func (l *loader) loadKey(from origin) (*shard, *slot) {
	d, typ := l.d, l.e.keys.typ
	typ.Zero(l.key.At(0))
	d.GetAt(typ.Reflect, l.key.At(0))
	s, key := l.add(from.loadPlace(d))
	if key == nil {
		return nil, nil
	}
	for range d.Len() {
		l.timers = append(l.timers, loadedTimer{s, key.id, key.last + event.Index(d.Int()), uint64(d.Int())})
	}
	s.form().GetAt(d, s.keyOf(key), s.stateOf(key))
	return s, key
}

// passOverKey reads a record that no longer counts, for the memory that others share with it.
func (l *loader) passOverKey(from origin) {
	d, s := l.d, l.e.shards[0]
	key, state := s.key.Make(1), s.table.state.Make(1)
	d.GetAt(s.key.Reflect, key.At(0))
	from.loadPlace(d)
	for range 2 * d.Len() {
		d.Int()
	}
	if held := s.rule.held; held != nil {
		defer func(before int) { *held = before }(*held)
	}
	if d.Err() == nil {
		s.form().GetAt(d, key.At(0), state.At(0))
	}
}

// SaveParts implements [image.Parted].
func (s *saved) SaveParts(to *vault.Vault) (parts []image.Part, keys int64, err error) {
	e := (*Engine)(s.e)
	e.tidy()
	if err := e.ledger.save(e, to); err != nil {
		return nil, 0, err
	}
	parts = e.ledger.parts()
	for input := 0; e.Hold != nil && input < len(e.inputs); input++ {
		if err := e.heldParts[input].save(e, input, to); err != nil {
			return nil, 0, err
		}
		for _, p := range e.heldParts[input].parts {
			parts = append(parts, p.Part)
		}
	}
	return parts, int64(e.Len()), nil
}

var errBadPart = errors.New("it is damaged: a part of its keys does not fit")

// LoadParts implements [image.Parted].
func (s *saved) LoadParts(parts []image.Part, from *vault.Vault, with *codec.Evolution) error {
	if len(parts) == 0 {
		return nil
	}
	e := (*Engine)(s.e)
	l := newLoader(e, nil)
	reusable := true
	var places []vault.Part
	for _, part := range parts {
		if part.Live() > 0 {
			places = append(places, part.Where)
		}
	}
	reader := from.ReadParts(places)
	defer reader.Close()
	for _, part := range parts {
		live := part.Live()
		if live < 0 || part.Kind < plainKeys || part.Kind >= heldLeft && (e.Hold == nil || part.Kind >= heldLeft+len(e.inputs)) {
			return errBadPart
		}
		if live == 0 { // it is listed for the room that it takes in its file
			e.ledger.add(part)
			continue
		}
		data, err := reader.Next()
		if err != nil {
			return err
		}
		linked, err := l.loadPart(part, data, with)
		if err != nil {
			return err
		}
		reusable = reusable && !linked && part.Kind != keysWithRefs && part.Count <= segmentSize
	}
	// What has been converted is saved anew, so that the converter can go. So are states with
	// references, as only saving shows what memory they share.
	if !reusable || with.Adapted {
		e.forgetParts()
	}
	return with.Decode(nil, func(d *codec.Decoder) {
		l.d = d
		l.finish()
	})
}

func (l *loader) loadPart(part image.Part, data []byte, with *codec.Evolution) (linked bool, err error) {
	var from origin
	records := codec.Records{Count: part.Count, Wanted: part.Counts, Head: func(d *codec.Decoder) { l.d, from = d, loadOrigin(d) }}
	if part.Kind >= heldLeft {
		records.Load = l.heldLoader(part, &from)
		return with.DecodeRecords(data, records)
	}
	first := l.e.ledger.add(part)
	records.Load = func(_ *codec.Decoder, i int, wanted bool) {
		if !wanted {
			l.passOverKey(from)
		} else if s, key := l.loadKey(from); key != nil {
			s.noteSaved(key.id, first+recordID(i))
		}
	}
	return with.DecodeRecords(data, records)
}

// forgetParts makes the next checkpoint save everything.
func (e *Engine) forgetParts() {
	e.ledger.reset(e)
	e.heldParts = [2]heldParts{}
}

// Forget implements [image.Parted].
func (s *saved) Forget() {
	e := (*Engine)(s.e)
	e.forgetParts()
	for _, s := range e.shards {
		*s = shard{e: e, rule: s.rule}
		s.init()
		if s.rule.held != nil {
			*s.rule.held = 0
		}
	}
}

// Layout implements [image.Parted].
func (s *saved) Layout() string {
	return codec.Layout(s.e.keys.typ.Reflect) + " " + codec.Layout(s.e.layout.state.Reflect)
}

// HasLock implements [image.Parted].
func (s *saved) HasLock() bool { return codec.HasLock(s.e.layout.state.Reflect) }
