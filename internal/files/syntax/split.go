package syntax

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/braid/braid/internal/files/lines"
)

// ErrTooWide is the error for a row with more than [MaxColumns].
var ErrTooWide = fmt.Errorf("the row has more than the limit of %d columns", MaxColumns)

// Splitter cuts CSV records into cells. encoding/csv parses every record that
// has a quote; the others only need cutting at each separator.
type Splitter struct {
	gap    int // as in a Layout
	quotes Quotes
	sep    string
	feed   feeder
	buffer *bufio.Reader
	csv    *csv.Reader
	fed    int // lines given to csv before this record
}

// NewSplitter returns a splitter for these fields of a [Layout].
func NewSplitter(separator rune, gap int, quotes Quotes) *Splitter {
	s := &Splitter{gap: gap, quotes: quotes, sep: string(separator)}
	s.feed.sep = s.sep
	s.buffer = bufio.NewReader(&s.feed)
	s.csv = csv.NewReader(s.buffer)
	s.csv.Comma = separator
	s.csv.FieldsPerRecord = -1
	s.csv.ReuseRecord = true
	s.csv.TrimLeadingSpace = separator != '\t' && separator != ' ' || gap > 0
	return s
}

// Next reads one record of any width, which may be empty.
func (s *Splitter) Next(cur *lines.Cursor, r *Row) error {
	line, err := cur.Next()
	r.begin(cur, line)
	if err != nil {
		return err
	}
	return s.split(cur, r, nil)
}

// begin starts a CSV record with its first line.
func (r *Row) begin(cur *lines.Cursor, line string) {
	r.Line, r.Text, r.Cells, r.quoted, r.Wordy = cur.Line, line, r.Cells[:0], r.quoted[:0], false
}

// split cuts the record into cells. If file is not nil, it judges the quotes.
func (s *Splitter) split(cur *lines.Cursor, r *Row, file *CSV) (err error) {
	if s.quotes != NoQuotes && strings.IndexByte(r.Text, '"') >= 0 {
		return s.unquote(cur, r, file)
	}
	r.Cells, err = s.cut(r.Cells, r.Text)
	return err
}

// cut appends the cells of a line, with no regard to quotes.
func (s *Splitter) cut(cells []string, line string) ([]string, error) {
	if s.gap > 0 {
		if cells = cutAligned(cells, line, s.gap); len(cells) > MaxColumns {
			return cells, BadRow{ErrTooWide}
		}
		return cells, nil
	}
	if len(line) >= MaxColumns && strings.Count(line, s.sep) >= MaxColumns {
		return cells, BadRow{ErrTooWide}
	}
	if len(s.sep) == 1 {
		return cutAt(cells, line, s.sep[0]), nil
	}
	return slices.AppendSeq(cells, strings.SplitSeq(line, s.sep)), nil
}

// cutAt appends the cells of a line that one byte parts.
func cutAt(cells []string, line string, separator byte) []string {
	for {
		end := strings.IndexByte(line, separator)
		if end < 0 {
			return append(cells, line)
		}
		cells, line = append(cells, line[:end]), line[end+1:]
	}
}

// cutAligned appends the cells of a line that runs of at least gap spaces part.
// A tab is such a run too. It stops once there are too many.
func cutAligned(cells []string, line string, gap int) []string {
	line = strings.Trim(line, " \t")
	start := 0
	for i := 0; i < len(line) && len(cells) < MaxColumns; i++ {
		if line[i] != ' ' && line[i] != '\t' {
			continue
		}
		next := len(line) - len(strings.TrimLeft(line[i:], " \t"))
		if next-i >= gap || line[i] == '\t' {
			cells, start = append(cells, line[start:i]), next
		}
		i = next
	}
	return append(cells, line[start:])
}

