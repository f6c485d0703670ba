package natsjs

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/braid/braid/event"
)

// A message's body is a run of records: an index in 8 bytes, the length of the
// value in 4, and the value.
const recordHead = 12

var (
	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func (c *coder[T]) appendRecord(body []byte, at event.Index, v *T) ([]byte, error) {
	body = le.AppendUint32(le.AppendUint64(body, uint64(at)), 0)
	start := len(body)
	body, err := c.encode(body, v)
	le.PutUint32(body[start-4:], uint32(len(body)-start))
	return body, err
}

func countRecords(body []byte) (n int, whole bool) {
	for ; len(body) >= recordHead; n++ {
		size := uint64(le.Uint32(body[8:])) + recordHead
		if size > uint64(len(body)) {
			break
		}
		body = body[size:]
	}
	return n, len(body) == 0
}

// decodeFrom replaces b with the events of m at or after an index.
func (c *coder[T]) decodeFrom(b *event.Batch[T], m *message, from event.Index) error {
	b.Index, b.Values = slices.Grow(b.Index[:0], m.events), slices.Grow(b.Values[:0], m.events)
	for i, body := 0, m.body; i < m.events; i++ {
		at, end := event.Index(le.Uint64(body)), recordHead+int(le.Uint32(body[8:]))
		if n := len(b.Index); at >= from {
			b.Index, b.Values = append(b.Index, at), b.Values[:n+1]
			if err := c.decode(body[recordHead:end:end], &b.Values[n]); err != nil {
				return fmt.Errorf("decoding event %d of message %d: %w", i, m.seq, err)
			}
		}
		body = body[end:]
	}
	return nil
}
