package codec

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"
)

// Initial is what a user's state held when the run began. The next run of the program
// will begin with the same, so a saved state can refer to it.
type Initial struct {
	sum     uint32   // of all that would be saved of it
	regions []region // the memory that it refers to, by address
	byPlace map[uint64]*region
	places  map[ref]uint64 // where it first refers to each target

	settings map[uint64]setting      // its fields that are left out, by place
	held     map[uint64]reflect.Type // the types in its interfaces, by place
	types    map[string]reflect.Type // those by name; nil where two have one name
	errors   map[uint64]error        // by place
	zones    []*time.Location

	// The state of a stepper is known only by its type, so this stands for all the
	// initial states of that type, and has no memory.
	blended bool
}

// setting is the value of a field that is left out.
type setting struct {
	empty bool
	value any // if it is a number, a text or a function
}

func settingOf(f field, parent unsafe.Pointer) setting {
	s := setting{empty: f.isEmpty(parent)}
	switch v := reflect.NewAt(f.typ, f.in(parent)).Elem(); {
	case v.Kind() == reflect.Func:
		s.value = v.Pointer()
	case v.Kind() <= reflect.Complex128 && v.Equal(v) || v.Kind() == reflect.String:
		s.value = v.Interface()
	}
	return s
}

// Survey notes what a state holds, before the run changes it or loads into it.
func Survey[T any](v *T) *Initial { return surveyWhole(planOf[T](), unsafe.Pointer(v)) }

func surveyWhole(p *plan, at unsafe.Pointer) *Initial {
	if p.sealed() && (p.own || !p.named) {
		return new(Initial)
	}
	in := survey(p, at)
	in.sum = p.sum(0, at, 1, nil)
	in.regions = merge(in.regions)
	for i := range in.regions {
		r := &in.regions[i]
		r.sum = r.checksum()
		put(&in.byPlace, r.place, r)
	}
	return in
}

// checksum covers what lies in the region itself, and the addresses that it holds.
func (r *region) checksum() uint32 {
	if r.elem.own || r.elem.form == formCustom {
		return 0
	}
	g := newDigester()
	g.shallow = true
	return g.sumOf(func() { g.target(ref{at: r.start, elem: r.elem, len: r.count(), isMap: r.isMap}) })
}

// isWritten reports whether the run has written to a region of the initial state, which
// shows that it is the state's own. The state of a window function always is. So is a
// lock, which must stay the one that the program has, and which loading leaves alone.
func (r *region) isWritten() bool {
	r.written = r.written || r.elem.own || r.elem.form == formCustom || r.elem.isLock() || r.checksum() != r.sum
	return r.written
}

func (in *Initial) placeOfError(err error) (place uint64, found bool) {
	if in == nil {
		return 0, false
	}
	for at, wired := range in.errors {
		if identical(wired, err) {
			place = max(place, at)
		}
	}
	return place, place != 0
}

func (in *Initial) errorAt(place uint64) error {
	if in == nil {
		return nil
	}
	return in.errors[place]
}

// surveyor walks an initial state.
type surveyor struct {
	*Initial
	root ref
	path path
}

// survey returns an Initial with a region for each reference, and no checksums.
func survey(p *plan, at unsafe.Pointer) *Initial {
	s := surveyor{Initial: new(Initial), root: ref{at: at, elem: p, len: 1, cap: 1}}
	s.value(p, at)
	return s.Initial
}

// put adds an entry to a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (s *surveyor) part(by step, p *plan, at unsafe.Pointer) {
	s.path.push(by)
	s.value(p, at)
	s.path.pop()
}

func (s *surveyor) value(p *plan, at unsafe.Pointer) {
	if p.sealed() && (p.own || !p.named) || len(s.path) > maxDepth {
		return
	}
	switch p.form {
	case formTime:
		s.zone((*time.Time)(at).Location())
	case formZone:
		s.zone(*(**time.Location)(at))
	case formError:
		if err := *(*error)(at); err != nil {
			put(&s.errors, s.path.place(), err)
		}
	case formStruct:
		for _, f := range p.fields {
			s.part(step{name: f.name}, f.plan, f.in(at))
		}
		for _, f := range p.skipped {
			s.path.push(step{name: f.name})
			put(&s.settings, s.path.place(), settingOf(f, at))
			s.known(reflect.NewAt(f.typ, f.in(at)).Elem())
			s.path.pop()
		}
	case formArray:
		s.run(p.elem, at, p.typ.Len())
	case formAny, formInterface:
		if held := p.at(at).Elem(); held.IsValid() {
			put(&s.held, s.path.place(), held.Type())
			s.learn(held.Type())
			s.part(typeStep(held.Type()), planFor(held.Type()), addressable(held).UnsafePointer())
		}
	default:
		s.reference(refOf(p, at))
	}
}

