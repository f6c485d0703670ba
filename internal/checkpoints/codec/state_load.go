package codec

import (
	"fmt"
	"reflect"
	"unsafe"
)

// loader loads what a [saver] saved. Each value is loaded over its fresh counterpart,
// or over a copy of that, and so has its settings.
type loader struct {
	*Decoder
	outline *outline
	root    ref
}

// site is a region that has been found or made.
type site struct {
	start    unsafe.Pointer
	elem     *plan
	count    int
	isMap    bool
	wired    bool // it holds its own settings
	readOnly bool // it is the program's, and holds what was saved already
}

func (l *loader) value(p *plan, at unsafe.Pointer) {
	switch {
	case l.err != nil:
	case p.sealed():
		outer := l.targets.open()
		p.load(l.Decoder, at)
		l.targets.close(outer)
	case p.form == formConverted:
		p.converted(l.Decoder, at, func(old unsafe.Pointer) { l.value(p.elem, old) })
	case p.form == formStruct:
		for _, f := range p.fields {
			l.value(f.plan, f.in(at))
		}
	case p.form == formArray:
		l.run(p.elem, at, p.typ.Len())
	case !l.descend():
	case p.form == formAny || p.form == formInterface:
		l.dynamic(p.at(at))
		l.ascend()
	default:
		l.reference(p, at)
		l.ascend()
	}
}

func (l *loader) run(elem *plan, first unsafe.Pointer, n int) {
	if elem.flat {
		elem.loadRun(l.Decoder, first, n)
		return
	}
	for i := 0; i < n && l.err == nil; i++ {
		l.value(elem, elem.nth(first, i))
	}
}

// dynamic loads an interface.
func (l *loader) dynamic(field reflect.Value) {
	number, fresh := l.number(), field.Elem()
	if number == 0 {
		field.SetZero()
		return
	}
	basic := number < uint64(len(basicTypes))
	var t reflect.Type
	if basic {
		t = basicTypes[number]
	} else {
		t = l.typeNamed(l.word(), l.flag(), fresh)
	}
	if l.err != nil || !t.AssignableTo(field.Type()) {
		l.Fail(errCutOff)
		return
	}
	p, loaded := planFor(t), reflect.New(t)
	if fresh.IsValid() && fresh.Type() == t {
		loaded.Elem().Set(fresh)
	}
	load := func(p *plan) { l.value(p, loaded.UnsafePointer()) }
	if basic {
		load(p)
	} else {
		l.within(p, l.layoutNumber(), load)
	}
	field.Set(loaded.Elem())
}

// typeNamed returns the type that was saved in an interface. One that the interface was
// wired with may have been renamed since.
func (l *loader) typeNamed(name string, asWired bool, fresh reflect.Value) reflect.Type {
	known := l.outline.types[name]
	if fresh.IsValid() && (typeName(fresh.Type()) == name || known == nil && asWired) {
		return fresh.Type()
	}
	if known == nil {
		l.Fail(fmt.Errorf("it holds a %s, a type that the initial state no longer has", name))
	}
	return known
}

// reference loads a pointer, a slice or a map.
func (l *loader) reference(p *plan, at unsafe.Pointer) {
	fresh := refOf(p, at)
	to := ref{elem: fresh.elem, len: 1, cap: 1, isMap: fresh.isMap}
	switch l.number() {
	case noTarget:
		p.at(at).SetZero()
	case soleTarget:
		if p.form == formSlice {
			to.len, _ = l.count(to.elem.least)
			to.cap = to.len + l.atMost(maxRoom/max(int(to.elem.typ.Size()), 1))
		}
		var adopted bool
		to.at, adopted = l.room(p, fresh, to.elem, to.cap)
		to.store(p, at)
		l.target(to, fresh, !adopted)
	case sharedTarget:
		s := l.site(p, fresh)
		if l.err == nil {
			l.shared(p, at, s, to)
		}
	default:
		l.Fail(errCutOff)
	}
}

// store makes the pointer, slice or map at an address lead to r.
func (r ref) store(p *plan, at unsafe.Pointer) {
	if p.form == formSlice {
		*(*header)(at) = header{r.at, r.len, r.cap}
	} else {
		*(*unsafe.Pointer)(at) = r.at
	}
}

// room returns memory for n values, or a map, that a reference of type p is to lead
// into. That is the fresh target if it belongs to the state, since the state's
// functions may have captured it.
func (l *loader) room(p *plan, fresh ref, elem *plan, n int) (at unsafe.Pointer, adopted bool) {
	fits := fresh.at != nil && fresh.elem.typ == elem.typ && n == fresh.cap
	if fits && (l.claim(fresh.at) || p.form == formPointer && elem.own && !l.taken[fresh.at]) {
		if elem.own {
			put(&l.taken, fresh.at, true)
		}
		return fresh.at, true
	}
	return allocate(elem, n, fresh.isMap), false
}

func allocate(elem *plan, n int, isMap bool) unsafe.Pointer {
	switch {
	case isMap:
		return reflect.MakeMap(elem.typ).UnsafePointer()
	case n == 1:
		return reflect.New(elem.typ).UnsafePointer()
	}
	return reflect.MakeSlice(reflect.SliceOf(elem.typ), n, n).UnsafePointer()
}

