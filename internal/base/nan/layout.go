package nan

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/braid/braid/event"
)

// layout says where the floats of a type lie. With it, the tests of a T are thin
// shells over code that is compiled once.
type layout struct {
	width     int    // if above 0, the floats are that many float64s from the start
	places    places // or else they are these
	empty     bool   // whether there are none
	allFloats bool   // whether the type can hold nothing else
}

// layoutOf returns the layout of the type that a pointer points to.
func layoutOf(pointer any) *layout {
	t := reflect.TypeOf(pointer).Elem()
	l := &layout{width: widthOf(pointer), empty: !holdsFloats(t, 0), allFloats: madeOfFloats(t, 0)}
	switch {
	case t == reflect.TypeFor[event.Bar]():
		l.width-- // its volume, which comes last, does not count
	case l.width == 0 && !l.empty:
		l.places = *placesOf(t, map[reflect.Type]*places{})
	}
	return l
}

// rule says which values a test picks out.
type rule int

const (
	someNaN rule = iota // those with a NaN in them
	onlyNaN             // those that hold NaN and nothing else
)

func (l *layout) meets(r rule, at unsafe.Pointer) bool {
	switch {
	case l.width > 0 && r == someNaN:
		return anyPortable(unsafe.Slice((*float64)(at), l.width))
	case l.width > 0:
		return !slices.ContainsFunc(unsafe.Slice((*float64)(at), l.width), isNumber)
	case l.empty, r == onlyNaN && !l.allFloats:
		return false
	}
	nans, floats := l.places.count(at)
	return nans > 0 && (r == someNaN || nans == floats)
}

// count returns the number of NaNs in a value, and of all its floats.
func (l *layout) count(at unsafe.Pointer) (nans, floats int) {
	if l.width > 0 {
		return countNaNs(unsafe.Slice((*float64)(at), l.width)), l.width
	}
	return l.places.count(at)
}

func countNaNs(values []float64) (nans int) {
	for _, x := range values {
		if math.IsNaN(x) {
			nans++
		}
	}
	return nans
}

// place is a float within a value, or an array or a slice that may hold some.
type place struct {
	offset uintptr
	kind   reflect.Kind
	length int     // of an array
	stride uintptr // the size of an element
	each   *places // those within an element
}

type places []place

// placesOf returns the places in a t. known ends the walk of a type that contains a
// slice of itself.
func placesOf(t reflect.Type, known map[reflect.Type]*places) *places {
	if known[t] == nil {
		known[t] = new(places)
		known[t].add(t, 0, known)
	}
	return known[t]
}

func (ps *places) add(t reflect.Type, offset uintptr, known map[reflect.Type]*places) {
	p := place{offset: offset, kind: t.Kind()}
	switch p.kind {
	case reflect.Float32, reflect.Float64:
		*ps = append(*ps, p)
	case reflect.Struct:
		for f := range t.Fields() {
			ps.add(f.Type, offset+f.Offset, known)
		}
	case reflect.Array, reflect.Slice:
		if !holdsFloats(t.Elem(), 0) {
			return
		}
		if p.kind == reflect.Array {
			p.length = t.Len()
		}
		p.stride, p.each = t.Elem().Size(), placesOf(t.Elem(), known)
		*ps = append(*ps, p)
	}
}

func (ps places) count(value unsafe.Pointer) (nans, floats int) {
	for i := range ps {
		p := &ps[i]
		at := unsafe.Add(value, p.offset)
		var a, b int
		switch p.kind {
		case reflect.Float32:
			a, b = countNaNs([]float64{float64(*(*float32)(at))}), 1
		case reflect.Float64:
			a, b = countNaNs(unsafe.Slice((*float64)(at), 1)), 1
		case reflect.Array:
			a, b = p.countElements(at, p.length)
		case reflect.Slice:
			elements := *(*[]struct{})(at) // every slice has the same header
			a, b = p.countElements(unsafe.Pointer(unsafe.SliceData(elements)), len(elements))
		}
		nans, floats = nans+a, floats+b
	}
	return nans, floats
}

func (p *place) countElements(first unsafe.Pointer, n int) (nans, floats int) {
	each := *p.each
	if p.stride == 8 && len(each) == 1 && each[0].kind == reflect.Float64 { // as in a row
		return countNaNs(unsafe.Slice((*float64)(first), n)), n
	}
	for i := range uintptr(n) {
		a, b := each.count(unsafe.Add(first, i*p.stride))
		nans, floats = nans+a, floats+b
	}
	return nans, floats
}