func typeStep(t reflect.Type) step { return step{name: "(" + typeName(t) + ")"} }

func (s *surveyor) run(elem *plan, first unsafe.Pointer, n int) {
	for i := 0; i < n && (!elem.flat || elem.named); i++ {
		s.part(step{index: i}, elem, elem.nth(first, i))
	}
}

func (s *surveyor) reference(to ref) {
	if _, seen := s.places[to]; seen || to.at == nil || to.size() == 0 {
		return
	}
	place := s.path.place()
	put(&s.places, to, place)
	if r := regionOf(to); overlapping([]region{r}, s.root) == nil {
		r.place = place
		s.regions = append(s.regions, r)
	}
	if !to.isMap {
		s.run(to.elem, to.at, to.len)
		return
	}
	p := to.elem
	if p.key.flat && !p.key.named && p.elem.flat && !p.elem.named {
		return
	}
	for _, e := range sortedEntries(p, to.asMap()) {
		s.path.push(step{key: p.key, keyAt: e.key})
		s.part(keyStep, p.key, e.key)
		s.value(p.elem, e.value)
		s.path.pop()
	}
}

// keyStep leads from a map's entry to its key.
var keyStep = step{name: "(key)"}

// known notes the zones, the errors and the types in interfaces that a field which is
// left out holds, alone or in a list. It looks no further, since such a field may lead
// to what other goroutines are changing.
func (s *surveyor) known(v reflect.Value) {
	isKnown := func(t reflect.Type) bool { return t == zoneType || t.Kind() == reflect.Interface }
	switch t := v.Type(); {
	case t == zoneType || t == errorType:
		s.value(planFor(t), v.Addr().UnsafePointer())
	case t.Kind() == reflect.Interface && !v.IsNil():
		s.learn(v.Elem().Type())
	case (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && isKnown(t.Elem()):
		for i := range v.Len() {
			s.path.push(step{index: i})
			s.known(v.Index(i))
			s.path.pop()
		}
	}
}

func (in *Initial) zone(zone *time.Location) {
	alike := func(other *time.Location) bool { return zoneOf(epoch.In(other)) == zoneOf(epoch.In(zone)) }
	if zone != nil && zone != time.UTC && zone != time.Local && !slices.ContainsFunc(in.zones, alike) {
		in.zones = append(in.zones, zone)
	}
}

func (in *Initial) learn(t reflect.Type) {
	name := typeName(t)
	if other, known := in.types[name]; known && other != t {
		t = nil
	}
	put(&in.types, name, t)
}

var (
	steppers sync.Map   // of a *plan to its blended *Initial
	blending sync.Mutex // held while one is replaced
)

// stepperOf returns what is known of the initial states of a user's window function.
func stepperOf(p *plan) *Initial {
	if p.sealed() {
		return nil
	}
	if in, known := steppers.Load(p); known {
		return in.(*Initial)
	}
	return &Initial{blended: true}
}

// noteStepper adds a fresh state to what is known of its type.
func noteStepper(p *plan, at unsafe.Pointer) {
	if p.sealed() {
		return
	}
	fresh := survey(p, at)
	blending.Lock()
	defer blending.Unlock()
	before := stepperOf(p)
	in := &Initial{blended: true, settings: fresh.settings, held: fresh.held, types: maps.Clone(before.types)}
	for place, s := range before.settings {
		if now, known := in.settings[place]; !known || now.empty {
			put(&in.settings, place, s)
		}
	}
	for place, t := range before.held {
		if in.held[place] == nil {
			put(&in.held, place, t)
		}
	}
	for _, t := range fresh.types {
		if t != nil {
			in.learn(t)
		}
	}
	steppers.Store(p, in)
}
