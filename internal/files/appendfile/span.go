package appendfile

import (
	"hash/crc32"
	"io"
)

// span is the bytes of a file from Start up to End.
type span struct {
	Start int64 `checkpoint:"Start"`
	End   int64 `checkpoint:"End"`
}

func (s span) len() int64 { return s.End - s.Start }

// read returns the bytes of the spans, one after the other.
func read(file io.ReaderAt, spans ...span) io.Reader {
	parts := make([]io.Reader, len(spans))
	for i, s := range spans {
		parts[i] = io.NewSectionReader(file, s.Start, s.len())
	}
	return io.MultiReader(parts...)
}

func checksum(file io.ReaderAt, spans ...span) (uint32, error) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, read(file, spans...))
	return sum.Sum32(), err
}

// extend adds s, which lies after them, to spans.
func extend(spans []span, s span) []span {
	last := len(spans) - 1
	switch {
	case s.len() == 0:
		return spans
	case last >= 0 && s.Start <= spans[last].End:
		spans[last].End = max(spans[last].End, s.End)
		return spans
	}
	return append(spans, s)
}
