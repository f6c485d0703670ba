package codec

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"
)

// Custom is a type that chooses its own saved form. Its pointer has the methods.
// A struct that embeds such a type is saved field by field, whatever methods it
// has.
type Custom interface {
	SaveState(e *Encoder)
	LoadState(d *Decoder)
}

// Encoder gathers saved values. After an error it ignores what it is given.
type Encoder struct {
	walk
	sharing
	buf     []byte
	layouts []string
	numbers map[*plan]int // places in layouts
	recent  [8]recentPlan
	words   map[string]int
	shares  map[ref]int // see AppendShared

	repeated map[ref]bool // those of them that the first pass found twice
	spare    path         // spares each state an allocation
	apart    bool         // layouts and words are listed at the end; see records.go

	digester   *digester // if the values are wanted only for their checksum
	asReleased bool      // see ReleasedSum
}

// recentPlan spares a key table two map lookups for each key and state it puts.
type recentPlan struct {
	typ    reflect.Type
	plan   *plan
	number int
}

// Marshal returns the saved form of *v.
func Marshal(v any) ([]byte, error) { return Append(nil, v) }

// Append is Marshal onto the end of buf.
func Append(buf []byte, v any) ([]byte, error) {
	return encode(buf, func(e *Encoder) { Put(e, v) })
}

// AppendShared is Append for events, of which many may hold one map or long slice. That is saved
// once, and they share it again.
func AppendShared(buf []byte, v any) ([]byte, error) {
	return encode(buf, func(e *Encoder) {
		e.share()
		Put(e, v)
	})
}

func (e *Encoder) share() {
	e.announce(sharedMark)
	e.shares = map[ref]int{}
}

// sharedMark is put before such a value.
var sharedMark = &plan{layout: "shared"}

// worthSharing reports whether a map or slice is looked for among those that were saved.
func (r ref) worthSharing() bool {
	return r.isMap || r.len > 0 && uintptr(r.len)*r.elem.typ.Size() >= 64
}

// repeat begins a map or slice of a shared value: with 0, with 1 if it may come again,
// or else with 2 plus the number of the earlier one that it is. It reports whether it is that.
func (e *Encoder) repeat(to ref) bool {
	if e.shares == nil {
		return false
	}
	number, seen := e.shares[to]
	if seen && e.apart && !e.second {
		// Of records, only those that are referred into must be read. A second pass knows which.
		e.again = true
		put(&e.repeated, to, true)
	}
	if !seen && to.at != nil && to.worthSharing() && (!e.apart || !e.second || e.repeated[to]) {
		e.shares[to] = len(e.shares) + 1
		e.founds = e.founds || e.second
		e.Len(1)
		return false
	}
	e.Len(number + bit(seen))
	return seen
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// encode appends what save puts. It calls save again if states turn out to share memory.
func encode(buf []byte, save func(*Encoder)) ([]byte, error) {
	e := &Encoder{buf: buf}
	save(e)
	shared := slices.DeleteFunc(merge(e.found), func(r region) bool { return r.refs == 1 })
	if e.err == nil && (len(shared) > 0 || e.again) {
		e = &Encoder{buf: e.buf[:len(buf)], sharing: sharing{second: true, shared: shared}, repeated: e.repeated}
		save(e)
	}
	return e.buf, e.err
}

// Put saves *v.
func Put(e *Encoder, v any) {
	pointer := reflect.ValueOf(v)
	e.PutAt(pointer.Type().Elem(), pointer.UnsafePointer())
}

// PutAt is Put for the value of a type that lies at an address.
func (e *Encoder) PutAt(t reflect.Type, at unsafe.Pointer) {
	for i := range e.recent {
		if r := &e.recent[i]; r.typ == t {
			e.putPlan(r.plan, at)
			return
		}
	}
	e.putPlan(planFor(t), at)
}

func (e *Encoder) putPlan(p *plan, at unsafe.Pointer) {
	switch {
	case e.err != nil:
	case e.digester != nil:
		e.digester.value(p, at)
	default:
		e.announce(p)
		outer := e.targets.open()
		p.save(e, at)
		e.targets.close(outer)
	}
}

// announce writes the number of a layout, with its text if that is new.
func (e *Encoder) announce(p *plan) {
	e.reserve(64)
	for i := range e.recent {
		if r := &e.recent[i]; r.plan == p {
			e.Len(r.number)
			return
		}
	}
	number, known := e.numbers[p]
	if !known {
		number = slices.Index(e.layouts, p.layout)
	}
	if number < 0 {
		number = len(e.layouts)
		e.layouts = append(e.layouts, p.layout)
		e.Len(number)
		e.introduce(p.layout)
	} else {
		e.Len(number)
	}
	put(&e.numbers, p, number)
	e.recent[number%len(e.recent)] = recentPlan{p.typ, p, number}
}

// word saves a text that may come many times: its number and, the first time, itself.
func (e *Encoder) word(s string) {
	number, known := e.words[s]
	if known {
		e.Len(number)
		return
	}
	e.Len(len(e.words))
	e.introduce(s)
	put(&e.words, s, len(e.words))
}

// introduce saves the text of a number that is new.
func (e *Encoder) introduce(s string) {
	if !e.apart {
		e.text(s)
	}
}

// Len saves the number of items that follow. Each must be put, so that loading
// can tell a damaged number by the bytes that are left.
func (e *Encoder) Len(n int) { e.unsigned(uint64(n)) }

// Int saves a number, with no layout.
func (e *Encoder) Int(n int64) { e.signed(n) }

// Summing reports whether the values are wanted only for their checksum.
func (e *Encoder) Summing() bool { return e.digester != nil }

func (e *Encoder) unsigned(n uint64) { e.buf = binary.AppendUvarint(e.buf, n) }

func (e *Encoder) text(s string) {
	e.Len(len(s))
	e.buf = append(e.buf, s...)
}

// reserve makes room for n bytes by doubling, which copies a large state far
// fewer times than append does.
func (e *Encoder) reserve(n int) {
	if n > cap(e.buf)-len(e.buf) {
		e.buf = slices.Grow(e.buf, len(e.buf)+n)
	}
}
