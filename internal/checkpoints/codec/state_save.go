package codec

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// saver saves one state of a user's.
type saver struct {
	*Encoder
	outline *outline
	ofKey   func() *outline // see start
	root    ref
	number  int // among the states that the encoder has saved
	path    path
	own     *outline // of its key, once that was needed
}

// sharing is what an encoder knows of the memory that states share. That is found in a
// first pass, whose output stands if there is none.
type sharing struct {
	states int
	found  []region     // in the first pass, one for each reference
	again  bool         // a second pass is needed, even if nothing is shared
	second bool         // this is the second pass
	shared []region     // what the first found
	saved  map[ref]bool // the references whose targets have been saved
	number map[*region]int
	founds bool // it has saved something that later states may refer to
}

// How a pointer, a slice or a map is saved in a state.
const (
	noTarget     = iota
	soleTarget   // nothing else leads there
	sharedTarget // it lies in a region
)

// How a region is found when it is loaded.
const (
	newRegion     = iota
	stateRegion   // it is the state itself
	wiredRegion   // it is of the initial state, and as it was
	writtenRegion // it is of the initial state, and the run has written to it
)

// maxRoom bounds, in bytes, the spare capacity of a slice and the size of a region. The
// data that is left says nothing of those.
const maxRoom = math.MaxInt32

func (s *saver) save() {
	if !s.second && s.mayPointAtItself() {
		r := regionOf(s.root)
		r.state = s.number
		s.found = append(s.found, r)
	}
	s.value(s.root.elem, s.root.at, true)
	if s.err == nil {
		return
	}
	if where := s.path.String(); where != "" {
		s.err = fmt.Errorf("at state%s: %w", where, s.err)
	}
}

// mayPointAtItself spares most keys an entry in the search for shared memory.
func (s *saver) mayPointAtItself() bool {
	root := s.root.elem
	inside := root.form == formStruct || root.form == formArray
	return inside && slices.ContainsFunc(root.reach(), func(p *plan) bool {
		return p.form == formPointer || p.form == formArray || p.form == formInterface
	})
}

// part saves a part of a value. After an error the path stays, to name the place.
func (s *saver) part(by step, p *plan, at unsafe.Pointer, fixed bool) {
	if s.err != nil {
		return
	}
	s.path.push(by)
	s.value(p, at, fixed)
	if s.err == nil {
		s.path.pop()
	}
}

// value saves a value. Fixed says that it will be loaded over the very value that it
// began as, so that its settings are surely its own.
func (s *saver) value(p *plan, at unsafe.Pointer, fixed bool) {
	switch {
	case p.sealed():
		outer := s.targets.open()
		p.save(s.Encoder, at)
		s.targets.close(outer)
	case p.form == formStruct:
		s.checkSettings(p, at, fixed)
		for _, f := range p.fields {
			s.part(step{name: f.name}, f.plan, f.in(at), fixed)
		}
	case p.form == formArray:
		s.run(p.elem, at, p.typ.Len())
	case !s.descend():
	case p.form == formAny || p.form == formInterface:
		s.dynamic(p, p.at(at).Elem())
		s.ascend()
	default:
		s.reference(p, refOf(p, at))
		s.ascend()
	}
}

func (s *saver) run(elem *plan, first unsafe.Pointer, n int) {
	if elem.flat {
		elem.saveRun(s.Encoder, first, n)
		return
	}
	for i := 0; i < n && s.err == nil; i++ {
		s.part(step{index: i}, elem, elem.nth(first, i), false)
	}
}

// began reports whether something holds of the initial state. A key's own is surveyed
// only if the one that stands for all keys does not settle it.
func (s *saver) began(holds func(*outline) bool) bool {
	if holds(s.outline) {
		return true
	}
	if s.own == nil && s.ofKey != nil {
		s.own = s.ofKey()
	}
	return s.own != nil && holds(s.own)
}

// checkSettings refuses a struct whose fields that are left out would not come back.
func (s *saver) checkSettings(p *plan, at unsafe.Pointer, fixed bool) {
	ranOnce := slices.ContainsFunc(p.fields, func(f field) bool { return f.plan == oncePlan && hasRun(f.in(at)) })
	for _, f := range p.skipped {
		if s.err != nil || !ranOnce && (fixed || f.option == scratch) {
			continue
		}
		s.path.push(step{name: f.name})
		now, place := settingOf(f, at), s.path.place()
		isSet := func(in *outline) bool {
			wired, known := in.settings[place]
			return known && !wired.empty
		}
		comesBack := func(in *outline) bool { return in.gives(now, place, f.typ.Kind()) }
		switch {
		case ranOnce && !now.empty && !s.began(isSet):
			s.Fail(errors.New("it is left out, but the sync.Once beside it has run, and would not make it again: " +
				"tag the Once `checkpoint:\"-\"` too"))
		case !fixed && f.option != scratch && !s.began(comesBack):
			s.Fail(errors.New("it is left out, and the initial state does not have its value in this place, so that would be lost: " +
				"remove its tag, keep the value outside the state, or tag it `checkpoint:\"-,scratch\"` if it may be lost"))
		default:
			s.path.pop()
		}
	}
}

