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

// Sum adds values to a checksum that starts at 0. It covers all that would be saved of
// them, and depends on no address, on no map's order, and not on how the values are
// shared out over calls.
func Sum[T any](sum uint32, values ...T) uint32 {
	return planOf[T]().sum(sum, unsafe.Pointer(unsafe.SliceData(values)), len(values), nil)
}

// SumOf is the [Sum] of a value that must not be copied.
func SumOf[T any](v *T) uint32 { return planOf[T]().sum(0, unsafe.Pointer(v), 1, nil) }

// Sums returns the [Sum] of the first i values, for each i from 0 to all.
func Sums[T any](values []T) []uint32 {
	sums := make([]uint32, len(values)+1)
	planOf[T]().sum(0, unsafe.Pointer(unsafe.SliceData(values)), len(values), sums[1:])
	return sums
}

var digesters = sync.Pool{New: func() any { return newDigester() }}

// sum adds n values to a checksum, and notes it after each if there is room for that.
func (p *plan) sum(sum uint32, first unsafe.Pointer, n int, each []uint32) uint32 {
	if p.raw > 0 && each == nil {
		return crc32.Update(sum, castagnoli, bytesAt(first, n*p.raw))
	}
	g := digesters.Get().(*digester)
	defer digesters.Put(g)
	for i := range n {
		g.value(p, p.nth(first, i))
		if each != nil || len(g.buf) > 1<<12 || i == n-1 {
			sum, g.buf = crc32.Update(sum, castagnoli, g.buf), g.buf[:0]
		}
		if each != nil {
			each[i] = sum
		}
		if g.cyclic { // the sums in a cycle depend on where it was entered
			g.sums, g.cyclic = nil, false
		}
		g.err = nil
	}
	g.sums = nil
	return sum
}

// digester writes values in a form that is fit only for a checksum.
type digester struct {
	Encoder
	shallow bool           // a reference counts by its address, not by what it leads to
	sums    map[ref]uint32 // of the targets so far; 0 for one that is under way
	cyclic  bool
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
	switch {
	case g.shallow:
		g.unsigned(uint64(uintptr(to.at)))
	case !to.isMap && to.elem.flat:
		g.run(to.elem, to.at, to.len)
	default:
		sum, known := g.sums[to]
		g.cyclic = g.cyclic || known && sum == 0
		if !known {
			if g.sums == nil {
				g.sums = map[ref]uint32{}
			}
			g.sums[to] = 0
			sum = g.sumOf(func() { g.target(to) })
			g.sums[to] = sum
		}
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
	if g.shallow || p.key.flat && p.elem.flat {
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
		return p.sum(0, at, 1, nil)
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
