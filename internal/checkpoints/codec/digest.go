package codec

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Sum adds values that are [Plain] to a checksum that starts at 0. It does not depend on
// how they are shared out over calls.
func Sum[T any](sum uint32, values []T) uint32 {
	return planFor(reflect.TypeOf(values).Elem()).sum(sum, unsafe.Pointer(unsafe.SliceData(values)), len(values))
}

var digesters = sync.Pool{New: func() any { return newDigester() }}

func (p *plan) sum(sum uint32, first unsafe.Pointer, n int) uint32 {
	if p.raw > 0 {
		return crc32.Update(sum, castagnoli, bytesAt(first, n*p.raw))
	}
	g := digesters.Get().(*digester)
	defer digesters.Put(g)
	for i := range n {
		g.value(p, p.nth(first, i))
		if len(g.buf) > 1<<12 || i == n-1 {
			sum, g.buf = crc32.Update(sum, castagnoli, g.buf), g.buf[:0]
		}
	}
	g.err, g.memo = nil, memo{}
	return sum
}

// Footprint is a checksum of a state that may be taken while other stages run, and
// compared within the run. It leaves out what a user's pointers and maps lead to, which
// those stages may be changing.
func Footprint(v any) uint32 {
	g := newDigester()
	g.reach = near
	p, at := targetOf(v)
	if p.form == formPointer && !p.at(at).IsNil() {
		p, at = p.elem, p.at(at).UnsafePointer()
	}
	return g.sumOf(func() { g.value(p, at) })
}

// Summer gives the checksums of a stream's values. A sum covers all that would be saved
// of a value, and depends on no address and no map's order. A large target that many values
// refer to is read only when it is first seen, and a struct with a lock is never read.
type Summer struct{ g *digester }

// Add adds *v to a checksum that starts at 0.
func (s *Summer) Add(sum uint32, v any) uint32 {
	pointer := reflect.ValueOf(v)
	return s.AddAt(sum, pointer.Type().Elem(), pointer.UnsafePointer())
}

// AddAt is Add for the value of a type that lies at an address.
func (s *Summer) AddAt(sum uint32, t reflect.Type, at unsafe.Pointer) uint32 {
	if s.g == nil {
		s.g = newDigester()
		s.g.reach = unlocked
	}
	g := s.g
	g.value(planFor(t), at)
	sum = crc32.Update(sum, castagnoli, g.buf)
	g.buf, g.err = g.buf[:0], nil
	g.memo.next()
	return sum
}

// reach is how far a digester follows references.
type reach int

const (
	deep     reach = iota
	unlocked       // not to a struct that goroutines share under a lock
	near           // only slices, and pointers to braid's own structs; others count by their address
	shallow        // none: all count by their address
)

// digester writes values in a form that is fit only for a checksum.
type digester struct {
	Encoder
	reach reach
	memo  memo
}

func newDigester() *digester {
	g := new(digester)
	g.digester = g
	return g
}

// sumOf returns the checksum of what f writes.
func (g *digester) sumOf(f func()) uint32 {
	start := len(g.buf)
	f()
	sum := crc32.Checksum(g.buf[start:], castagnoli)
	g.buf = g.buf[:start]
	return sum
}

func (g *digester) value(p *plan, at unsafe.Pointer) {
	switch {
	case p.flat || p.form == formCustom:
		p.save(&g.Encoder, at)
	case p.form == formStruct:
		for _, f := range p.fields {
			g.value(f.plan, f.in(at))
		}
	case p.form == formArray:
		g.run(p.elem, at, p.typ.Len())
	case p.form == formRefused:
	case p.at(at).IsNil():
		g.Len(0)
	case p.form == formAny || p.form == formInterface:
		held := p.at(at).Elem()
		g.text(typeName(held.Type()))
		g.value(planFor(held.Type()), addressable(held).UnsafePointer())
	case g.descend():
		g.reference(p, at)
		g.ascend()
	}
}

func (g *digester) run(elem *plan, first unsafe.Pointer, n int) {
	if elem.flat {
		elem.saveRun(&g.Encoder, first, n)
		return
	}
	for i := range n {
		g.value(elem, elem.nth(first, i))
	}
}

// reference writes a pointer, a slice or a map that is not nil.
func (g *digester) reference(p *plan, at unsafe.Pointer) {
	to := refOf(p, at)
	g.Len(to.len + 1)
	const small = 256
	own := p.form == formSlice || p.elem.own || p.elem.form == formCustom
	switch {
	case g.reach == shallow || g.reach == near && (to.isMap || !own):
		g.unsigned(uint64(uintptr(to.at)))
		if g.reach == near {
			g.Len(to.entries())
		}
	case g.reach == unlocked && p.form == formPointer && p.elem.locked:
	case p.form == formSlice && to.elem.flat && uintptr(to.len)*to.elem.typ.Size() < small:
		g.run(to.elem, to.at, to.len)
	default:
		sum := g.memo.sum(to, func() (sum uint32, bytes int) {
			start := len(g.buf)
			sum = g.sumOf(func() {
				g.target(to)
				bytes = len(g.buf) - start
			})
			return sum, bytes + to.entries()*16
		})
		g.buf = binary.LittleEndian.AppendUint32(g.buf, sum)
	}
}

// target writes what a reference leads to.
func (g *digester) target(to ref) {
	if !to.isMap {
		g.run(to.elem, to.at, to.len)
		return
	}
	p := to.elem
	var total uint64
	add := func(k, v unsafe.Pointer) bool {
		sum := g.sumOf(func() {
			g.value(p.key, k)
			g.value(p.elem, v)
		})
		total += mix(0, uint64(sum))
		return true
	}
	if g.reach == shallow || p.key.flat && p.elem.flat {
		p.eachEntry(to.asMap(), add)
	} else { // the order would matter in a cycle
		for _, e := range sortedEntries(p, to.asMap()) {
			add(e.key, e.value)
		}
	}
	g.unsigned(total)
}

// entry is a copy of a key and its value.
type entry struct {
	key, value unsafe.Pointer
	sum        uint32 // of the key
}

// sortedEntries returns the entries of a map in an order that is the same in every run.
func sortedEntries(p *plan, m reflect.Value) []entry {
	entries := make([]entry, 0, m.Len())
	for k, v := range m.Seq2() {
		e := entry{key: addressable(k).UnsafePointer(), value: addressable(v).UnsafePointer()}
		e.sum = p.key.keySum(e.key)
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.sum, b.sum) })
	return entries
}

// keySum is the checksum of a map's key. It follows no pointer, which could lead back
// to the map.
func (p *plan) keySum(at unsafe.Pointer) (sum uint32) {
	switch {
	case p.flat:
		return p.sum(0, at, 1)
	case p.form == formStruct:
		for _, f := range p.fields {
			sum = uint32(mix(uint64(sum), uint64(f.plan.keySum(f.in(at)))))
		}
	case p.typ.Kind() == reflect.Interface && !p.at(at).IsNil():
		held := p.at(at).Elem()
		return planFor(held.Type()).keySum(addressable(held).UnsafePointer())
	}
	return sum
}

// mix adds a number to a hash, with the finaliser of SplitMix64.
func mix(hash, n uint64) uint64 {
	x := (hash ^ n) + 0x9e3779b97f4a7c15 + hash<<6
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
