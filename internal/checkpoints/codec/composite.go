package codec

import (
	"fmt"
	"reflect"
	"unsafe"
)

func (p *plan) array(elem *plan) {
	n := p.typ.Len()
	p.elem, p.flat, p.named = elem, elem.flat, elem.named
	p.raw, p.least = n*elem.raw, n*elem.least
	p.save = func(e *Encoder, at unsafe.Pointer) { elem.saveRun(e, at, n) }
	p.load = func(d *Decoder, at unsafe.Pointer) { elem.loadRun(d, at, n) }
}

// saveRun saves n values that lie side by side.
func (p *plan) saveRun(e *Encoder, at unsafe.Pointer, n int) {
	e.reserve(n * p.least)
	if p.raw > 0 {
		e.buf = append(e.buf, bytesAt(at, n*p.raw)...)
		return
	}
	size := p.typ.Size()
	for i := 0; i < n && e.err == nil; i++ {
		p.save(e, unsafe.Add(at, uintptr(i)*size))
	}
}

func (p *plan) loadRun(d *Decoder, at unsafe.Pointer, n int) {
	if p.raw > 0 {
		copy(bytesAt(at, n*p.raw), d.take(n*p.raw))
		return
	}
	for i := 0; i < n && d.err == nil; i++ {
		p.load(d, p.nth(at, i))
	}
}

// count saves the length of a slice or map that is not nil. Items that may take
// no bytes get one each, so that every length is bounded by the bytes after it.
func (e *Encoder) count(n, least int) {
	e.Len(n + 1)
	if least == 0 {
		e.buf = append(e.buf, make([]byte, n)...)
	}
}

func (d *Decoder) count(least int) (n int, isNil bool) {
	saved := d.number()
	if saved == 0 {
		return 0, true
	}
	n = d.bounded(saved-1, max(least, 1))
	if least == 0 {
		d.take(n)
	}
	return n, false
}

// header is what a slice of any type holds.
type header struct {
	first    unsafe.Pointer
	len, cap int
}

func (p *plan) slice(elem *plan) {
	p.elem = elem
	p.save = func(e *Encoder, at unsafe.Pointer) {
		h := (*header)(at)
		if e.shares != nil && e.repeat(refOf(p, at)) {
			return
		}
		if h.first == nil {
			e.Len(0)
		} else if e.descend() {
			e.count(h.len, elem.least)
			elem.saveRun(e, h.first, h.len)
			e.ascend()
		}
	}
	p.load = p.orRepeat(func(d *Decoder, at unsafe.Pointer) {
		v := p.at(at)
		n, isNil := d.count(elem.least)
		if isNil || !d.descend() {
			v.SetZero()
			return
		}
		// The fresh elements may hold settings, but others may be reading them.
		if v.IsNil() || n > v.Cap() || !d.claim(v.UnsafePointer()) {
			loaded := reflect.MakeSlice(p.typ, n, max(n, v.Cap()))
			reflect.Copy(loaded, v.Slice(0, v.Cap()))
			v.Set(loaded)
		}
		v.SetLen(n)
		elem.loadRun(d, v.UnsafePointer(), n)
		d.ascend()
	})
}

func (p *plan) mapping(key, elem *plan) {
	p.key, p.elem = key, elem
	p.save = func(e *Encoder, at unsafe.Pointer) {
		m := p.at(at)
		if e.repeat(refOf(p, at)) {
			return
		}
		if m.IsNil() {
			e.Len(0)
		} else if e.descend() {
			e.count(m.Len(), key.least+elem.least)
			p.eachEntry(m, func(k, v unsafe.Pointer) bool {
				key.save(e, k)
				elem.save(e, v)
				return e.err == nil
			})
			e.ascend()
		}
	}
	p.load = p.orRepeat(func(d *Decoder, at unsafe.Pointer) {
		m := p.at(at)
		n, isNil := d.count(key.least + elem.least)
		if isNil || !d.descend() {
			m.SetZero()
			return
		}
		fresh := addressable(m).Elem()
		if !d.claim(m.UnsafePointer()) {
			m.Set(reflect.MakeMapWithSize(p.typ, n))
		}
		p.loadEntries(d, m, fresh, n, func(part *plan, at unsafe.Pointer) { part.load(d, at) })
		d.ascend()
	})
}

