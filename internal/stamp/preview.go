package stamp

import (
	"iter"
	"strings"
	"time"

	"github.com/braid/braid/internal/number"
)

// previewCells is how many cells may show how a column is spelled.
const previewCells = 1000

// Preview settles what the first cell of a column leaves open, before that is
// parsed. cells iterates over the column from that cell on. Unless it is told
// to wait, it stops at the last that has arrived.
func (p *Parser) Preview(name, first string, cells func(wait bool) iter.Seq[string]) {
	if c := &p.config; c.Layout != "" || c.Unit != 0 || c.Serial || c.Ticks {
		return
	}
	opening := func(wait bool) iter.Seq[string] {
		return func(yield func(string) bool) {
			n := 0
			for s := range cells(wait) {
				if n++; n > previewCells || !yield(unsigned(strings.TrimSpace(s))) {
					return
				}
			}
		}
	}
	first = unsigned(strings.TrimSpace(first))
	if d, ok := findDash(first); ok {
		p.previewDashes(opening(d.to > d.from))
	} else if unit := unitIn(name); unit != 0 && p.counts(unit, first, opening(false)) {
		p.unit = unit
	}
}

func (p *Parser) previewDashes(cells iter.Seq[string]) {
	var m dashMeaning
	for s := range cells {
		if d, ok := findDash(s); ok {
			m.learn(d, false)
		}
		if m.sure {
			p.dash = m
			return
		}
	}
}

// counts reports whether a column counts the unit in its name. One of whole
// numbers holds ticks, unless an option asks for times.
func (p *Parser) counts(unit time.Duration, first string, cells iter.Seq[string]) bool {
	d, numeric := number.Split(first)
	if !numeric {
		return false
	}
	switch sp, _ := p.learn(first); sp {
	case epoch:
		return unit < unitOf(len(d.Whole)) // else the digits are the better guide
	case calendar:
		return false
	case ticks:
		for s := range cells {
			if d, ok := number.Split(s); ok && !allZeros(d.Fraction) {
				return true
			}
		}
		return false
	}
	return true
}

// unsigned takes the plus sign off a number.
func unsigned(s string) string {
	if len(s) > 1 && s[0] == '+' && s[1] != '-' {
		return s[1:]
	}
	return s
}
