package export

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"strconv"

	"github.com/braid/braid/internal/files/flat"
)

// KeepNumbers writes as numbers the indexes inside a value, and errors whose type is
// a number. Files that are still being added to have them so, and a column must not
// change its type part of the way down.
func (e *Encoder) KeepNumbers(keep bool) { e.style.numbers = keep }

// HasNumbers reports whether the first rows of a file have numbers where the encoder
// would write times or errors' texts. names are those from [Encoder.Begin].
func (e *Encoder) HasNumbers(file io.Reader, names []string) bool {
	column := len(names) - len(flat.Names(e.table.Fields, nil)) // past the index
	watched := map[int]string{}
	for _, f := range e.table.Fields {
		if f.Cell == flat.Index && e.style.times || f.Cell == flat.Error && isNumber(flat.Pointee(f.Type)) {
			watched[column] = names[column]
		}
		if f.Cell == flat.Row {
			column += f.Width
		} else {
			column++
		}
	}
	if len(watched) == 0 {
		return false
	}
	const enough = 16 << 20 // the longest line that the sources read
	cells := csvCells
	if e.style.json {
		cells = jsonCells
	}
	for cell := range cells(io.LimitReader(file, enough), watched) {
		if cell != "" && cell != e.style.null {
			_, err := strconv.ParseFloat(cell, 64)
			return err == nil
		}
	}
	return false
}

// csvCells iterates over the cells of some columns, up to the first fault.
func csvCells(file io.Reader, columns map[int]string) iter.Seq[string] {
	return func(yield func(string) bool) {
		r := csv.NewReader(file)
		r.LazyQuotes = true
		_, err := r.Read() // the header
		for err == nil {
			var row []string
			row, err = r.Read()
			for i, cell := range row {
				if columns[i] != "" && !yield(cell) {
					return
				}
			}
		}
	}
}

// jsonCells is [csvCells] for JSON Lines. A string keeps its quotes.
func jsonCells(file io.Reader, columns map[int]string) iter.Seq[string] {
	return func(yield func(string) bool) {
		lines := bufio.NewReader(file)
		for {
			line, err := lines.ReadBytes('\n')
			var members map[string]json.RawMessage
			_ = json.Unmarshal(line, &members) // a line that is no object has no members
			for _, name := range columns {
				if !yield(string(members[name])) {
					return
				}
			}
			if err != nil {
				return
			}
		}
	}
}
