package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// AppendState is [Append] for a user's state, which began the run as initial.
func AppendState(buf []byte, v any, initial *Initial) ([]byte, error) {
	p, at := targetOf(v)
	// A state of braid's may hold events. One with a form of its own may save scratch space twice.
	shares := p.own && !slices.ContainsFunc(p.reach(), func(p *plan) bool { return p.form == formCustom || p.form == formInterface })
	return encode(buf, func(e *Encoder) {
		if shares {
			e.share()
		}
		e.putState(p, at, initial.start())
	})
}

// UnmarshalState is [Unmarshal] for what AppendState saved. *state is still as it was
// surveyed.
func (v *Evolution) UnmarshalState(data []byte, state any, initial *Initial) error {
	p, at := targetOf(state)
	return v.Decode(data, func(d *Decoder) { d.getState(p, at, initial.start(), nil) })
}

// Maker says how states begin.
type Maker struct {
	Key, State reflect.Type
	// Make sets a state that is zero to the first one of a key. It may be nil.
	Make func(key, state unsafe.Pointer)
}

// MakerOf returns the Maker of states that have no key.
func MakerOf[S any](fresh func() S) Maker {
	return Maker{
		Key: reflect.TypeOf(struct{}{}), State: reflect.TypeOf(fresh).Out(0),
		Make: func(_, state unsafe.Pointer) { *(*S)(state) = fresh() },
	}
}

// States saves and loads states that a function makes, such as those of keys.
type States struct {
	maker   Maker
	plan    *plan
	initial *Initial // of one key, which shows the memory that all keys share
	own     bool     // they are braid's, though a user's window function may lie within
}

// NewStates returns the States of a user's.
func NewStates(m Maker) *States { return &States{maker: m, plan: planFor(m.State), initial: noInitial} }

// OwnStates is NewStates for braid's own, such as those of a window function.
func OwnStates(m Maker) *States {
	s := NewStates(m)
	s.own = true
	return s
}

// Check reports why the states could not be saved. It comes before the run.
func (s *States) Check() error {
	// There is no key yet, and a user's function need not accept the zero one. If
	// it panics, a state that cannot be saved is found by the first checkpoint.
	defer func() { _ = recover() }()
	state := s.make(reflect.New(s.maker.Key).UnsafePointer())
	s.initial = surveyWhole(s.plan, state)
	if s.own {
		return checker{}.check(s.plan, state)
	}
	return checker{initial: &s.initial.outline}.check(s.plan, state)
}

func (s *States) make(key unsafe.Pointer) unsafe.Pointer {
	state := reflect.New(s.plan.typ).UnsafePointer()
	if s.maker.Make != nil {
		s.maker.Make(key, state)
	}
	return state
}

// Put saves *state, which has no key.
func (s *States) Put(e *Encoder, state any) { s.PutAt(e, nil, reflect.ValueOf(state).UnsafePointer()) }

// PutAt saves the state of a key.
func (s *States) PutAt(e *Encoder, key, state unsafe.Pointer) {
	from := s.initial.start()
	switch {
	case s.own:
		from.outline = nil
	case s.maker.Make != nil && !s.plan.sealed():
		from.ofKey = func() *outline { return &survey(s.plan, s.make(key)).outline }
	}
	e.putState(s.plan, state, from)
}

// Get loads what Put saved into *state, which is zero.
func (s *States) Get(d *Decoder, state any) { s.GetAt(d, nil, reflect.ValueOf(state).UnsafePointer()) }

// GetAt loads the state of a key.
func (s *States) GetAt(d *Decoder, key, state unsafe.Pointer) {
	var owned map[unsafe.Pointer]bool
	switch {
	case s.maker.Make == nil:
	case (s.own || s.plan.sealed()) && !s.initial.hasSteppers:
		s.maker.Make(key, state)
	default:
		// What the function makes anew at each call belongs to the state. The twin comes
		// first, in case the program keeps a pointer to the last one made.
		twin := s.make(key)
		s.maker.Make(key, state)
		owned = ownedBy(s.plan, state, twin)
	}
	d.getState(s.plan, state, s.initial.start(), owned)
}