// dynamic saves an interface, with the name of the type that it holds.
func (s *saver) dynamic(p *plan, held reflect.Value) {
	if !held.IsValid() {
		s.Len(0)
		return
	}
	t := held.Type()
	inner := planFor(t)
	if number := slices.Index(basicTypes, t); number > 0 {
		s.Len(number)
		s.part(typeStep(t), inner, addressable(held).UnsafePointer(), false)
		return
	}
	place, name := s.path.place(), typeName(t)
	asWired := func(in *outline) bool { return in.held[place] == t }
	// The state of a window function has settings that only its constructor knows.
	made := inner.own || inner.form == formPointer && inner.elem.own && overlapping(s.initial.regions, refOf(inner, addressable(held).UnsafePointer())) == nil
	known := s.outline.types[name] == t && !made
	if !known && !s.began(asWired) {
		s.Fail(fmt.Errorf("a %v holds a %v, which could not be made again: give the field that type, or list a value "+
			"of it in the initial state, in a field of type []%[1]v that is tagged `checkpoint:\"-\"`", p.typ, t))
		return
	}
	s.Len(len(basicTypes))
	s.word(name)
	s.flag(asWired(s.outline))
	s.announce(inner)
	s.part(typeStep(t), inner, addressable(held).UnsafePointer(), false)
}

// reference saves a pointer, a slice or a map.
func (s *saver) reference(p *plan, to ref) {
	if to.at == nil {
		s.Len(noTarget)
		return
	}
	r := s.regionFor(to)
	if r == nil {
		s.Len(soleTarget)
		if p.form == formSlice {
			s.count(to.len, to.elem.least)
			s.Len(min(to.cap-to.len, maxRoom/max(int(to.elem.typ.Size()), 1)))
		}
		if !s.isRepeat(to) {
			s.target(p, to, false)
		}
		return
	}
	s.Len(sharedTarget)
	s.region(r, to)
	s.within(r, to)
	if p.form == formSlice {
		s.Len(to.len)
		s.Len(to.cap)
	}
	// The state itself is saved whole in any case.
	due := !s.saved[to] && r.state == 0
	s.flag(due)
	s.founds = s.founds || due
	if !due || s.err != nil {
		return
	}
	put(&s.saved, to, true)
	place, wired := s.initial.places[to]
	if !wired || s.outline.blended { // the places of that outline begin at the stepper
		s.target(p, to, wired && p.form == formPointer)
		return
	}
	s.path.push(step{place: place, hidden: true})
	s.target(p, to, p.form == formPointer)
	if s.err == nil {
		s.path.pop()
	}
}

// regionFor returns the region that a reference is saved as a part of, or nil.
func (s *saver) regionFor(to ref) *region {
	if to.size() == 0 {
		return nil
	}
	if r := overlapping(s.initial.regions, to); r != nil {
		return r
	}
	if s.second {
		return overlapping(s.shared, to)
	}
	s.found = append(s.found, regionOf(to))
	return nil
}

// isRepeat ends cycles in the first pass, and keeps it from saving a large target many
// times. A repeat is shared, so the output of that pass will not be used.
func (s *saver) isRepeat(to ref) bool {
	const small = 256
	if s.second || to.size() == 0 || !to.isMap && to.elem.flat && to.size() < small {
		return false
	}
	repeat := s.saved[to]
	put(&s.saved, to, true)
	return repeat
}

