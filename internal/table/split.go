package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"strings"

	"github.com/braid/braid/internal/lines"
)

var errTooWide = fmt.Errorf("the row has more than the limit of %d columns", MaxColumns)

// splitter cuts CSV records into cells. encoding/csv parses every record that
// has a quote; the others only need cutting at each separator.
type splitter struct {
	separator rune
	// gap, unless it is 0, makes any run of at least so many spaces one separator.
	gap    int
	sep    string
	feed   feeder
	buffer *bufio.Reader
	csv    *csv.Reader
	fed    int // lines given to csv before this record
}

func newSplitter(separator rune, gap int) *splitter {
	s := &splitter{separator: separator, gap: gap, sep: string(separator)}
	s.feed.sep = s.sep
	s.buffer = bufio.NewReader(&s.feed)
	s.csv = csv.NewReader(s.buffer)
	s.csv.Comma = separator
	s.csv.FieldsPerRecord = -1
	s.csv.ReuseRecord = true
	s.csv.TrimLeadingSpace = separator != '\t' && separator != ' ' || gap > 0
	return s
}

// next reads one record, which may be empty.
func (s *splitter) next(cur *lines.Cursor, r *row) error {
	line, err := cur.Next()
	r.line, r.text, r.quoted = cur.Line, line, r.quoted[:0]
	if err != nil {
		return err
	}
	if cur.MayHaveQuote() && strings.IndexByte(line, '"') >= 0 {
		return s.unquote(cur, r)
	}
	if s.gap > 0 {
		r.cells = cutAligned(r.cells[:0], line, s.gap)
		if len(r.cells) > MaxColumns {
			return BadRow{errTooWide}
		}
		return nil
	}
	if len(line) >= MaxColumns && strings.Count(line, s.sep) >= MaxColumns {
		return BadRow{errTooWide}
	}
	cells := r.cells[:0]
	for {
		var end int
		if len(s.sep) == 1 {
			end = strings.IndexByte(line, s.sep[0])
		} else {
			end = strings.Index(line, s.sep)
		}
		if end < 0 {
			r.cells = append(cells, line)
			return nil
		}
		cells, line = append(cells, line[:end]), line[end+len(s.sep):]
	}
}

func (s *splitter) unquote(cur *lines.Cursor, r *row) error {
	// Spaces are only tried as a separator, which must not wait on an open quote.
	if s.gap > 0 && strings.Count(r.text, `"`)%2 == 1 {
		return BadRow{csv.ErrQuote}
	}
	ahead := *cur
	record, err := s.parse(&ahead, r.text)
	if errors.Is(err, csv.ErrBareQuote) && len(s.feed.lines) == 1 && len(r.text) < MaxColumns {
		// An inch mark, as in 5" pipe, is text as long as it opens no cell.
		s.csv.LazyQuotes = true
		record, err = s.parse(&ahead, r.text)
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
	case errors.Is(err, csv.ErrQuote), errors.Is(err, csv.ErrBareQuote), errors.Is(err, errTooWide), errors.Is(err, errOpenQuote):
		return BadRow{err}
	case errors.Is(err, lines.ErrWouldWait):
		cur.Unread(r.text) // the record is read again once all of it is there
		return err
	case err != nil:
		return err
	}
	*cur = ahead
	r.text, r.cells = strings.Join(s.feed.lines, "\n"), append(r.cells[:0], record...)
	for i := range record {
		line, column := s.csv.FieldPos(i)
		r.quoted = append(r.quoted, strings.HasPrefix(s.feed.lines[line-s.fed-1][column-1:], `"`))
	}
	if last := len(r.cells) - 1; s.gap > 0 && r.cells[last] == "" && !r.quoted[last] {
		r.cells, r.quoted = r.cells[:last], r.quoted[:last] // spaces end the line
	}
	return nil
}

func (s *splitter) parse(cur *lines.Cursor, first string) ([]string, error) {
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
		return errTooWide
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
