package lines

import (
	"errors"
	"hash/crc32"
	"io"
	"strings"
)

// ErrChanged says that the text in front of a [Place] is not what it was.
var ErrChanged = errors.New("the part that was read has changed")

// Place is a position between two lines, as a checkpoint holds it. The zero value
// is the start.
type Place struct {
	// Offset counts bytes of text, once gzip and the encoding are undone.
	Offset int64 `checkpoint:"Offset"`
	// Line counts the lines in front of the place.
	Line int `checkpoint:"Line"`
	// Last is the byte in front of it. After a CR, an LF belongs to the same ending.
	Last byte `checkpoint:"Last"`
	// Sum is the CRC-32C of the text in front of it.
	Sum uint32 `checkpoint:"Sum"`
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// after returns the place that lies beyond b, with the same Line.
func (p Place) after(b []byte) Place {
	if len(b) > 0 {
		p.Offset += int64(len(b))
		p.Last = b[len(b)-1]
		p.Sum = crc32.Update(p.Sum, castagnoli, b)
	}
	return p
}

// midLine reports whether the place is the end of a last line with no ending. A
// line may also begin after a zero byte.
func (p Place) midLine() bool { return p.Last != 0 && p.Last != '\n' && p.Last != '\r' }

// Place returns where the cursor stands.
func (c Cursor) Place() Place {
	k := c.chunk
	done := len(k.lines) - len(c.rest)
	if done < k.asked || k.asked == 0 {
		k.asked, k.answer = 0, k.start
	}
	// Going on from the last answer keeps a question after every line cheap.
	raw := k.raw[k.answer.Offset-k.start.Offset:]
	if c.rest != "" {
		raw = raw[:rawLength(raw, k.lines[k.asked:done])]
	}
	k.asked, k.answer = done, k.answer.after([]byte(raw))
	k.answer.Line = c.Line
	return k.answer
}

// rawLength returns how many bytes at the start of raw hold these lines.
func rawLength(raw, lines string) int {
	if strings.IndexByte(raw[:len(lines)], '\r') < 0 {
		return len(lines)
	}
	at := 0
	for line := range strings.Lines(lines) {
		at += len(line)
		if strings.HasPrefix(raw[at-1:], "\r\n") {
			at++
		}
	}
	return at
}

// passOver reads r up to a place, and checks that the text is the same.
func passOver(r io.Reader, to Place) error {
	sum := crc32.New(castagnoli)
	_, err := io.CopyN(sum, r, to.Offset)
	if errors.Is(err, io.EOF) || err == nil && sum.Sum32() != to.Sum {
		return ErrChanged
	}
	return err
}
