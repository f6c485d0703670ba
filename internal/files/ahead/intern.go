package ahead

import (
	"math/bits"

	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/internal/files/number"
)

const (
	internBits  = 10  // a table has 1<<internBits entries
	maxInterned = 256 // bytes in a text
	// internRest is for how many blocks a column whose texts seldom repeat is only copied.
	internRest = 64
)

// interner copies the texts of one column, and gives the same copy again for one that it
// has seen lately. That spares the collector, and makes equal keys quick to compare.
type interner struct {
	copies slab.Texts
	table  *[1 << internBits]interned

	asked, missed int
	resting       int // blocks to go
}

// interned is a text with its first and last bytes, which are all of a short one.
type interned struct {
	head, tail uint64
	text       string
}

// begin starts a block.
func (in *interner) begin() {
	if in.asked >= 2<<internBits {
		if in.missed > in.asked/2 {
			in.resting = internRest
		}
		in.asked, in.missed = 0, 0
	}
	in.resting = max(in.resting-1, 0)
	if in.table == nil {
		in.table = new([1 << internBits]interned)
	}
}

func (in *interner) clone(s string) string {
	n := len(s)
	if in.resting > 0 || n == 0 || n > maxInterned {
		return in.copies.Clone(s)
	}
	var head, tail, middle uint64
	switch {
	case n >= 8:
		head, tail, middle = number.Load(s), number.Load(s[n-8:]), number.Load(s[n/2-4:])
	case n >= 4:
		head, tail = load4(s), load4(s[n-4:])
	default:
		head = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	}
	const odd = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(head^odd, (tail+uint64(n)+bits.RotateLeft64(middle, 29))^(odd>>1))
	e := &in.table[(high^low)*odd>>(64-internBits)]
	in.asked++
	if e.head != head || e.tail != tail || len(e.text) != n || n > 16 && e.text != s {
		in.missed++
		*e = interned{head, tail, in.copies.Clone(s)}
	}
	return e.text
}

func load4(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}
