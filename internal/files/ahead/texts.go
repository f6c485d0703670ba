package ahead

import (
	"math/bits"

	"github.com/braid/braid/internal/base/slab"
	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/syntax"
)

const (
	internBits  = 11  // a table has 1<<internBits entries
	maxInterned = 256 // bytes in a text
	// internRest is for how many blocks a column whose texts seldom repeat is only copied.
	internRest = 64
)

// interner copies the texts of one column, and gives the same copy again for one that it
// has seen lately. That spares the collector, and makes equal keys quick to compare.
type interner struct {
	copies slab.Texts
	table  [1 << internBits]interned

	asked, missed int
	resting       int // blocks to go
}

// interned is a text with its first and last bytes, which are all of a short one.
type interned struct {
	head, tail uint64
	text       string
}

// begin settles whether to look for repeats in a block of so many rows. A search that
// often fails costs more than the copies that it saves.
func (in *interner) begin(rows int) {
	if in.asked >= 2<<internBits {
		if in.missed > in.asked/4 {
			in.resting = internRest
		}
		in.asked, in.missed = 0, 0
	}
	if in.resting = max(in.resting-1, 0); in.resting == 0 {
		in.asked += rows
	}
}

func (b *Block) texts(to []string, cell int, in *interner) {
	all, cells, width := b.Text, b.Cells, b.Width
	if in.begin(len(to)); in.resting > 0 {
		for i := range to {
			s := cells[i*width+cell]
			text := all[s.From():s.To()]
			if s.Escaped() || !isPlain(text) {
				text = b.text(s)
			}
			to[i] = in.copies.Clone(text)
		}
		return
	}
	for i := range to {
		s := cells[i*width+cell]
		from, n := s.From(), s.To()-s.From()
		if uint(n-1) >= maxInterned || s.Escaped() || from+8 > len(all) {
			to[i] = in.copies.Clone(b.text(s))
			continue
		}
		// Lengths vary at random, so the bytes past a short text are shifted out with no branch.
		text, last := all[from:from+n], max(n-8, 0)
		past := uint(8*(last+8-n)) % 64
		head, tail := number.Load(all[from:from+8])<<past, number.Load(all[from+last:from+last+8])<<past
		middle := number.Load(all[from+last/2:from+last/2+8]) << past
		const odd = 0x9e3779b97f4a7c15
		high, low := bits.Mul64(head^odd, (tail+uint64(n)+bits.RotateLeft64(middle, 29))^(odd>>1))
		e := &in.table[(high^low)*odd>>(64-internBits)]
		switch {
		case e.head == head && e.tail == tail && len(e.text) == n && (n <= 16 || e.text == text):
		case isPlain(text):
			in.missed++
			*e = interned{head, tail, in.copies.Clone(text)}
		default:
			to[i] = in.copies.Clone(b.text(s))
			continue
		}
		to[i] = e.text
	}
}

// isPlain reports a cell that every format takes for the text that it is, in quotes or not.
func isPlain(s string) bool {
	return s != "" && s[0]-'(' <= '~'-'(' && s[len(s)-1]-'!' <= '~'-'!' && s != "null"
}

// text returns the text that a cell stands for.
func (b *Block) text(s syntax.Span) string {
	if b.Plan.CSV != nil {
		return b.Plan.CSV.Text(b.Cell(s))
	}
	return new(syntax.JSON).Text(b.Cell(s))
}