// ShareWrittenMemory reports whether states that were saved refer to memory of the initial state
// that the run has written to. One may then have changed without being touched.
func (s *States) ShareWrittenMemory() bool {
	for i := range s.initial.regions {
		if r := &s.initial.regions[i]; r.used && r.isWritten() {
			return true
		}
	}
	return false
}

// Marshal returns the saved form of a single state.
func (s *States) Marshal(state any) ([]byte, error) {
	return encode(nil, func(e *Encoder) { s.Put(e, state) })
}

// Unmarshal loads what Marshal saved.
func (s *States) Unmarshal(data []byte, state any) error {
	return new(Evolution).Decode(data, func(d *Decoder) { s.Get(d, state) })
}

// ownedBy returns the targets that a fresh state does not share with its twin.
func ownedBy(p *plan, state, twin unsafe.Pointer) (owned map[unsafe.Pointer]bool) {
	shared := merge(survey(p, twin).regions)
	for to := range survey(p, state).places {
		if overlapping(shared, to) == nil {
			put(&owned, to.at, true)
		}
	}
	return owned
}

// claim reports whether a fresh target belongs to the state that is being loaded, and
// has not been claimed before.
func (d *Decoder) claim(target unsafe.Pointer) bool {
	owned := d.owned[target]
	delete(d.owned, target)
	return owned
}

// start is how a state began.
type start struct {
	initial *Initial
	outline *outline        // nil if the value is not a user's state
	ofKey   func() *outline // surveys the initial state of its own key, if it has one
}

func (in *Initial) start() start { return start{initial: in, outline: &in.outline} }

// noInitial is that of a state which was not surveyed.
var noInitial = new(Initial)

// stateMark is put before a state that a saver wrote.
var stateMark = &plan{layout: "state"}

func (e *Encoder) putState(p *plan, at unsafe.Pointer, from start) {
	outer := e.initial
	e.initial = from.initial
	if from.outline == nil || p.sealed() || e.digester != nil {
		e.putPlan(p, at)
	} else if e.err == nil {
		e.announce(stateMark)
		e.announce(p)
		e.states++
		s := saver{Encoder: e, outline: from.outline, ofKey: from.ofKey, root: ref{at: at, elem: p, len: 1, cap: 1}, number: e.states, path: e.spare[:0]}
		e.spare = nil // a state may lie within this one
		s.save()
		e.spare = s.path
	}
	e.initial = outer
}

func (d *Decoder) getState(p *plan, at unsafe.Pointer, from start, owned map[unsafe.Pointer]bool) {
	outerInitial, outerOwned := d.initial, d.owned
	d.initial, d.owned = from.initial, owned
	number := d.firstLayoutNumber()
	if d.err == nil && d.layouts[number] == stateMark.layout {
		d.within(p, d.layoutNumber(), func(p *plan) {
			l := loader{Decoder: d, outline: cmp.Or(from.outline, &noInitial.outline), root: ref{at: at, elem: p, len: 1, cap: 1}}
			l.value(p, at)
		})
	} else {
		d.within(p, number, func(p *plan) { p.load(d, at) })
	}
	d.initial, d.owned = outerInitial, outerOwned
}

// findType returns the one type within a state that has a layout or, of several, a name too.
func findType(root *plan, initial *outline, layout, name string) (*plan, error) {
	all := slices.Clone(root.reach())
	for _, t := range initial.types {
		if t != nil {
			all = append(all, planFor(t).reach()...)
		}
	}
	var alike, same, renewed []*plan
	for _, p := range all {
		if typeName(p.typ) == name && !slices.ContainsFunc(renewed, func(other *plan) bool { return other.typ == p.typ }) {
			renewed = append(renewed, p)
		}
		if p.layout == layout && !slices.Contains(alike, p) {
			alike = append(alike, p)
			if typeName(p.typ) == name {
				same = append(same, p)
			}
		}
	}
	switch {
	case len(alike) == 1:
		return alike[0], nil
	case len(same) == 1:
		return same[0], nil
	case len(alike) == 0 && len(renewed) == 1: // it has other fields now
		return renewed[0], nil
	}
	return nil, fmt.Errorf("it points into a %s, a type that the state does not otherwise name: keep an index or a copy instead", name)
}
