package decode

import (
	"errors"
	"fmt"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/braid/braid/connectors/parquet/internal/records"
)

// stored gives the next n values of a page, in their physical type. They are good
// until the next call.
type stored func(n int) (encoding.Values, error)

// scratch is the memory that one column's pages are decoded into in turn.
type scratch struct {
	bytes    []byte
	offsets  []uint32
	int32s   []int32
	int64s   []int64
	prefixes []int64
}

// open begins to read the values of a page that is neither of booleans nor of
// places in a dictionary.
func (s *scratch) open(t pq.Type, p page) (stored, error) {
	kind, width := t.Kind(), widthOf(t)
	switch {
	case p.encoding == format.Plain && kind == pq.ByteArray:
		return s.plainStrings(p.values), nil
	case p.encoding == format.Plain && width > 0:
		return s.plain(t, p.values), nil
	case p.encoding == format.ByteStreamSplit && width > 0:
		joined, err := pq.ByteStreamSplit.DecodeFixedLenByteArray(nil, p.values, width)
		return s.plain(t, joined), err
	case p.encoding == format.DeltaBinaryPacked && (kind == pq.Int32 || kind == pq.Int64):
		return s.deltaIntegers(kind, p.values)
	case (p.encoding == format.DeltaLengthByteArray || p.encoding == format.DeltaByteArray) &&
		(kind == pq.ByteArray || kind == pq.FixedLenByteArray):
		return s.deltaStrings(p)
	}
	return nil, unsupportedEncoding(t, p)
}

func unsupportedEncoding(t pq.Type, p page) error {
	return unsupported("%v in encoding number %d (%v) cannot be read: write it again with the default encodings", t, int(p.encoding), p.encoding)
}

// widthOf returns the bytes of one value, or 0 if there is no such number.
func widthOf(t pq.Type) int {
	switch t.Kind() {
	case pq.Int32, pq.Float:
		return 4
	case pq.Int64, pq.Double:
		return 8
	case pq.Int96:
		return 12
	case pq.FixedLenByteArray:
		return t.Length()
	}
	return 0
}

func (s *scratch) plain(t pq.Type, data []byte) stored {
	width := int64(widthOf(t))
	return func(n int) (encoding.Values, error) {
		raw, err := take(&data, int64(n)*width)
		if err != nil {
			return encoding.Values{}, err
		}
		return t.Decode(t.NewValues(records.Resize(&s.bytes, len(raw)), nil), raw, &pq.Plain)
	}
}

func (s *scratch) plainStrings(data []byte) stored {
	return func(n int) (encoding.Values, error) {
		s.bytes, s.offsets = s.bytes[:0], append(s.offsets[:0], 0)
		for range n {
			text, err := takePrefixed(&data)
			if err != nil {
				return encoding.Values{}, err
			}
			s.bytes = append(s.bytes, text...)
			s.offsets = append(s.offsets, uint32(len(s.bytes)))
		}
		return encoding.ByteArrayValues(s.bytes, s.offsets), nil
	}
}

func (s *scratch) deltaIntegers(kind pq.Kind, data []byte) (stored, error) {
	d, err := newDeltas(data)
	return func(n int) (encoding.Values, error) {
		err := d.read(records.Resize(&s.int64s, n))
		if kind == pq.Int64 {
			return encoding.Int64Values(s.int64s), err
		}
		s.int32s = appendAs(s.int32s[:0], s.int64s)
		return encoding.Int32Values(s.int32s), err
	}, err
}

// deltaStrings reads strings whose lengths come first, as deltas. In the encoding
// DELTA_BYTE_ARRAY, each also begins with so many bytes of the one before it.
func (s *scratch) deltaStrings(p page) (_ stored, err error) {
	data := p.values
	var prefixes *deltas
	if p.encoding == format.DeltaByteArray {
		if prefixes, err = takeDeltas(&data); err != nil {
			return nil, err
		}
	}
	lengths, err := takeDeltas(&data)
	var last []byte
	return func(n int) (none encoding.Values, _ error) {
		clear(records.Resize(&s.prefixes, n))
		err := lengths.read(records.Resize(&s.int64s, n))
		if prefixes != nil {
			err = errors.Join(err, prefixes.read(s.prefixes))
		}
		if err != nil {
			return none, err
		}
		s.bytes, s.offsets = s.bytes[:0], append(s.offsets[:0], 0)
		for i, length := range s.int64s {
			shared := int(int32(s.prefixes[i]))
			suffix, err := take(&data, int64(int32(length)))
			switch {
			case err != nil:
				return none, err
			case shared < 0 || shared > len(last):
				return none, fmt.Errorf("a string shares %d bytes with one of %d", shared, len(last))
			case len(s.bytes)+shared > MaxPage:
				return none, unsupported("%d strings in a row are over the limit of %d MiB", i+1, MaxPage>>20)
			}
			last = append(last[:shared], suffix...)
			s.bytes = append(s.bytes, last...)
			s.offsets = append(s.offsets, uint32(len(s.bytes)))
		}
		return encoding.ByteArrayValues(s.bytes, s.offsets), nil
	}, err
}
