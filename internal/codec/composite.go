package codec

import (
	"reflect"
	"unsafe"
)

func (p *plan) fields(t reflect.Type, begun planner) {
	type field struct {
		offset uintptr
		added  bool
		*plan
	}
	var fields []field
	least, inPlace := 0, true
	for _, f := range savedFields(t) {
		part := begun.plan(f.Type)
		inPlace = inPlace && part.raw > 0 && f.Offset == uintptr(least) && !isAdded(f)
		if !isAdded(f) {
			least += part.least
		}
		fields = append(fields, field{f.Offset, isAdded(f), part})
	}
	if inPlace && least > 0 && uintptr(least) == t.Size() {
		p.asInMemory(least)
		return
	}
	p.least = least
	p.save = func(e *Encoder, at unsafe.Pointer) {
		for _, f := range fields {
			if f.raw == 8 { // most fields of most states, and worth the call it saves
				word := (*[8]byte)(unsafe.Add(at, f.offset))
				e.buf = append(e.buf, word[:]...)
			} else {
				f.save(e, unsafe.Add(at, f.offset))
			}
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		for _, f := range fields {
			if !f.added || !d.earlier {
				f.load(d, unsafe.Add(at, f.offset))
			}
		}
	}
}

func (p *plan) array(t reflect.Type, elem *plan) {
	n, size := t.Len(), t.Elem().Size()
	p.raw, p.least = n*elem.raw, n*elem.least
	p.save = func(e *Encoder, at unsafe.Pointer) { elem.saveRun(e, at, n, size) }
	p.load = func(d *Decoder, at unsafe.Pointer) { elem.loadRun(d, at, n, size) }
}

// saveRun saves n values that lie side by side.
func (p *plan) saveRun(e *Encoder, at unsafe.Pointer, n int, size uintptr) {
	e.reserve(n * p.least)
	if p.raw > 0 {
		e.buf = append(e.buf, bytesAt(at, n*p.raw)...)
		return
	}
	for i := 0; i < n && e.err == nil; i++ {
		p.save(e, unsafe.Add(at, uintptr(i)*size))
	}
}

func (p *plan) loadRun(d *Decoder, at unsafe.Pointer, n int, size uintptr) {
	if p.raw > 0 {
		copy(bytesAt(at, n*p.raw), d.take(n*p.raw))
		return
	}
	for i := 0; i < n && d.err == nil; i++ {
		p.load(d, unsafe.Add(at, uintptr(i)*size))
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

func (p *plan) slice(t reflect.Type, elem *plan) {
	size := t.Elem().Size()
	p.save = func(e *Encoder, at unsafe.Pointer) {
		header := *(*[]struct{})(at) // every slice has the same header
		if header == nil {
			e.Len(0)
		} else if e.descend() {
			e.count(len(header), elem.least)
			elem.saveRun(e, unsafe.Pointer(unsafe.SliceData(header)), len(header), size)
			e.ascend()
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		v := reflect.NewAt(t, at).Elem()
		n, isNil := d.count(elem.least)
		if isNil || !d.descend() {
			v.SetZero()
			return
		}
		if v.IsNil() || n > v.Cap() {
			larger := reflect.MakeSlice(t, n, n)
			reflect.Copy(larger, v) // the fresh elements may hold settings
			v.Set(larger)
		}
		v.SetLen(n)
		elem.loadRun(d, v.UnsafePointer(), n, size)
		d.ascend()
	}
}

func (p *plan) mapping(t reflect.Type, key, elem *plan) {
	p.save = func(e *Encoder, at unsafe.Pointer) {
		m := reflect.NewAt(t, at).Elem()
		if m.IsNil() {
			e.Len(0)
		} else if e.descend() {
			e.count(m.Len(), key.least+elem.least)
			k, v := reflect.New(t.Key()), reflect.New(t.Elem())
			for entry := m.MapRange(); entry.Next() && e.err == nil; {
				k.Elem().SetIterKey(entry)
				v.Elem().SetIterValue(entry)
				key.save(e, k.UnsafePointer())
				elem.save(e, v.UnsafePointer())
			}
			e.ascend()
		}
	}
	p.load = func(d *Decoder, at unsafe.Pointer) {
		m := reflect.NewAt(t, at).Elem()
		n, isNil := d.count(key.least + elem.least)
		if isNil || !d.descend() {
			m.SetZero()
			return
		}
		if m.IsNil() {
			m.Set(reflect.MakeMapWithSize(t, n))
		}
		m.Clear()
		for ; n > 0 && d.err == nil; n-- {
			k, v := reflect.New(t.Key()), reflect.New(t.Elem())
			key.load(d, k.UnsafePointer())
			elem.load(d, v.UnsafePointer())
			if !k.Elem().Comparable() {
				d.Fail(errCutOff)
				break
			}
			m.SetMapIndex(k.Elem(), v.Elem())
		}
		d.ascend()
	}
}

// What follows a pointer: nothing, its target, or, from seenTarget on, nothing
// because the target has been saved already.
const (
	nilPointer = iota
	newTarget
	seenTarget
)

func (p *plan) pointer(t reflect.Type, elem *plan) {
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
		case code == nilPointer:
			*pointer = nil
		case code >= seenTarget:
			if number := code - seenTarget; number < uint64(len(seen)) && seen[number].plan == elem {
				*pointer = seen[number].at
			} else {
				d.Fail(errCutOff)
			}
		case d.descend():
			// Two pointers may share a target when fresh, and have parted since.
			if _, taken := d.targets.find(target{*pointer, elem}); taken || *pointer == nil {
				*pointer = reflect.New(t.Elem()).UnsafePointer()
			}
			d.targets.add(target{*pointer, elem})
			elem.load(d, *pointer)
			d.ascend()
		}
	}
}
