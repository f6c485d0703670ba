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

func (c *coder[T]) appendRecord(body []byte, at event.Index, v *T) (_ []byte, err error) {
	body = le.AppendUint32(le.AppendUint64(body, uint64(at)), 0)
	start := len(body)
	if c.custom == nil {
		body = c.builtIn.Append(body, v)
	} else {
		var data []byte
		data, err = c.custom.Encode(*v)
		body = append(body, data...)
	}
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

// unpacker turns the messages of one partition into events.
type unpacker[T any] struct {
	decode func([]byte, *T) error
	index  []event.Index
	values []T
}

// unpack gives visit the events of m at or after an index, in pieces that stay in
// the cache and are good until it returns.
func (u *unpacker[T]) unpack(m *message, from event.Index, visit func([]event.Index, []T) error) error {
	const piece = 4096
	size := min(m.events, piece)
	u.index, u.values = slices.Grow(u.index[:0], size), slices.Grow(u.values[:0], size)
	index, values, n := u.index[:size], u.values[:size], 0
	for i, body := 0, m.body; i < m.events; i++ {
		at, end := event.Index(le.Uint64(body)), recordHead+int(le.Uint32(body[8:]))
		if at >= from {
			if err := u.decode(body[recordHead:end:end], &values[n]); err != nil {
				return fmt.Errorf("decoding event %d of message %d: %w", i, m.seq, err)
			}
			index[n] = at
			n++
		}
		if body = body[end:]; n == size || len(body) == 0 {
			if err := visit(index[:n], values[:n]); err != nil {
				return err
			}
			n = 0
		}
	}
	return nil
}
