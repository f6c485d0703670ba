package natsjs_test

import (
	"hash/crc32"
	"strconv"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/natsjs"
)

func TestVersion1OfTheFormat(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	require.NoError(t, writeOpen(t, b.topic(7), ticks{{Index: 258, Value: tick{Key: "BTC", Value: 2}}}))
	m := b.last("t.ticks." + strconv.Itoa(partitionOf("BTC", 7)))

	assert.Equal(t, "\x02\x01\x00\x00\x00\x00\x00\x00"+"\x0c\x00\x00\x00"+"\x03BTC"+"\x00\x00\x00\x00\x00\x00\x00\x40", string(m.Data))
	assert.NotEmpty(t, m.Header.Get("Braid-Writer"))
	for name, want := range map[string]string{
		"Braid-Version":   "1",
		"Braid-Topic":     `{"partitions":7,"encoding":"{Key:string,Value:float64}","index":"ticks"}`,
		"Braid-Count":     "1",
		"Braid-Sum":       strconv.FormatUint(uint64(crc32.Checksum(m.Data, crc32.MakeTable(crc32.Castagnoli))), 10),
		"Braid-Watermark": "258",
	} {
		assert.Equal(t, want, m.Header.Get(name))
	}
}

func TestForeignMessagesAreRefused(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	for want, change := range map[string]func(*nats.Msg){
		"has no Braid-Version header":                            func(m *nats.Msg) { m.Header = nil },
		`has format version "2", and this program reads version`: func(m *nats.Msg) { m.Header.Set("Braid-Version", "2") },
		"header Braid-Count is not an integer":                   func(m *nats.Msg) { m.Header.Del("Braid-Count") },
		"its last event is cut short":                            func(m *nats.Msg) { m.Data = m.Data[:len(m.Data)-1] },
	} {
		require.NoError(t, b.stream.Purge(t.Context()))
		require.NoError(t, writeOpen(t, b.topic(1), someTicks(1)))
		last := b.last("t.ticks.0")
		m := &nats.Msg{Subject: last.Subject, Header: last.Header, Data: last.Data}
		m.Header.Del(jetstream.ExpectedLastSubjSeqHeader)
		change(m)
		require.NoError(t, errorOf(b.js.PublishMsg(t.Context(), m)))
		assert.ErrorContains(t, errorOf(read(t, b.topic(1))), want)
		assert.ErrorContains(t, write(t, b.topic(1), nil, natsjs.Live), want)
	}
}

func TestBadTopicsAreRefused(t *testing.T) {
	t.Parallel()
	type topic = natsjs.Topic[tick]
	b := newBroker(t)
	require.NoError(t, writeOpen(t, b.topic(4), someTicks(100)))
	require.NoError(t, errorOf(b.js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "JOBS", Subjects: []string{"jobs.*"}, Retention: jetstream.WorkQueuePolicy,
	})))
	check := func(want string, change func(*topic)) {
		bad := b.topic(4)
		change(&bad)
		assert.ErrorContains(t, errorOf(read(t, bad)), want)
		assert.ErrorContains(t, write(t, bad, nil, natsjs.Live), want)
	}
	for _, subject := range []string{"", "t.*", "t.>", "t..a", "t.a.", "t a", "t.a\r\n", strings.Repeat("t", 256)} {
		check("must be words joined by dots", func(t *topic) { t.Subject = subject })
	}
	check("JetStream is nil", func(t *topic) { t.JetStream = nil })
	check("1 to 1024 partitions, not 1025", func(t *topic) { t.Partitions = 1025 })
	check("Heartbeat must not be negative", func(t *topic) { t.Heartbeat = -1 })
	check("a Codec needs", func(t *topic) { t.Codec = new(natsjs.Codec[tick]) })
	check("Share(0, 0) needs", func(t *topic) { *t = t.Share(0, 0) })
	check("Share(2, 2) needs", func(t *topic) { *t = t.Share(2, 2) })
	check("Share(0, 5) needs", func(t *topic) { *t = t.Share(0, 5) })
	check("written with 4 partitions, not 2", func(t *topic) { t.Partitions = 2 })
	check("written with 4 partitions, not 8", func(t *topic) { t.Partitions = 8; *t = t.Share(7, 8) })
	check("no JetStream stream stores other.", func(t *topic) { t.Subject = "other" })
	check("it needs limits retention", func(t *topic) { t.Subject = "jobs" })

	assert.ErrorContains(t, errorOf(read(t, topicOf[int](b, "ticks", 4))), "holds values of {Key:string,Value:float64}, not of {Key:string,Value:int}")
	assert.ErrorContains(t, errorOf(natsjs.Horizon(t.Context(), b.topic(4), -1)), "must not be negative")
	assert.ErrorContains(t, write(t, b.topic(4), nil, 0), "resume must be Replay, WarmUp or Live")
	assert.ErrorContains(t, write(t, topic{JetStream: b.js, Subject: "t.a", Partitions: 2}, nil, natsjs.Live), "needs the topic's Key")
	assert.ErrorContains(t, write(t, topicOf[float64](b, "b", 4).Share(1, 2), someTicks(100), natsjs.Live), "outside Share(1, 2)")
	huge := ticks{{Value: tick{Key: strings.Repeat("k", 1<<20)}}}
	assert.ErrorContains(t, write(t, topicOf[float64](b, "c", 1), huge, natsjs.Live), "the broker's message limit leaves")
}
