package natsjs

import (
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// pull is the size of a request. With 0 bytes it has no limit on them.
type pull struct{ messages, bytes int }

// window sizes a consumer's requests. A server also drops a connection that takes
// ten seconds over what is queued for it. So a request asks for no more than came in
// a second of the last one, and the first is small.
type window struct {
	most    pull
	rate    float64 // bytes a second
	byCount bool
}

func newWindow(most pull, c *jetstream.ConsumerConfig, maxPayload int) window {
	w := window{most: most}
	if c.MaxRequestBatch > 0 {
		w.most.messages = min(most.messages, c.MaxRequestBatch)
	}
	if c.MaxRequestMaxBytes > 0 {
		w.most.bytes = min(most.bytes, c.MaxRequestMaxBytes)
	}
	// The broker never delivers a subject's last message once that has not fitted in
	// a request. A durable need not care, since nothing is read from it that way.
	if c.DeliverPolicy == jetstream.DeliverLastPerSubjectPolicy && c.Durable == "" {
		w.most.messages, w.byCount = min(w.most.messages, max(pullBudget/max(maxPayload, 1), 1)), true
	}
	return w
}

// request returns the size of the next request, given its share of the connection.
func (w *window) request(share int) pull {
	if w.byCount {
		return pull{messages: w.most.messages}
	}
	most := min(w.most.bytes, share)
	least := most/16 + 1
	return pull{w.most.messages, max(int(min(w.rate, float64(most))), least)}
}

// brought notes what a request has brought, and in what time.
func (w *window) brought(bytes int, took time.Duration) {
	if bytes > 0 {
		w.rate = float64(bytes) / max(took, time.Microsecond).Seconds()
	}
}
