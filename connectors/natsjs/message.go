package natsjs

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/nats-io/nats.go"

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
	shape  string // as JSON
	writer string
	count  int64
	sum    uint32 // the CRC-32C of all bodies so far, if summed
	summed bool
	mark   event.Index
	ended  bool
}

type message struct {
	state
	seq    uint64 // in the JetStream stream
	body   []byte
	events int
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
		h.Set(sumHeader, strconv.FormatUint(uint64(s.sum), 10))
	}
	if s.ended {
		h.Set(endHeader, "true")
	}
	return h
}

func parseMessage(seq uint64, h nats.Header, body []byte) (message, error) {
	switch v := h.Get(versionHeader); v {
	case version:
	case "":
		return message{}, fmt.Errorf("message %d has no %s header: only a braid sink may publish here", seq, versionHeader)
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
		summed: h.Get(sumHeader) != "", mark: event.Index(number(watermarkHeader)), ended: h.Get(endHeader) == "true",
	}}
	if m.summed {
		m.sum = uint32(number(sumHeader))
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
func (t *topic[T]) shapeOf(m *message) (s shape, err error) {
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
