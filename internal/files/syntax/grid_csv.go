package syntax

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/braid/braid/internal/files/number"
)

// CSVCutter makes the grids of a CSV file. It holds the scratch space of one goroutine.
type CSVCutter struct{ separators []uint32 }

// HasGrids reports whether the file's rows can be ordinary ones.
func (f *CSV) HasGrids() bool { return f.plain && f.Width > 0 }

// Cut makes g the grid of text, which is lines of f with no zero byte. It only reads f's layout.
func (c *CSVCutter) Cut(g *Grid, f *CSV, text string) {
	g.reset(text, f.Width, false)
	separators := c.find(text, byte(f.Separator))
	quote := len(text) // the next one
	if f.Quotes != NoQuotes {
		quote = nextQuote(text, 0)
	}
	var end int
	for start := 0; start < len(text); start = end + 1 {
		end = start + strings.IndexByte(text[start:], '\n')
		n := len(g.Cells)
		g.Cells = slices.Grow(g.Cells, f.Width)
		cells := g.Cells[n : n+f.Width]
		var ok bool
		if quote < end {
			ok = cutQuoted(cells, text[:end], start, quote, separators)
			quote = nextQuote(text, end)
		} else if ok = cutPlain(cells, start, end, separators); ok {
			separators = separators[f.Width-1:]
		}
		for int(separators[0]) < end {
			separators = separators[1:]
		}
		if ok && f.isOrdinary(text, cells) {
			g.Rows, g.Cells = append(g.Rows, Span{uint32(start), uint32(end)}), g.Cells[:n+f.Width]
		}
	}
}

// isOrdinary reports whether Read would take a row of the right width with no closer look.
func (f *CSV) isOrdinary(text string, cells []Span) bool {
	if f.Names != nil && len(cells) > len(f.Names) {
		if slices.ContainsFunc(cells[len(f.Names):], func(s Span) bool { return s.From() != s.To() }) {
			return false
		}
	}
	for i, s := range cells {
		if text[s.from]-'0' < 10 && s.From() < s.To() {
			return i == 0 || !f.numbered
		}
	}
	return false
}

func nextQuote(text string, from int) int {
	if i := strings.IndexByte(text[from:], '"'); i >= 0 {
		return from + i
	}
	return len(text)
}

// find returns the position of each separator in text, and then its length. Cells are
// too short for a search each, so it makes a bit for each of 64 bytes, with no branch.
func (c *CSVCutter) find(text string, separator byte) []uint32 {
	if c.separators == nil {
		c.separators = make([]uint32, 0, strings.Count(text, string(separator))*9/8+1)
	}
	found, pattern := c.separators[:0], uint64(separator)*0x0101010101010101
	at := 0
	for ; at+64 <= len(text); at += 64 {
		s := text[at : at+64]
		_ = s[63]
		mask := zeroBytes(number.Load(s[0:8])^pattern) | zeroBytes(number.Load(s[8:16])^pattern)<<8 |
			zeroBytes(number.Load(s[16:24])^pattern)<<16 | zeroBytes(number.Load(s[24:32])^pattern)<<24 |
			zeroBytes(number.Load(s[32:40])^pattern)<<32 | zeroBytes(number.Load(s[40:48])^pattern)<<40 |
			zeroBytes(number.Load(s[48:56])^pattern)<<48 | zeroBytes(number.Load(s[56:64])^pattern)<<56
		for ; mask != 0; mask &= mask - 1 {
			found = append(found, uint32(at+bits.TrailingZeros64(mask)))
		}
	}
	for ; at < len(text); at++ {
		if text[at] == separator {
			found = append(found, uint32(at))
		}
	}
	c.separators = append(found, uint32(len(text)))
	return c.separators
}

// zeroBytes returns a number whose bit i says that byte i of x is 0. The sum sets the high
// bit of every other byte, and the product moves the eight high bits side by side.
func zeroBytes(x uint64) uint64 {
	const low = 0x7f7f7f7f7f7f7f7f
	return ^(x&low + low | x | low) * 0x0002040810204081 >> 56
}

// cutPlain fills cells from a line with no quotes, if it has just that many.
func cutPlain(cells []Span, start, end int, separators []uint32) bool {
	last := len(cells) - 1
	if last >= len(separators) || int(separators[last]) < end || last > 0 && int(separators[last-1]) > end {
		return false
	}
	from := uint32(start)
	for i, to := range separators[:last] {
		cells[i], from = Span{from, to}, to+1
	}
	cells[last] = Span{from, uint32(end)}
	return true
}

// cutQuoted is cutPlain for the last line of text, which has its first quote at quote.
// Each quote must be in a cell that has nothing around its own.
func cutQuoted(cells []Span, text string, at, quote int, separators []uint32) bool {
	for i := range cells {
		if at > len(text) {
			return false
		}
		end := min(int(separators[0]), len(text))
		switch {
		case at == quote && at < len(text):
			flags := uint32(spanQuoted)
			for quote = nextQuote(text, at+1); quote+1 < len(text) && text[quote+1] == '"'; flags |= spanEscaped {
				quote = nextQuote(text, quote+2)
			}
			for int(separators[0]) < quote {
				separators = separators[1:]
			}
			if end = min(int(separators[0]), len(text)); end != quote+1 {
				return false
			}
			cells[i] = Span{uint32(at + 1), uint32(quote) | flags}
			if quote = end + 1; quote >= len(text) || text[quote] != '"' {
				quote = nextQuote(text, end)
			}
		case quote < end, at < end && text[at]-'!' > '~'-'!' && startsWithSpace(text[at:]): // which Read may trim
			return false
		default:
			cells[i] = Span{uint32(at), uint32(end)}
		}
		at, separators = end+1, separators[1:]
	}
	return at > len(text)
}

func startsWithSpace(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsSpace(r)
}