func (s *Splitter) unquote(cur *lines.Cursor, r *Row, file *CSV) error {
	// Spaces are only tried as a separator, which must not wait on an open quote.
	if s.gap > 0 && strings.Count(r.Text, `"`)%2 == 1 {
		return strayQuote(csv.ErrQuote)
	}
	ahead := *cur
	record, err := s.parse(&ahead, r.Text)
	if errors.Is(err, csv.ErrBareQuote) && len(s.feed.lines) == 1 && len(r.Text) < MaxColumns {
		// An inch mark, as in 5" pipe, is text as long as it opens no cell.
		s.csv.LazyQuotes = true
		record, err = s.parse(&ahead, r.Text)
		s.csv.LazyQuotes = false
		if len(s.feed.lines) > 1 || s.feed.ended {
			err = csv.ErrBareQuote
		}
	}
	if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
		err = parseErr.Err
	}
	// After a bad row, reading goes on at its second line, so a stray quote
	// does not swallow the good rows below it.
	switch {
	case errors.Is(err, csv.ErrQuote), errors.Is(err, csv.ErrBareQuote), errors.Is(err, errOpenQuote):
		return strayQuote(err)
	case errors.Is(err, ErrTooWide):
		return BadRow{err}
	case errors.Is(err, lines.ErrWouldWait):
		cur.Unread(r.Text) // the record is read again once all of it is there
		return err
	case err != nil:
		return err
	case len(s.feed.lines) > 1 && file != nil && s.quotes == CheckedQuotes && file.swallows(r.Text, s.feed.lines[len(s.feed.lines)-1]):
		return BadRow{errSwallows}
	}
	*cur = ahead
	r.Text, r.Cells = strings.Join(s.feed.lines, "\n"), append(r.Cells, record...)
	for i := range record {
		line, column := s.csv.FieldPos(i)
		r.quoted = append(r.quoted, strings.HasPrefix(s.feed.lines[line-s.fed-1][column-1:], `"`))
	}
	if last := len(r.Cells) - 1; s.gap > 0 && r.Cells[last] == "" && !r.quoted[last] {
		r.Cells, r.quoted = r.Cells[:last], r.quoted[:last] // spaces end the line
	}
	return nil
}

func strayQuote(cause error) error {
	return BadRow{fmt.Errorf("%w: if quotes are ordinary text, give the option source.Quotes(false)", cause)}
}

func (s *Splitter) parse(cur *lines.Cursor, first string) ([]string, error) {
	s.feed = feeder{sep: s.sep, cursor: cur, lines: s.feed.lines[:0]}
	s.buffer.Reset(&s.feed)
	if err := s.feed.add(first); err != nil {
		return nil, err
	}
	record, err := s.csv.Read()
	if err == nil {
		line, _ := s.csv.FieldPos(0)
		s.fed = line - 1
	}
	return record, err
}

var errOpenQuote = fmt.Errorf("a quote is not closed within the limits of %d MiB and %d lines", lines.MaxLength>>20, maxCellLines)

// maxCellLines bounds the lines of one record.
const maxCellLines = 10_000

// feeder gives encoding/csv one line at a time, so that it takes no more than
// its record, and stops it at the limits.
type feeder struct {
	sep     string
	cursor  *lines.Cursor
	lines   []string
	rest    string // of the last line
	pending bool   // its line ending is yet to be given
	ended   bool
	size    int
	cells   int
	inQuote bool
}

func (f *feeder) add(line string) error {
	f.lines, f.rest, f.pending = append(f.lines, line), line, true
	if f.size += len(line); f.size > lines.MaxLength || len(f.lines) > maxCellLines {
		return errOpenQuote
	}
	for more := true; more; {
		var part string
		if part, line, more = strings.Cut(line, `"`); !f.inQuote {
			f.cells += strings.Count(part, f.sep)
		}
		f.inQuote = f.inQuote != more
	}
	if f.cells >= MaxColumns {
		return ErrTooWide
	}
	return nil
}

func (f *feeder) Read(p []byte) (int, error) {
	if !f.pending {
		line, err := f.cursor.Next()
		if err == nil {
			err = f.add(line)
		}
		if f.ended = err != nil; f.ended {
			return 0, err
		}
	}
	n := copy(p, f.rest)
	if f.rest = f.rest[n:]; n < len(p) {
		p[n], f.pending = '\n', false
		n++
	}
	return n, nil
}
