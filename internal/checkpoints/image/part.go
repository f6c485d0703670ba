package image

import (
	"math/bits"

	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/internal/checkpoints/vault"
)

// Part is a part of a state: a list of records, such as keys.
type Part struct {
	Kind  int        `checkpoint:"kind"` // of the state's choosing
	Where vault.Part `checkpoint:"where"`
	Count int        `checkpoint:"count"`
	// Gone has a bit for each record that no longer counts, or is empty if all do.
	Gone []uint64 `checkpoint:"gone"`
}

// Counts reports whether a record still does.
func (p *Part) Counts(record int) bool {
	return len(p.Gone) == 0 || p.Gone[record/64]>>(record%64)&1 == 0
}

// Strike makes a record count no longer.
func (p *Part) Strike(record int) {
	if len(p.Gone) == 0 {
		p.Gone = make([]uint64, (p.Count+63)/64)
	}
	p.Gone[record/64] |= 1 << (record % 64)
}

// Live returns how many records count. It is negative if the part is damaged.
func (p *Part) Live() int {
	if n := len(p.Gone); n > 0 && (n != (p.Count+63)/64 || p.Gone[n-1]>>1>>((p.Count-1)%64) != 0) {
		return -1
	}
	live := p.Count
	for _, word := range p.Gone {
		live -= bits.OnesCount64(word)
	}
	return live
}

// Parted is a state that saves only what has changed. What its [codec.Variable] saves is then
// only its head.
type Parted interface {
	// SaveParts writes the changes, and returns all the parts that it now consists of, and the
	// number of its keys. Those stay as they are until its next call.
	SaveParts(to *vault.Vault) (parts []Part, keys int64, err error)
	// LoadParts loads those, after the head.
	LoadParts(parts []Part, from *vault.Vault, with *codec.Evolution) error
	// Forget undoes a load that has failed, but for the head.
	Forget()
	// Layout is [codec.Layout] of its keys and states.
	Layout() string
	// HasLock is [codec.HasLock] of its states.
	HasLock() bool
}
