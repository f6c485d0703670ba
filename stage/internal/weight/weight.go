// Package weight estimates the bytes that one event of a stream keeps alive, so that an
// edge can hold few large values and many small ones.
package weight

import (
	"reflect"
	"runtime/metrics"
	"slices"
	"unsafe"

	"github.com/braid/braid/internal/base/untyped"
)

// Scale weighs the events of one stream. Its writer uses it, on a few values of a batch,
// before they are sent.
//
// What a pointer leads to may be older than the event, and another goroutine may be
// writing there. A length or a pointer can be read safely all the same, but a map or an
// interface cannot. So those behind a pointer stay closed, and the weight says so.
type Scale struct {
	of     *shape // nil until it has weighed
	last   Weight
	unseen int // events since it last weighed
	budget int // the parts that it may still look at

	// A target that comes again is not kept alive by one event alone. The maps of this
	// weighing and of the one before are held, so that a shared one is not opened again.
	maps, earlierMaps []unsafe.Pointer
	heavy             map[uintptr]bool // the heavy targets since the last collection
	collections       [1]metrics.Sample
}

// Weight is the bytes of an event.
type Weight struct {
	Reached int  // all that it reaches
	Own     int  // those that it is not known to share with other events
	Closed  bool // it reaches more, which could not be weighed
}

func (w Weight) plus(other Weight) Weight {
	return Weight{min(w.Reached+other.Reached, maxWeight), min(w.Own+other.Own, maxWeight), w.Closed || other.Closed}
}

func (w Weight) times(n, of int) Weight {
	scaled := func(bytes int) int { return int(min(float64(bytes)*float64(n)/float64(of), maxWeight)) }
	return Weight{scaled(w.Reached), scaled(w.Own), w.Closed}
}

func bytesOf(n int, each uintptr) Weight {
	bytes := int(min(uint64(n)*uint64(each), maxWeight))
	return Weight{Reached: bytes, Own: bytes}
}

const (
	maxWeight   = 1<<30 - 1 // so that no sum overflows
	heavyWeight = 2 << 10   // below this, sharing makes no edge longer
	maxHeavy    = 1 << 14   // targets that are remembered
	samples     = 8         // of a batch, and of a slice
	partBudget  = 128       // for each of the batch's
)

// Weigh returns the weight of the stream's recent events, given those about to be sent.
// Following pointers costs too much to do for each event of a busy stream that sends
// them singly.
func (s *Scale) Weigh(values untyped.Slice) Weight {
	s.unseen += values.Len()
	switch {
	case values.Len() == 0:
		return s.last
	case s.of == nil:
		s.of = shapeOf(values.Type().Reflect)
	case len(s.of.parts) == 0 || s.of.deep && s.unseen < samples:
		return s.last
	}
	s.last = s.weigh(s.of, values.At(0), values.Len())
	return s.last
}

// weigh returns the mean weight of a few of the n values that begin at first.
func (s *Scale) weigh(of *shape, first unsafe.Pointer, n int) (total Weight) {
	clear(s.earlierMaps)
	s.maps, s.earlierMaps, s.unseen = s.earlierMaps[:0], s.maps, 0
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
func (s *Scale) comesAgain(target unsafe.Pointer) bool {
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
func (s *Scale) value(of *shape, at unsafe.Pointer, exposed bool) (total Weight) {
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
func (s *Scale) beyond(t reflect.Type, at unsafe.Pointer, exposed bool) Weight {
	target := word(at)
	switch kind := t.Kind(); {
	case target == nil:
		return Weight{}
	case kind == reflect.Slice:
		return s.elements(shapeOf(t.Elem()), target, length(at), exposed)
	case kind == reflect.Pointer:
		w := bytesOf(1, t.Elem().Size()).plus(s.value(shapeOf(t.Elem()), target, true))
		if w.Own >= heavyWeight && s.comesAgain(target) {
			w.Own = 0
		}
		return w
	case exposed:
		return Weight{Closed: true}
	case kind == reflect.Interface:
		return s.copied(reflect.NewAt(t, at).Elem().Elem())
	}
	shared := slices.Contains(s.maps, target) || slices.Contains(s.earlierMaps, target)
	s.maps = append(s.maps, target)
	if shared {
		return Weight{Closed: true}
	}
	return s.entries(reflect.NewAt(t, at).Elem())
}

// elements weighs what n elements lead to. If they are exposed, their length and address
// may be of two different slices, so only the first is sure to exist.
func (s *Scale) elements(of *shape, first unsafe.Pointer, n int, exposed bool) (total Weight) {
	if n == 0 || len(of.parts) == 0 {
		return Weight{}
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
func (s *Scale) entries(m reflect.Value) (total Weight) {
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
func (s *Scale) copied(v reflect.Value) Weight {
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

// Shallow reports whether the values that it has weighed point to nothing but texts and plain slices.
func (s *Scale) Shallow() bool { return s.of != nil && !s.of.deep }
