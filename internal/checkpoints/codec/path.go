package codec

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unsafe"
)

// path is the way from a state to one of its parts.
type path []step

// step is a field, an element, a map's entry, or the value in an interface.
type step struct {
	name  string // of a field, or of a type in brackets
	index int
	key   *plan
	keyAt unsafe.Pointer

	place  uint64 // of the path up to here, or 0 until that is needed
	hidden bool   // Go code would not write it, as with a pointer
}

func (p *path) push(s step) { *p = append(*p, s) }
func (p *path) pop()        { *p = (*p)[:len(*p)-1] }

// place returns a number for the path that is the same in every run, and never 0. The
// initial state's parts are known by it.
func (p path) place() uint64 {
	known := len(p)
	for known > 0 && p[known-1].place == 0 {
		known--
	}
	place := uint64(1)
	if known > 0 {
		place = p[known-1].place
	}
	for i := known; i < len(p); i++ {
		s := &p[i]
		sum := crc32.Checksum([]byte(s.name), castagnoli)
		if s.key != nil {
			sum = s.key.keySum(s.keyAt)
		}
		place = mix(place, uint64(sum)<<32^uint64(s.index)) | 1
		s.place = place
	}
	return place
}

// maxShown bounds the steps of a path in an error.
const maxShown = 24

// String writes the path as Go code would.
func (p path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case i == maxShown:
			return b.String() + "..."
		case s.hidden:
		case s.key != nil:
			fmt.Fprintf(&b, "[%.40v]", s.key.at(s.keyAt))
		case s.name == "":
			fmt.Fprintf(&b, "[%d]", s.index)
		case strings.HasPrefix(s.name, "("):
		default:
			b.WriteString("." + s.name)
		}
	}
	return b.String()
}
