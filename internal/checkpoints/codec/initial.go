package codec

import (
	"maps"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// Initial is what a user's state held when the run began. The next run of the program
// will begin with the same, so a saved state can refer to it.
type Initial struct {
	regions []region // the memory that it refers to, by address
	byPlace map[uint64]*region
	places  map[ref]uint64   // where it first refers to each target
	errors  map[uint64]error // by place
	zones   []*time.Location

	outline
	hasSteppers bool // it holds the state of a user's window function
}

// outline is what an initial state says about the values that can be made again.
type outline struct {
	settings map[uint64]setting      // its fields that are left out, by place
	placeOf  map[setting]uint64      // one place of each
	held     map[uint64]reflect.Type // the types in its interfaces, by place
	types    map[string]reflect.Type // those by name; nil where two have one name

	exact   bool // it is of the very value that the run changes, not of another like it
	blended bool // it stands for all initial states of a type
}

// setting is the value of a field that is left out.
type setting struct {
	name  string
	empty bool
	value any    // if it is a number, a text or a function's code
	bytes string // of a field that holds references, which tell one target from another
}

func settingOf(f field, parent unsafe.Pointer) setting {
	s := setting{name: f.name, empty: f.isEmpty(parent)}
	v := reflect.NewAt(f.typ, f.in(parent)).Elem()
	switch kind := v.Kind(); {
	case kind <= reflect.Complex128 && v.Equal(v) || kind == reflect.String:
		s.value = v.Interface()
	case kind == reflect.Slice:
		s.bytes = string(bytesAt(f.in(parent), int(unsafe.Sizeof(parent))))
	default:
		s.bytes = string(bytesAt(f.in(parent), int(f.typ.Size())))
	}
	if v.Kind() == reflect.Func {
		s.value = v.Pointer()
	}
	return s
}

// gives reports whether a field that is left out would get its present value back.
func (o *outline) gives(now setting, place uint64, kind reflect.Kind) bool {
	wired, known := o.settings[place]
	switch {
	case !known:
		return now.empty
	case wired.empty || o.blended || wired == now: // the first is scratch space
		return true
	}
	// A buffer may grow, and each key may have its own copy of a setting. But one that
	// was wired in another place has moved.
	_, moved := o.placeOf[now]
	return wired.value == now.value && !moved && (!o.exact || kind == reflect.Slice)
}

// Survey notes what a state holds, before the run changes it or loads into it.
func Survey(v any) *Initial {
	in := surveyWhole(targetOf(v))
	in.exact = true
	return in
}

func surveyWhole(p *plan, at unsafe.Pointer) *Initial {
	in := survey(p, at)
	in.regions = merge(in.regions)
	for i := range in.regions {
		r := &in.regions[i]
		r.sum = r.checksum()
		put(&in.byPlace, r.place, r)
	}
	g := newDigester()
	for _, place := range slices.Sorted(maps.Keys(in.byPlace)) { // the order matters in a cycle
		r := in.byPlace[place]
		r.deepSum = g.sumOf(func() { g.target(r.whole()) })
	}
	return in
}

func (r *region) whole() ref { return ref{at: r.start, elem: r.elem, len: r.count(), isMap: r.isMap} }

// checksum covers what lies in the region itself, and the addresses that it holds.
func (r *region) checksum() uint32 {
	if r.elem.own || r.elem.form == formCustom {
		return 0
	}
	g := newDigester()
	g.reach = shallow
	return g.sumOf(func() { g.target(r.whole()) })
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
	root   ref
	path   path
	inside map[unsafe.Pointer]bool // braid's own structs that it has entered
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
	if p.own {
		s.steppers(p, at)
	}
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
			wired, place := settingOf(f, at), s.path.place()
			put(&s.settings, place, wired)
			put(&s.placeOf, wired, place)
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

// steppers looks through a value of braid's own for the states of a user's window functions.
func (s *surveyor) steppers(p *plan, at unsafe.Pointer) {
	within := func(by step, p *plan, at unsafe.Pointer) {
		s.path.push(by)
		s.steppers(p, at)
		s.path.pop()
	}
	switch {
	case p.flat:
	case p.form == formStruct:
		for _, f := range p.fields {
			within(step{name: f.name}, f.plan, f.in(at))
		}
	case p.form == formSlice && (p.elem.own || p.elem.form == formInterface):
		for i, h := 0, (*header)(at); i < h.len; i++ {
			within(step{index: i}, p.elem, p.elem.nth(h.first, i))
		}
	case p.form == formPointer && p.elem.own:
		if target := *(*unsafe.Pointer)(at); target != nil && !s.inside[target] {
			put(&s.inside, target, true)
			s.steppers(p.elem, target)
		}
	case p.form == formInterface && !p.at(at).IsNil():
		inner, innerAt := contents(p.at(at).Elem())
		outer := s.root
		s.root = ref{at: innerAt, elem: inner, len: 1, cap: 1}
		s.hasSteppers = s.hasSteppers || !inner.sealed()
		s.value(inner, innerAt)
		s.root = outer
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

// known notes what a field which is left out holds, alone or in a list: zones, errors,
// the types in interfaces, and targets of a type that the state points to. It looks no
// further, since such a field may lead to what other goroutines are changing.
func (s *surveyor) known(v reflect.Value) {
	isSaved := func(t reflect.Type) bool {
		return t.Kind() == reflect.Pointer && slices.ContainsFunc(s.root.elem.reach()[1:], func(p *plan) bool { return p.typ == t })
	}
	isKnown := func(t reflect.Type) bool { return t == zoneType || t.Kind() == reflect.Interface || isSaved(t) }
	switch t := v.Type(); {
	case t == zoneType || t == errorType || isSaved(t):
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

func (o *outline) learn(t reflect.Type) {
	name := typeName(t)
	if other, known := o.types[name]; known && other != t {
		t = nil
	}
	put(&o.types, name, t)
}
