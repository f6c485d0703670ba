package mqtt

import (
	"hash/crc32"
	"slices"

	"github.com/eclipse/paho.golang/packets"
)

const (
	packetIDs  = 1<<16 - 1
	remembered = 4096 // messages that the history has at least
)

// history is what is remembered of the messages of QoS 1, which are numbered from 1.
type history struct {
	Taken int64 `checkpoint:"taken"` // the number of the last
	// Entries has the last ones: a packet identifier in the top 16 bits, and a checksum of the
	// topic and payload below. Checkpoints share it, so it is only appended to.
	Entries []uint64 `checkpoint:"entries"`
	// Open counts the last entries that the broker may not know to be acknowledged.
	Open int `checkpoint:"open"`
	// Rising counts the last messages whose identifiers have risen. Counts says that the last
	// did so although an earlier one was free again: the broker does not reuse them at once.
	Rising int64 `checkpoint:"rising"`
	Counts bool  `checkpoint:"counts"`
}

// ledger knows a message that comes again because its acknowledgement was lost.
//
// MQTT has no offsets. A new connection begins with the unacknowledged messages, in their
// order, marked as duplicates and with the identifiers that they had. But an identifier is
// free once it is acknowledged, so a new message with the same bytes may look just the same.
// Where that is possible the message counts as new.
type ledger struct {
	history
	expecting bool  // all that this connection has brought were repeats
	matched   int64 // the number of the last of them
	acked     int64 // no later message had been acknowledged when it was opened
	resembled int64 // where resembles last found one
	scratch   []byte
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (l *ledger) entryOf(m *packets.Publish) uint64 {
	l.scratch = append(append(l.scratch[:0], m.Topic...), 0)
	sum := crc32.Update(crc32.Checksum(l.scratch, castagnoli), castagnoli, m.Payload)
	return uint64(m.PacketID)<<48 | uint64(uint16(len(m.Payload)))<<32 | uint64(sum)
}

func idOf(entry uint64) uint16 { return uint16(entry >> 48) }

// step returns how far an entry's identifier is past that of the last.
func (l *ledger) step(entry uint64) int16 {
	if len(l.Entries) == 0 {
		return 0
	}
	return int16(idOf(entry) - idOf(l.Entries[len(l.Entries)-1]))
}

// expectRepeats begins a connection.
func (l *ledger) expectRepeats(acked int64) { l.expecting, l.matched, l.acked = true, 0, acked }

// repeat returns the number of a message that has certainly been taken before.
func (l *ledger) repeat(entry uint64, duplicate bool) (number int64, ok bool) {
	if !l.expecting {
		return 0, false
	}
	if duplicate {
		number = l.find(entry)
	}
	l.expecting = number > l.acked || number > 0 && l.Counts
	switch {
	case l.matched > 0:
	case l.expecting:
		l.confirm(number - 1)
	default:
		l.confirm(l.Taken)
	}
	l.matched = number
	return number, l.expecting
}

// find returns the number of an open entry that may come next, or 0.
func (l *ledger) find(entry uint64) int64 {
	if l.matched > 0 {
		if i := slices.Index(l.last(l.Taken-l.matched), entry); i >= 0 {
			return l.matched + 1 + int64(i)
		}
		return 0
	}
	if step := l.step(entry); l.Open >= packetIDs && (step == 1 || step == 2 && idOf(entry) == 1) {
		return 0 // the identifiers have gone round, and this may be the next message
	}
	for i, open := range slices.Backward(l.last(int64(l.Open))) {
		if open == entry {
			return l.Taken - int64(l.Open-1-i)
		}
	}
	return 0
}

func (l *ledger) last(n int64) []uint64 { return l.Entries[len(l.Entries)-int(n):] }

// add notes a new message, and returns its number.
func (l *ledger) add(entry uint64, duplicate bool) int64 {
	if l.step(entry) <= 0 {
		l.Rising = 0
	}
	l.Taken, l.Open, l.Rising = l.Taken+1, l.Open+1, l.Rising+1
	l.Counts = l.Rising > int64(l.Open)
	l.Entries = append(l.Entries, entry)
	if !duplicate { // or else more may follow that resemble the oldest
		l.Entries = l.last(int64(min(len(l.Entries), max(l.Open, remembered))))
	}
	return l.Taken
}

// confirm notes that the broker is done with the messages up to a number, and reports
// whether that is news.
func (l *ledger) confirm(number int64) bool {
	before := l.Open
	l.Open = int(min(int64(l.Open), l.Taken-number))
	return l.Open != before
}

// resembles reports whether a recent message had the same topic and payload. Repeats come
// in runs, so it looks first where it found the last.
func (l *ledger) resembles(entry uint64) bool {
	n := int64(len(l.Entries))
	before := l.Taken - n
	start := max(l.resembled-before, 0)
	for i := range n {
		if at := (start + i) % n; l.Entries[at]<<16 == entry<<16 {
			l.resembled = before + at
			return true
		}
	}
	return false
}