// copyRun copies n values.
func copyRun(elem *plan, to, from unsafe.Pointer, n int) {
	if n > 0 && to != from {
		reflect.Copy(reflect.SliceAt(elem.typ, to, n), reflect.SliceAt(elem.typ, from, n))
	}
}

// target loads what a reference leads to. With inherit, the fresh target's settings
// have yet to be brought over.
func (l *loader) target(to, fresh ref, inherit bool) {
	if to.isMap {
		p := to.elem
		n, _ := l.count(p.key.least + p.elem.least)
		p.loadEntries(l.Decoder, to.asMap(), fresh.asMap(), n, l.value)
		return
	}
	if inherit && fresh.at != nil && to.elem.raw == 0 {
		copyRun(to.elem, to.at, fresh.at, min(to.len, fresh.len))
	}
	l.run(to.elem, to.at, to.len)
}

// shared loads a reference into a region.
func (l *loader) shared(p *plan, at unsafe.Pointer, s *site, to ref) {
	fresh, room := refOf(p, at), 1
	to.at = s.start
	if to.isMap != s.isMap || to.isMap && !s.elem.typ.ConvertibleTo(p.typ) {
		l.Fail(errCutOff)
	} else if !to.isMap {
		to.at, room = l.locate(s, to.elem)
	}
	if p.form == formSlice {
		to.len, to.cap = l.atMost(room), l.atMost(room)
	}
	if l.err != nil || to.len > to.cap || to.cap > room {
		l.Fail(errCutOff)
		return
	}
	to.store(p, at)
	if !l.flag() {
		return
	}
	if s.wired {
		fresh = to
	}
	if s.readOnly { // it must still be read, for the regions that it leads to
		to.at = allocate(to.elem, to.len, to.isMap)
	}
	l.target(to, fresh, true)
}

// locate returns where in a region a reference leads, and how many elems fit from there on.
func (l *loader) locate(s *site, elem *plan) (at unsafe.Pointer, room int) {
	index := l.atMost(s.count - 1)
	steps := make([]descent, l.Len())
	for i := range steps {
		steps[i] = descent{l.word(), l.atMost(maxRoom)}
	}
	part, n := unit(elem)
	offset, room, found := follow(s.elem.typ, s.count-index, steps, part.typ)
	if !found || n == 0 {
		l.Fail(fmt.Errorf("a pointer into a %v leads to no %v", s.elem.typ, part.typ))
		return nil, 0
	}
	return unsafe.Add(s.elem.nth(s.start, index), offset), room / n
}

// site returns the region that a reference of type p leads into.
func (l *loader) site(p *plan, fresh ref) *site {
	number := l.atMost(len(l.sites))
	if number < len(l.sites) {
		return l.sites[number]
	}
	s := &site{isMap: fresh.isMap}
	l.sites = append(l.sites, s)
	kind := l.atMost(writtenRegion)
	if kind == stateRegion {
		s.start, s.wired = l.root.at, true
		s.elem, s.count = unit(l.root.elem)
		return s
	}
	var place, deepSum uint64
	if kind != newRegion {
		place = l.number()
	}
	if kind == wiredRegion {
		deepSum = l.number()
	}
	l.shape(s, fresh)
	if l.err != nil {
		return nil
	}

	r := l.initial.byPlace[place]
	if r == nil || !s.fits(r) {
		s.start, _ = l.room(p, fresh, s.elem, s.count)
		return s
	}
	wired := r.start
	switch {
	// Once types have changed the sums cannot agree, and what the state only read is the program's.
	case kind == writtenRegion || deepSum == uint64(r.deepSum) || l.root.elem != planFor(l.root.elem.typ):
		s.start, s.wired, s.readOnly = wired, true, kind == wiredRegion
	case s.isMap: // the program's is not what it was, and is not ours to change
		s.start, s.wired = cloneMap(ref{at: wired, elem: s.elem}.asMap()).UnsafePointer(), true
	default:
		s.start, s.wired = allocate(s.elem, s.count, false), true
		copyRun(s.elem, s.start, wired, s.count)
	}
	return s
}

func (s *site) fits(r *region) bool {
	if s.isMap {
		return r.isMap && r.elem.typ.ConvertibleTo(s.elem.typ)
	}
	return !r.isMap && r.elem.typ == s.elem.typ && r.count() == s.count
}

// shape loads the number and the type of a region's values.
func (l *loader) shape(s *site, fresh ref) {
	s.count = l.atMost(maxRoom)
	s.elem, _ = unit(fresh.elem)
	if whole := l.flag(); !whole && l.err == nil {
		var err error
		s.elem, err = findType(l.root.elem, l.outline, l.word(), l.word())
		l.Fail(err)
	}
	if l.err == nil && (s.count == 0 || !s.isMap && uintptr(s.count) > maxRoom/max(s.elem.typ.Size(), 1)) {
		l.Fail(errCutOff)
	}
}
