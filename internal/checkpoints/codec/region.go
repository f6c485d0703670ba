package codec

import (
	"cmp"
	"reflect"
	"slices"
	"sort"
	"unsafe"
)

// ref is what a pointer, a slice or a map leads to.
type ref struct {
	at       unsafe.Pointer
	elem     *plan // of a map, its own
	len, cap int   // 1 but for a slice
	isMap    bool
}

func refOf(p *plan, at unsafe.Pointer) ref {
	h := (*unsafe.Pointer)(at) // a map is a pointer too, and a slice begins with one
	switch p.form {
	case formSlice:
		h := (*header)(at)
		return ref{at: h.first, elem: p.elem, len: h.len, cap: h.cap}
	case formMap:
		return ref{at: *h, elem: p, len: 1, cap: 1, isMap: true}
	}
	return ref{at: *h, elem: p.elem, len: 1, cap: 1}
}

func (r ref) asMap() reflect.Value { return r.elem.at(unsafe.Pointer(&r.at)) }

// entries returns how many a map has, and 0 for any other target.
func (r ref) entries() int {
	if r.isMap {
		return r.asMap().Len()
	}
	return 0
}

// size is the bytes that the reference can reach. A map counts as one.
func (r ref) size() uintptr {
	if r.isMap {
		return 1
	}
	return uintptr(r.cap) * r.elem.typ.Size()
}

// unit returns the type that is left of elem once arrays are taken apart, and how many
// of it one elem holds.
func unit(elem *plan) (*plan, int) {
	n := 1
	for elem.form == formArray {
		n *= elem.typ.Len()
		elem = elem.elem
	}
	return elem, n
}

// region is a stretch of memory that references overlap in, or a map. It holds values
// of one type, side by side.
type region struct {
	start unsafe.Pointer
	size  uintptr
	elem  *plan
	isMap bool
	refs  int

	state int    // the number of the state that lies here, or 0
	place uint64 // where the initial state refers to it, or 0

	// Of a region of the initial state.
	sum     uint32 // of its contents, at the start of the run
	deepSum uint32 // likewise, of all that it leads to
	used    bool   // a saved state has referred to it
	written bool   // its contents have differed from what they were
}

// regionOf returns the region of a single reference.
func regionOf(r ref) region {
	elem, _ := unit(r.elem)
	return region{start: r.at, size: r.size(), elem: elem, isMap: r.isMap, refs: 1}
}

func (r *region) end() uintptr { return uintptr(r.start) + r.size }

func (r *region) count() int {
	if r.isMap {
		return 1
	}
	return int(r.size / r.elem.typ.Size())
}

// merge joins the regions that overlap, in place, and sorts them by address. Two
// references overlap only if one lies within the other, or both lie in one array.
func merge(all []region) []region {
	slices.SortFunc(all, func(a, b region) int { return cmp.Compare(uintptr(a.start), uintptr(b.start)) })
	merged := all[:0]
	for _, next := range all {
		if len(merged) == 0 || merged[len(merged)-1].end() <= uintptr(next.start) {
			merged = append(merged, next)
			continue
		}
		r := &merged[len(merged)-1]
		r.size = max(r.end(), next.end()) - uintptr(r.start)
		r.refs += next.refs
		r.state, r.place = max(r.state, next.state), max(r.place, next.place)
		if !r.isMap && encloses(next.elem, r.elem) {
			r.elem = next.elem
		}
	}
	return merged
}

// encloses reports whether a value of one type must be the outer one, where it overlaps
// a value of another.
func encloses(outer, inner *plan) bool {
	if outer.typ.Size() != inner.typ.Size() {
		return outer.typ.Size() > inner.typ.Size()
	}
	_, within := stepsTo(outer.typ, 0, inner.typ)
	return within
}

// overlapping returns the one of the sorted regions that a reference overlaps, or nil.
func overlapping(regions []region, r ref) *region {
	i := sort.Search(len(regions), func(i int) bool { return regions[i].end() > uintptr(r.at) })
	if i == len(regions) || uintptr(regions[i].start) >= uintptr(r.at)+r.size() {
		return nil
	}
	return &regions[i]
}

// descent is one step from a value to a part of it: a field or, with no name, an element.
type descent struct {
	field string
	index int
}

// stepsTo returns the way from a value of type t to the part of a type that lies at an
// offset in it. Unlike the offset, the way is the same on every machine.
func stepsTo(t reflect.Type, offset uintptr, part reflect.Type) (steps []descent, found bool) {
	for t != part || offset > 0 {
		switch t.Kind() {
		case reflect.Array:
			if offset >= t.Size() {
				return nil, false
			}
			t = t.Elem()
			steps = append(steps, descent{index: int(offset / t.Size())})
			offset %= t.Size()
		case reflect.Struct:
			f, found := fieldAt(t, offset)
			if !found {
				return nil, false
			}
			steps = append(steps, descent{field: f.Name})
			t, offset = f.Type, offset-f.Offset
		default:
			return nil, false
		}
	}
	return steps, true
}

func fieldAt(t reflect.Type, offset uintptr) (reflect.StructField, bool) {
	for f := range t.Fields() {
		if f.Offset <= offset && offset < f.Offset+f.Type.Size() {
			return f, true
		}
	}
	return reflect.StructField{}, false
}

// follow undoes stepsTo from the first of n values of type t. It also returns how many
// values of the part's type lie side by side from there on.
func follow(t reflect.Type, n int, steps []descent, part reflect.Type) (offset uintptr, room int, found bool) {
	for _, step := range steps {
		switch {
		case step.field == "" && t.Kind() == reflect.Array && step.index < t.Len():
			n = n*t.Len() - step.index
			t = t.Elem()
			offset += uintptr(step.index) * t.Size()
		case step.field != "" && t.Kind() == reflect.Struct:
			f, found := t.FieldByName(step.field)
			if !found || len(f.Index) > 1 {
				return 0, 0, false
			}
			t, n, offset = f.Type, 1, offset+f.Offset
		default:
			return 0, 0, false
		}
	}
	return offset, n, t == part
}