// region saves the number of a region and, the first time, how to find or make it.
func (s *saver) region(r *region, to ref) {
	if r.state != 0 && (r.state != s.number || r.size != s.root.size()) {
		s.Fail(errors.New("it points into another key's state, or into something that holds this state: keep a key or a copy instead"))
	}
	number, known := s.sharing.number[r]
	if !known {
		number = len(s.sharing.number)
		put(&s.sharing.number, r, number)
	}
	s.Len(number)
	if known {
		return
	}
	s.founds, r.used = true, true
	switch {
	case r.state != 0:
		s.Len(stateRegion)
		return
	case r.place == 0:
		s.Len(newRegion)
	case r.isWritten():
		s.Len(writtenRegion)
		s.unsigned(r.place)
	default:
		s.Len(wiredRegion)
		s.unsigned(r.place)
		s.unsigned(uint64(r.deepSum))
	}
	if r.size > maxRoom {
		s.Fail(fmt.Errorf("it shares %d bytes with another part of the state, and the most is %d: give each part its own", r.size, maxRoom))
	}
	s.Len(r.count())
	part, _ := unit(to.elem)
	whole := r.isMap || r.elem == part
	s.flag(whole)
	if !whole {
		_, err := findType(s.root.elem, s.outline, r.elem.layout, typeName(r.elem.typ))
		s.Fail(err)
		s.word(r.elem.layout)
		s.word(typeName(r.elem.typ))
	}
}

// within saves where in its region a reference leads.
func (s *saver) within(r *region, to ref) {
	if r.isMap {
		return
	}
	size := r.elem.typ.Size()
	offset := uintptr(to.at) - uintptr(r.start)
	part, n := unit(to.elem)
	inside := uintptr(to.at) >= uintptr(r.start) && offset+to.size() <= r.size && r.size%size == 0
	steps, found := stepsTo(r.elem.typ, offset%size, part.typ)
	_, room, _ := follow(r.elem.typ, r.count()-int(offset/size), steps, part.typ)
	if !inside || !found || room < n*to.cap {
		s.Fail(fmt.Errorf("it shares memory with a %v in a way that could not be made again: keep an index or a copy instead", r.elem.typ))
		return
	}
	s.Len(int(offset / size))
	s.Len(len(steps))
	for _, step := range steps {
		s.word(step.field)
		s.Len(step.index)
	}
}

// target saves what a reference leads to.
func (s *saver) target(p *plan, to ref, fixed bool) {
	switch p.form {
	case formPointer:
		s.part(step{hidden: true}, to.elem, to.at, fixed)
	case formSlice:
		s.run(to.elem, to.at, to.len)
	default:
		s.entries(p, to.asMap())
	}
}

func (s *saver) entries(p *plan, m reflect.Value) {
	s.count(m.Len(), p.key.least+p.elem.least)
	p.eachEntry(m, func(k, v unsafe.Pointer) bool {
		s.path.push(step{key: p.key, keyAt: k})
		s.checkKey(p.key, k)
		s.part(keyStep, p.key, k, false)
		if s.err == nil {
			s.value(p.elem, v, false)
		}
		if s.err == nil {
			s.path.pop()
		}
		return s.err == nil
	})
}

// checkKey refuses a map's key that the program could not look up after a restart.
func (s *saver) checkKey(p *plan, at unsafe.Pointer) {
	if p.flat && !p.named {
		return
	}
	switch v := p.at(at); {
	case p.form == formStruct:
		for _, f := range p.fields {
			s.checkKey(f.plan, f.in(at))
		}
	case p.form == formArray:
		for i := range v.Len() {
			s.checkKey(p.elem, p.elem.nth(at, i))
		}
	case p.form == formTime && !s.initial.keepsItsZone(*(*time.Time)(at)),
		p.form == formZone && !v.IsNil() && !s.initial.keepsItsZone(epoch.In(*(**time.Location)(at))):
		s.Fail(errors.New("a Go map compares the zone of a time by its address, which a restart changes: " +
			"key by t.UTC(), or keep the zone in a field of the initial state"))
	case p.form == formTime || p.form == formZone || p.sealed() && p.form != formError || v.IsNil():
	case p.form == formError:
		err := *(*error)(at)
		_, wired := s.initial.placeOfError(err)
		if !wired && !slices.ContainsFunc(standardErrors, func(other error) bool { return identical(other, err) }) {
			s.Fail(errors.New("a Go map compares an error by its address, which a restart changes: " +
				"key by its text, or list it in the initial state, in a field of type []error that is tagged `checkpoint:\"-\"`"))
		}
	case p.form == formPointer:
		to := refOf(p, at)
		s.again = true
		if s.second && overlapping(s.shared, to) == nil && overlapping(s.initial.regions, to) == nil {
			s.Fail(errors.New("a Go map compares a pointer by its address, which a restart changes, " +
				"and nothing else in the state leads there: key by a name or a number"))
		}
	default:
		s.checkKey(planFor(v.Elem().Type()), addressable(v.Elem()).UnsafePointer())
	}
}
