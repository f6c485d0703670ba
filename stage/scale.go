package stage

import (
	"reflect"
	"runtime/metrics"
	"slices"
	"sync"
	"time"
	"unsafe"
)

// shape is where a type keeps memory alive beyond its own bytes.
type shape struct {
	typ      reflect.Type
	parts    []part
	pointers bool // the garbage collector looks inside a value
	deep     bool // a part leads to more than a run of plain values
}

// part is a string, slice, pointer, map or interface within a value.
type part struct {
	offset uintptr
	typ    reflect.Type
	each   uintptr // bytes for each element of a string or slice
}

// maxParts bounds the work of weighing a value that holds an array of strings.
const maxParts = 64

var shapes sync.Map // of reflect.Type to *shape

func shapeOf(t reflect.Type) *shape {
	if s, known := shapes.Load(t); known {
		return s.(*shape)
	}
	s := &shape{typ: t}
	s.add(t, 0)
	shapes.Store(t, s)
	return s
}

func (s *shape) add(t reflect.Type, offset uintptr) {
	switch kind := t.Kind(); kind {
	case reflect.Struct:
		if t == reflect.TypeFor[time.Time]() { // its zone is shared
			s.pointers = true
			return
		}
		for f := range t.Fields() {
			s.add(f.Type, offset+f.Offset)
		}
	case reflect.Array:
		for i := range min(t.Len(), maxParts) {
			s.add(t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	case reflect.String, reflect.Slice, reflect.Pointer, reflect.Map, reflect.Interface:
		s.pointers = true
		s.deep = s.deep || kind != reflect.String && (kind != reflect.Slice || t.Elem().Kind() > reflect.Complex128)
		next := part{offset: offset, typ: t}
		switch kind {
		case reflect.String:
			next.each = 1
		case reflect.Slice:
			next.each = t.Elem().Size()
		}
		if len(s.parts) < maxParts {
			s.parts = append(s.parts, next)
		}
	case reflect.Chan, reflect.Func, reflect.UnsafePointer:
		s.pointers = true
	}
}

// scale estimates the bytes that one event of a stream keeps alive. Its writer uses it,
// on a few values of a batch, before they are sent.
//
// What a pointer leads to may be older than the event, and another goroutine may be
// writing there. A length or a pointer can be read safely all the same, but a map or an
// interface cannot. So those behind a pointer stay closed, and the weight says so.
type scale struct {
	begun  bool
	unseen int // events since it last weighed
	budget int // the parts that it may still look at

	// A target that comes again is not kept alive by one event alone. The maps of this
	// weighing and of the one before are held, so that a shared one is not opened again.
	maps, earlierMaps []unsafe.Pointer
	heavy             map[uintptr]bool // the heavy targets since the last collection
	collections       [1]metrics.Sample
}

// weight is the bytes of an event.
type weight struct {
	reached int  // all that it reaches
	own     int  // those that it is not known to share with other events
	closed  bool // it reaches more, which could not be weighed
}

func (w weight) plus(other weight) weight {
	return weight{min(w.reached+other.reached, maxWeight), min(w.own+other.own, maxWeight), w.closed || other.closed}
}

func (w weight) times(n, of int) weight {
	scaled := func(bytes int) int { return int(min(float64(bytes)*float64(n)/float64(of), maxWeight)) }
	return weight{scaled(w.reached), scaled(w.own), w.closed}
}

func bytesOf(n int, each uintptr) weight {
	bytes := int(min(uint64(n)*uint64(each), maxWeight))
	return weight{reached: bytes, own: bytes}
}

const (
	maxWeight    = 1<<30 - 1 // so that no sum overflows
	closedWeight = 256 << 10 // what a waiting join takes a closed value to weigh
	heavyWeight  = 2 << 10   // below this, sharing makes no edge longer
	maxHeavy     = 1 << 14   // targets that are remembered
	samples      = 8         // of a batch, and of a slice
	partBudget   = 128       // for each of the batch's
)

// due reports whether a batch of n events is to be weighed. Following pointers costs too
// much to do for each event of a busy stream that sends them singly.
func (s *scale) due(of *shape, n int) bool {
	s.unseen += n
	return n > 0 && (!s.begun || len(of.parts) > 0 && (!of.deep || s.unseen >= samples))
}

// weigh returns the mean weight of a few of the n values that begin at first.
func (s *scale) weigh(of *shape, first unsafe.Pointer, n int) (total weight) {
	clear(s.earlierMaps)
	s.maps, s.earlierMaps, s.unseen, s.begun = s.earlierMaps[:0], s.maps, 0, true
	stride, count := (n+samples-1)/samples, 0
	if of.deep { // as many as the batch is worth
		stride = max(stride, 4*samples)
	}
	for i := 0; i < n; i += stride {
		s.budget = partBudget
		total = total.plus(s.value(of, unsafe.Add(first, uintptr(i)*of.typ.Size()), false))
		count++
	}
	return total.times(1, count).plus(bytesOf(1, of.typ.Size()+8)) // with the index
}

// comesAgain reports whether a heavy target has been weighed before. It must not keep
// the target alive, so it forgets the addresses at each collection, which may free them
// for other values.
func (s *scale) comesAgain(target unsafe.Pointer) bool {
	before := s.collections[0].Value
	s.collections[0].Name = "/gc/cycles/total:gc-cycles"
	metrics.Read(s.collections[:])
	if s.heavy == nil || len(s.heavy) == maxHeavy || before.Uint64() != s.collections[0].Value.Uint64() {
		s.heavy = map[uintptr]bool{}
	}
	again := s.heavy[uintptr(target)]
	s.heavy[uintptr(target)] = true
	return again
}

// word reads a length or a pointer that another goroutine may be writing. The language
// promises one of the values that were written, and either will do.
//
//go:norace
//go:noinline
func word(at unsafe.Pointer) (pointer unsafe.Pointer) { return *(*unsafe.Pointer)(at) }

//go:norace
//go:noinline
func length(at unsafe.Pointer) int { return *(*int)(unsafe.Add(at, unsafe.Sizeof(at))) }

// value weighs what a value leads to. Exposed says that it lies behind a pointer.
func (s *scale) value(of *shape, at unsafe.Pointer, exposed bool) (total weight) {
	for _, p := range of.parts {
		at := unsafe.Add(at, p.offset)
		if p.each > 0 {
			total = total.plus(bytesOf(length(at), p.each))
		}
		if !of.deep || p.typ.Kind() == reflect.String || s.budget == 0 {
			continue
		}
		s.budget--
		total = total.plus(s.beyond(p.typ, at, exposed))
	}
	return total
}

// beyond weighs what lies past a slice's elements, a pointer, a map or an interface.
func (s *scale) beyond(t reflect.Type, at unsafe.Pointer, exposed bool) weight {
	target := word(at)
	switch kind := t.Kind(); {
	case target == nil:
		return weight{}
	case kind == reflect.Slice:
		return s.elements(shapeOf(t.Elem()), target, length(at), exposed)
	case kind == reflect.Pointer:
		w := bytesOf(1, t.Elem().Size()).plus(s.value(shapeOf(t.Elem()), target, true))
		if w.own >= heavyWeight && s.comesAgain(target) {
			w.own = 0
		}
		return w
	case exposed:
		return weight{closed: true}
	case kind == reflect.Interface:
		return s.copied(reflect.NewAt(t, at).Elem().Elem())
	}
	shared := slices.Contains(s.maps, target) || slices.Contains(s.earlierMaps, target)
	s.maps = append(s.maps, target)
	if shared {
		return weight{closed: true}
	}
	return s.entries(reflect.NewAt(t, at).Elem())
}

// elements weighs what n elements lead to. If they are exposed, their length and address
// may be of two different slices, so only the first is sure to exist.
func (s *scale) elements(of *shape, first unsafe.Pointer, n int, exposed bool) (total weight) {
	if n == 0 || len(of.parts) == 0 {
		return weight{}
	}
	stride, count := (n+samples-1)/samples, 0
	if exposed {
		stride = n
	}
	for i := 0; i < n && (i == 0 || s.budget > 0); i += stride {
		total = total.plus(s.value(of, unsafe.Add(first, uintptr(i)*of.typ.Size()), exposed))
		count++
	}
	return total.times(n, count)
}

// entries weighs a map by as many of its entries as the budget allows. In a record that
// was decoded from JSON, one of them may be most of it.
func (s *scale) entries(m reflect.Value) (total weight) {
	count := 0
	for key, value := range m.Seq2() {
		total = total.plus(s.copied(key)).plus(s.copied(value))
		count++
		if s.budget == 0 {
			break
		}
		s.budget--
	}
	return total.times(m.Len(), max(count, 1))
}

// copied weighs a value that has no address, with its own bytes.
func (s *scale) copied(v reflect.Value) weight {
	w, of := bytesOf(1, v.Type().Size()), shapeOf(v.Type())
	switch {
	case v.Kind() == reflect.String:
		return w.plus(bytesOf(v.Len(), 1))
	case len(of.parts) == 0:
		return w
	}
	clone := reflect.New(v.Type())
	clone.Elem().Set(v)
	return w.plus(s.value(of, clone.UnsafePointer(), false))
}
