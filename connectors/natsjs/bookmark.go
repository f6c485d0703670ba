package natsjs

import (
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/braid/braid/event"
)

// bookmark is what a checkpoint holds of a partition that is being read: the last
// message whose events were emitted.
type bookmark struct {
	From      event.Index `checkpoint:"From"`    // ReadFrom's
	Seq       uint64      `checkpoint:"Seq"`     // 0 before the first message
	Created   time.Time   `checkpoint:"Created"` // of the JetStream stream
	Seen      sighting    `checkpoint:"Seen"`
	Writer    string      `checkpoint:"Writer"`
	Count     int64       `checkpoint:"Count"`
	Ended     bool        `checkpoint:"Ended"`
	AfterLoss bool        `checkpoint:"AfterLoss"` // the writer of that message had found the partition expired
}

func (b bookmark) after(m *message, s *store) bookmark {
	created, seen := s.identity()
	return bookmark{From: b.From, Seq: m.seq, Created: created, Seen: seen, Writer: m.writer, Count: m.count, Ended: m.ended, AfterLoss: m.followsLoss()}
}

// message returns as much of the message as the next one is checked against.
func (b bookmark) message() message {
	m := message{seq: b.Seq, state: noMessage.state}
	if b.AfterLoss {
		m.state = afterLoss
	}
	m.writer, m.count = b.Writer, b.Count
	return m
}

// sharedShape is the topic's shape, which any partition may be the first to learn.
// A checkpoint holds it as the header does.
type sharedShape struct{ known atomic.Pointer[shape] }

func (s *sharedShape) MarshalBinary() ([]byte, error) { return json.Marshal(s.known.Load()) }

func (s *sharedShape) UnmarshalBinary(data []byte) error {
	var known *shape
	err := json.Unmarshal(data, &known)
	s.known.Store(known)
	return err
}
