package stage

import (
	"math"
	"math/bits"
	"slices"

	"github.com/braid/braid/event"
)

// rank is a place in merged order: by index, then by input.
type rank struct {
	at    event.Index
	input int
}

// last comes after every real rank.
var last = rank{math.MaxInt64, math.MaxInt}

func (r rank) before(other rank) bool {
	return r.at < other.at || r.at == other.at && r.input < other.input
}

// tournament keeps the lowest of one rank per input. It is a complete binary
// tree with its root at 1, and each node holds the lower of its children.
type tournament []rank

func newTournament(inputs int) tournament {
	return slices.Repeat(tournament{last}, 2<<bits.Len(uint(max(inputs, 1)-1)))
}

func (t tournament) lowest() rank { return t[1] }

func (t tournament) set(input int, r rank) {
	for i := len(t)/2 + input; i > 0 && t[i] != r; i /= 2 {
		t[i] = r
		if sibling := t[i^1]; i > 1 && sibling.before(r) {
			r = sibling
		}
	}
}

// through yields, in input order, the inputs under node i that rank no later
// than limit.
func (t tournament) through(limit rank, i int, yield func(int) bool) bool {
	switch {
	case t[i] == last || limit.before(t[i]):
		return true
	case i >= len(t)/2:
		return yield(t[i].input)
	}
	return t.through(limit, 2*i, yield) && t.through(limit, 2*i+1, yield)
}
