package natsjs

import (
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// cursor is what a checkpoint holds of a subscription. Times are the broker's.
type cursor struct {
	Seq     uint64    `checkpoint:"Seq"`     // every message up to this one has been emitted, or has another subject
	Created time.Time `checkpoint:"Created"` // of the JetStream stream
	Seen    sighting  `checkpoint:"Seen"`

	Time     time.Time `checkpoint:"Time"`     // no message after Seq was stored earlier
	Began    uint64    `checkpoint:"Began"`    // the stream's last sequence at the first start
	Unread   bool      `checkpoint:"Unread"`   // no message has come yet
	Consumer time.Time `checkpoint:"Consumer"` // when the durable was created
	Snapshot uint64    `checkpoint:"Snapshot"` // up to here, only the last message of each subject counts
}

// begin completes a new cursor, or one that release 23f4fe7 saved.
func (c *cursor) begin(info *jetstream.StreamInfo) {
	if c.Seen.At.IsZero() {
		c.Time, c.Began, c.Unread = info.TimeStamp, info.State.LastSeq, c.Seq == 0
	}
}

// reach moves the cursor past a message.
func (c *cursor) reach(d *delivery) { c.Seq, c.Time, c.Unread = d.Sequence, d.Time, false }

// reached returns a sequence that the stream has had. A durable may start beyond its end.
func (c *cursor) reached() uint64 {
	if c.Unread && !c.Consumer.IsZero() {
		return min(c.Seq, c.Began)
	}
	return c.Seq
}
