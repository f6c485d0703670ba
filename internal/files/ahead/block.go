// Package ahead cuts and parses a chunk of rows at once, before its reader comes to them
// and on other goroutines where it can.
//
// It decides nothing. A [Block] holds only answers that depend on no other row, and leaves
// out every row and cell that is at all unusual. The reader takes those as it would with no
// block, so that events, errors and places are the same either way.
package ahead

import (
	"math"

	"github.com/braid/braid/internal/files/lines"
	"github.com/braid/braid/internal/files/number"
	"github.com/braid/braid/internal/files/stamp"
	"github.com/braid/braid/internal/files/syntax"
)

// Kind is what a cell is read as.
type Kind uint8

// The kinds. Those in front of Text are held as numbers.
const (
	Float Kind = iota // its bits
	Int
	Time // nanoseconds since 1970
	Text
	Kinds
)

// None stands among numbers for a cell that was left to the reader. Among texts, "" does.
const None = math.MinInt64

// Plan says what to prepare. It does not change once a queue has it.
type Plan struct {
	CSV *syntax.CSV // nil for JSON Lines
	// Columns and Refuse are those of [syntax.JSONCutter.Cut].
	Columns []syntax.Column
	Refuse  func(keys []string) bool

	Numbers number.Parser
	Fields  []Field
}

// Field is a column that the reader uses.
type Field struct {
	Slot  int // the reader's own number for it
	Cell  int // its position in a row of the grid
	Kinds [Kinds]bool
	// Loose is that of the [stamp.RFC3339] that reads its times.
	Loose bool
}

// Block is the prepared rows of one chunk.
type Block struct {
	syntax.Grid
	Plan *Plan
	// Values has an entry for each of the plan's fields.
	Values []Values

	chunk lines.Chunk
	done  chan struct{} // is sent to when the block is ready
}

// Values is a field's value in each row of a grid. A kind that was not prepared has none.
type Values struct {
	Numbers [Text][]int64
	Texts   []string // which share no memory with the chunk
}

// worker is the scratch space of a goroutine that prepares blocks.
type worker struct {
	csv   syntax.CSVCutter
	json  syntax.JSONCutter
	texts map[int]*interner // by slot
}

func (w *worker) prepare(b *Block) {
	plan, text := b.Plan, b.chunk.Lines()
	if !Suits(b.chunk) {
		text = ""
	}
	if plan.CSV != nil {
		w.csv.Cut(&b.Grid, plan.CSV, text)
	} else {
		w.json.Cut(&b.Grid, plan.Columns, plan.Refuse, text)
	}
	b.Values = resize(b.Values, len(plan.Fields))
	var lastTimes []int64
	var last Field // whose times those are
	for i, f := range plan.Fields {
		v := &b.Values[i]
		for kind, wanted := range f.Kinds {
			rows := 0
			if wanted {
				rows = len(b.Rows)
			}
			if Kind(kind) == Text {
				v.Texts = resize(v.Texts, rows)
			} else {
				v.Numbers[kind] = resize(v.Numbers[kind], rows)
			}
		}
		b.floats(v.Numbers[Float], f.Cell)
		b.ints(v.Numbers[Int], f.Cell)
		if times := v.Numbers[Time]; len(times) > 0 {
			b.times(times, f, lastTimes, last)
			lastTimes, last = times, f
		}
		if len(v.Texts) > 0 {
			b.texts(v.Texts, f.Cell, w.interner(f.Slot))
		}
	}
}

// Suits reports whether a chunk is worth a block, and makes one of a modest size.
func Suits(chunk lines.Chunk) bool {
	n := len(chunk.Lines())
	return n >= 4<<10 && n <= 512<<10 && !chunk.HasNUL()
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}

func (w *worker) interner(slot int) *interner {
	if w.texts == nil {
		w.texts = map[int]*interner{}
	}
	if w.texts[slot] == nil {
		w.texts[slot] = new(interner)
	}
	return w.texts[slot]
}

func (b *Block) floats(to []int64, cell int) {
	quoted, bare := b.Plan.Numbers, b.Plan.Numbers
	if b.Plan.CSV == nil {
		bare.Decimal = '.' // JSON's own numbers have a point, whatever its strings have
	}
	failures := 0
	for i := range to {
		to[i] = None
		s, parser := b.Cells[i*b.Width+cell], &bare
		if s.Quoted() {
			parser = &quoted
		}
		if s.Escaped() || !b.Has(s) || failures > maxFailures {
			continue
		}
		if v, err := parser.Float(b.Text[s.From():s.To()]); err == nil {
			to[i] = int64(math.Float64bits(v))
		} else {
			failures++
		}
	}
}

// maxFailures ends the work on a column whose numbers need the reader, as amounts with a currency's code do.
const maxFailures = 16

func (b *Block) ints(to []int64, cell int) {
	for i := range to {
		s := b.Cells[i*b.Width+cell]
		n, ok := number.PlainInt(b.Text[s.From():s.To()])
		if !ok {
			n = None
		}
		to[i] = n
	}
}

// times is also given those of another field, which may be nil. The index is often a field too.
func (b *Block) times(to []int64, f Field, others []int64, other Field) {
	format := stamp.RFC3339{Loose: f.Loose}
	for i := range to {
		s := b.Cells[i*b.Width+f.Cell]
		if others != nil && f.Loose == other.Loose && s == b.Cells[i*b.Width+other.Cell] {
			to[i] = others[i]
			continue
		}
		n, ok := format.Parse(b.Text[s.From():s.To()])
		if !ok {
			n = None
		}
		to[i] = n
	}
}