// orRepeat makes the load of a map or slice undo [Encoder.repeat].
func (p *plan) orRepeat(load func(*Decoder, unsafe.Pointer)) func(*Decoder, unsafe.Pointer) {
	return func(d *Decoder, at unsafe.Pointer) {
		code := 0
		if d.sharing {
			code = d.atMost(len(d.shares) + 1)
		}
		switch code {
		case 0:
			load(d, at)
		case 1:
			number := len(d.shares)
			d.shares = append(d.shares, p.at(at)) // it may hold itself
			load(d, at)
			d.shares[number] = addressable(p.at(at)).Elem()
		default:
			if earlier := d.shares[code-2]; earlier.Kind() == p.typ.Kind() && earlier.CanConvert(p.typ) {
				p.at(at).Set(earlier.Convert(p.typ))
			} else {
				d.Fail(errCutOff)
			}
		}
	}
}

// eachEntry calls f with a copy of each key and value of a map, until it returns
// false. The copies are good until then.
func (p *plan) eachEntry(m reflect.Value, f func(key, value unsafe.Pointer) bool) {
	k, v := reflect.New(p.key.typ), reflect.New(p.elem.typ)
	for entry := m.MapRange(); entry.Next(); {
		k.Elem().SetIterKey(entry)
		v.Elem().SetIterValue(entry)
		if !f(k.UnsafePointer(), v.UnsafePointer()) {
			return
		}
	}
}

// loadEntries fills a map with n entries. Each is loaded over the value that the fresh
// map has for its key, for that value's settings. The two maps may be one.
func (p *plan) loadEntries(d *Decoder, m, fresh reflect.Value, n int, load func(*plan, unsafe.Pointer)) {
	if m.UnsafePointer() == fresh.UnsafePointer() {
		fresh = cloneMap(fresh)
		m.Clear()
	}
	for ; n > 0 && d.err == nil; n-- {
		k, v := reflect.New(p.key.typ), reflect.New(p.elem.typ)
		load(p.key, k.UnsafePointer())
		if !k.Elem().Comparable() {
			d.Fail(errCutOff)
			return
		}
		if wired := fresh.MapIndex(k.Elem()); wired.IsValid() {
			v.Elem().Set(wired)
		}
		load(p.elem, v.UnsafePointer())
		if p.key.form == formConverted && m.MapIndex(k.Elem()).IsValid() {
			d.Fail(fmt.Errorf("two keys of a map are converted to %v", k.Elem()))
		}
		m.SetMapIndex(k.Elem(), v.Elem())
	}
}

func cloneMap(m reflect.Value) reflect.Value {
	clone := reflect.MakeMapWithSize(m.Type(), m.Len())
	for k, v := range m.Seq2() {
		clone.SetMapIndex(k, v)
	}
	return clone
}

// What follows a pointer: nothing, its target, or, from seenTarget on, nothing
// because the target has been saved already.
const (
	nilPointer = iota
	newTarget
	seenTarget
)

func (p *plan) pointer(elem *plan) {
	p.elem = elem
	p.save = func(e *Encoder, at unsafe.Pointer) {
		to := target{*(*unsafe.Pointer)(at), elem}
		number, seen := e.targets.find(to)
		switch {
		case to.at == nil:
			e.Len(nilPointer)
		case seen:
			e.Len(seenTarget + number)
		case e.descend():
			e.Len(newTarget)
			e.targets.add(to)
			elem.save(e, to.at)
			e.ascend()
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		pointer := (*unsafe.Pointer)(at)
		switch code, seen := d.number(), d.targets.current(); {
		case code == nilPointer && p.own && *pointer != nil: // braid's own variable cannot be gone
			d.Fail(errCutOff)
		case code == nilPointer:
			*pointer = nil
		case code >= seenTarget:
			if number := code - seenTarget; number < uint64(len(seen)) && seen[number].plan.typ == elem.typ {
				*pointer = seen[number].at
			} else {
				d.Fail(errCutOff)
			}
		case d.descend():
			*pointer = d.roomFor(p, *pointer)
			d.targets.add(target{*pointer, elem})
			elem.load(d, *pointer)
			d.ascend()
		}
	}
}

// roomFor returns the memory to load a pointer's target into: the fresh target if it
// belongs to the value being loaded, and otherwise a copy of it.
func (d *Decoder) roomFor(pointer *plan, fresh unsafe.Pointer) unsafe.Pointer {
	// Two pointers may share a target when fresh, and have parted since.
	_, taken := d.targets.find(target{fresh, pointer.elem})
	if fresh != nil && !taken && (pointer.own || pointer.elem.own || d.claim(fresh)) {
		return fresh
	}
	room := reflect.New(pointer.elem.typ)
	if fresh != nil {
		room.Elem().Set(pointer.elem.at(fresh))
	}
	return room.UnsafePointer()
}
