package keyed

import (
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// results is room for what a shard emits: in the stage's output, or else its own.
type results struct {
	index         []event.Index // as long as the room
	values        unsafe.Pointer
	n             int
	size, valueAt uintptr
	keys          *keyType
	to            *outlet
	own           bool
}

// add adds a result with a key, and returns the place for its value.
func (r *results) add(at event.Index, key unsafe.Pointer) unsafe.Pointer {
	if r.n == len(r.index) {
		r.makeRoom(1)
	}
	result := unsafe.Add(r.values, uintptr(r.n)*r.size)
	r.index[r.n] = at
	r.n++
	switch r.keys.kind {
	case stringKey:
		*(*string)(result) = *(*string)(key)
	case wordKey:
		*(*uint64)(result) = *(*uint64)(key)
	case otherKey:
		r.keys.typ.Copy(result, key)
	}
	return unsafe.Add(result, r.valueAt)
}

func (r *results) all() untyped.Slice { return r.to.typ.Slice(r.values, len(r.index)) }

// makeRoom makes room for n more results. In the stage's output, that may wait for its readers.
func (r *results) makeRoom(n int) {
	switch {
	case n <= len(r.index)-r.n:
	case r.own:
		room := r.to.typ.Make(max(r.n+n, 2*len(r.index)))
		room.CopyFrom(r.all().Range(0, r.n))
		r.index, r.values = append(r.index[:r.n], make([]event.Index, room.Len()-r.n)...), room.At(0)
	default:
		// The room doubles, so that few results take little and many take few calls.
		const first, most = 4, 1024
		wanted := min(max(2*len(r.index), first), most, r.to.BatchSize())
		r.commit()
		r.index, r.values = r.to.reserve(max(n, wanted))
	}
}

// commit hands the results in the stage's output over to it.
func (r *results) commit() {
	n := r.n
	r.index, r.values, r.n = nil, nil, 0
	if n > 0 {
		r.to.Commit(n)
	}
}

// discard removes the first n results of its own.
func (r *results) discard(n int) {
	if n == 0 {
		return
	}
	copy(r.index, r.index[n:r.n])
	r.all().CopyFrom(r.all().Range(n, r.n))
	r.all().Range(r.n-n, r.n).Release()
	r.n -= n
}
