package natsjs

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/braid/braid/event"
)

// The headers of a message, which docs/jetstream.md describes.
const (
	version = "1"

	versionHeader   = "Braid-Version"
	topicHeader     = "Braid-Topic"
	writerHeader    = "Braid-Writer"
	countHeader     = "Braid-Count"
	sumHeader       = "Braid-Sum"
	replaySumHeader = "Braid-Replay-Sum"
	watermarkHeader = "Braid-Watermark"
	endHeader       = "Braid-End"
)

// shape is what all messages of a topic have in common.
type shape struct {
	Partitions   int      `json:"partitions"`
	Encoding     string   `json:"encoding"`
	Index        string   `json:"index"`
	Columns      []string `json:"columns,omitempty"`
	Bars         string   `json:"bars,omitempty"`
	StartStamped bool     `json:"start_stamped,omitempty"`
}

// state is how far a partition has got, up to and including some message.
type state struct {
	shape    string // as JSON
	writer   string
	count    int64
	sum      uint32 // the CRC-32C of all bodies so far, if summed
	summed   bool
	upgraded bool // the sum is of the bodies as a later release computes them
	mark     event.Index
	ended    bool
}

type message struct {
	state
	seq    uint64 // in the JetStream stream
	body   []byte
	events int
	marker bool // the broker stored it, in place of the last message that expired
}

// exists reports whether m is a message that a sink wrote.
func (m *message) exists() bool { return m.seq > 0 && !m.marker }

// firstIndex is the index of m's first event, or else its watermark.
func (m *message) firstIndex() event.Index {
	if m.events == 0 {
		return m.mark
	}
	return event.Index(le.Uint64(m.body))
}

// afterLoss is where a writer goes on when it finds that all messages have
// expired. A count of 1 stands for the unknown number of events, so that a reader
// who needs them fails.
var afterLoss = state{count: 1, mark: math.MinInt64}

func (m *message) followsLoss() bool {
	return m.count == afterLoss.count && m.mark == afterLoss.mark && !m.summed && m.events == 0
}

// noMessage stands for the last message of an empty partition.
var noMessage = message{state: state{summed: true, mark: math.MinInt64}}

func (s *state) header() nats.Header {
	h := nats.Header{
		versionHeader:   {version},
		topicHeader:     {s.shape},
		writerHeader:    {s.writer},
		countHeader:     {strconv.FormatInt(s.count, 10)},
		watermarkHeader: {strconv.FormatInt(int64(s.mark), 10)},
	}
	if s.summed {
		h.Set(s.sumHeader(), strconv.FormatUint(uint64(s.sum), 10))
	}
	if s.ended {
		h.Set(endHeader, "true")
	}
	return h
}

func (s *state) sumHeader() string {
	if s.upgraded {
		return replaySumHeader
	}
	return sumHeader
}

// parseMessage returns noMessage for nil.
func parseMessage(raw *jetstream.RawStreamMsg) (message, error) {
	if raw == nil {
		return noMessage, nil
	}
	seq, h, body := raw.Sequence, raw.Header, raw.Data
	if isMarker(raw) {
		return message{state: noMessage.state, seq: seq, marker: true}, nil
	}
	switch v := h.Get(versionHeader); v {
	case version:
	case "":
		return message{}, fmt.Errorf("message %d has no %s header: only Write may publish here, and Subscribe reads other messages", seq, versionHeader)
	default:
		return message{}, fmt.Errorf("message %d has format version %.20q, and this program reads version %s", seq, v, version)
	}
	var fault error
	number := func(name string) int64 {
		n, err := strconv.ParseInt(h.Get(name), 10, 64)
		if err != nil {
			fault = errors.New("header " + name + " is not an integer")
		}
		return n
	}
	m := message{seq: seq, body: body, state: state{
		shape: h.Get(topicHeader), writer: h.Get(writerHeader), count: number(countHeader),
		upgraded: h.Get(replaySumHeader) != "", mark: event.Index(number(watermarkHeader)), ended: h.Get(endHeader) == "true",
	}}
	m.summed = h.Get(m.sumHeader()) != ""
	if m.summed {
		m.sum = uint32(number(m.sumHeader()))
	}
	var whole bool
	if m.events, whole = countRecords(body); !whole {
		fault = errors.New("its last event is cut short")
	}
	if fault != nil {
		return message{}, fmt.Errorf("message %d is damaged: %w", seq, fault)
	}
	return m, nil
}

// shapeOf returns m's shape, if t can read it.
func (t *topic) shapeOf(m *message) (s shape, err error) {
	switch err := json.Unmarshal([]byte(m.shape), &s); {
	case err != nil:
		return s, fmt.Errorf("message %d is damaged: header %s: %w", m.seq, topicHeader, err)
	case s.Partitions != t.Partitions:
		return s, fmt.Errorf("the topic was written with %d partitions, not %d", s.Partitions, t.Partitions)
	case s.Encoding != t.encoding:
		return s, fmt.Errorf("the topic holds values of %s, not of %s", s.Encoding, t.encoding)
	}
	return s, nil
}

func (s *shape) kind() event.Kind {
	return map[string]event.Kind{"ticks": event.Ticks, "times": event.Times}[s.Index]
}
