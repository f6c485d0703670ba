package sink

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// maxLine is the length of the longest line that the sources read.
const maxLine = 16 << 20

// continuation returns what must be added to a file before its next row: the
// header if it is empty, and a line ending if it lacks its last. It fails if the
// file holds another table, or ends in a line that is plainly cut off. header is
// nil for JSON Lines.
func continuation(path string, file *io.SectionReader, header []byte, columns int) ([]byte, error) {
	if file.Size() == 0 {
		return header, nil
	}
	if err := checkStart(path, file, header); err != nil {
		return nil, err
	}
	var last [1]byte
	if _, err := file.ReadAt(last[:], file.Size()-1); err != nil || last[0] == '\n' {
		return nil, err
	}
	var tail lastLine
	var err error
	if header == nil {
		tail, err = lastJSON(file)
	} else {
		tail, err = lastRow(file, columns)
	}
	if err != nil {
		return nil, err
	}
	if last[0] == 0 { // as after a power cut
		tail.fault = "it ends in a zero byte"
	}
	if tail.fault != "" {
		return nil, fmt.Errorf("the last line of %s is cut off (%s): finish it, or remove it by cutting the file to %d bytes",
			path, tail.fault, tail.start)
	}
	return []byte("\n"), nil
}

var byteOrderMark = []byte("\ufeff")

func checkStart(path string, file io.ReaderAt, header []byte) error {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, int64(len(header))+200))
	if err != nil {
		return err
	}
	start = bytes.ReplaceAll(bytes.TrimPrefix(start, byteOrderMark), []byte("\r\n"), []byte("\n"))
	first, _, _ := bytes.Cut(start, []byte("\n"))
	if !bytes.HasPrefix(append(start, '\n'), header) {
		return fmt.Errorf("%s begins with %q, not with the header %q: append to another file, or name the columns with sink.Columns",
			path, first, bytes.TrimSpace(header))
	}
	if header == nil && len(first) > 0 && !bytes.ContainsAny(first[:1], "{[ \t") && !beginsJSON(first) {
		return fmt.Errorf("%s begins with %q, which is not JSON Lines: append to another file", path, first)
	}
	return nil
}

// beginsJSON reports whether line is a JSON value, or the start of one.
func beginsJSON(line []byte) bool {
	var value json.RawMessage
	return json.Valid(line) || errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(&value), io.ErrUnexpectedEOF)
}

// lastLine is a file's last line, which has no line ending.
type lastLine struct {
	start int64
	fault string // why it cannot be whole, if that is plain
}

func lastJSON(file *io.SectionReader) (lastLine, error) {
	end := make([]byte, min(file.Size(), maxLine+1))
	if _, err := file.ReadAt(end, file.Size()-int64(len(end))); err != nil {
		return lastLine{}, err
	}
	line := end[bytes.LastIndexByte(end, '\n')+1:]
	tail := lastLine{start: file.Size() - int64(len(line))}
	text := bytes.TrimSpace(bytes.TrimPrefix(line, byteOrderMark))
	if len(text) > 0 && len(line) <= maxLine && !json.Valid(text) {
		tail.fault = "it is not whole JSON"
	}
	return tail, nil
}

// lastRow reads a CSV file from its start, since nothing else can tell a line
// break inside quotes from one that ends a row.
func lastRow(file *io.SectionReader, columns int) (tail lastLine, _ error) {
	r := bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), 64<<10)
	cells, blank := 1, true
	// A quote opens only at the start of a cell, or right after the one that
	// closed, where the two stand for a quote in the text.
	quoted, mayOpen := false, true
	for at := range file.Size() {
		c, err := r.ReadByte()
		if err != nil {
			return tail, err
		}
		blank = blank && (c == ' ' || c == '\t' || c == '\r')
		switch {
		case quoted:
			quoted, mayOpen = c != '"', true
		case c == '"' && mayOpen:
			quoted = true
		case c == ',':
			cells, mayOpen = cells+1, true
		case c == '\n':
			tail.start, cells, blank, mayOpen = at+1, 1, true, true
		default:
			mayOpen = false
		}
	}
	if quoted {
		tail.fault = "a quote is still open"
	} else if cells < columns && !blank {
		tail.fault = fmt.Sprintf("it has %d of %d cells", cells, columns)
	}
	return tail, nil
}
