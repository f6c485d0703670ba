package natsjs

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	pullSubject = "CONSUMER.MSG.NEXT."
	pullExpiry  = 5 * time.Second // the broker sends five heartbeats in this time
	maxSilence  = 3 * time.Second
)

var (
	errSilent  = errors.New("the consumer does not answer")
	errRefused = errors.New("the broker refuses to deliver")
	errSkipped = errors.New("a delivery was lost on the way")
)

// puller asks one consumer for its messages. The client library's iterators pass
// over a refusal and ask again for ever, so this speaks the pull protocol itself.
// After any error it is of no more use.
type puller struct {
	conn       *nats.Conn
	reconnects uint64
	subject    string
	inbox      *nats.Subscription
	replies    chan *nats.Msg
	prefetch   int
	expiry     time.Duration

	asked     int       // messages that were asked for and not yet taken
	delivered uint64    // the consumer's number for the last message
	heard     time.Time // when it last took a reply, or asked with nothing outstanding
	answered  bool      // the consumer has shown that it works
}

func newPuller(js jetstream.JetStream, consumer *jetstream.ConsumerInfo, prefetch int) (*puller, error) {
	conn := js.Conn()
	p := &puller{
		conn: conn, reconnects: conn.Stats().Reconnects, prefetch: prefetch, expiry: pullExpiry,
		subject:   apiPrefix(js) + pullSubject + consumer.Stream + "." + consumer.Name,
		delivered: consumer.Delivered.Consumer,
	}
	if limit := consumer.Config.MaxRequestBatch; limit > 0 {
		p.prefetch = min(p.prefetch, limit)
	}
	if limit := consumer.Config.MaxRequestExpires; limit > 0 {
		p.expiry = min(p.expiry, limit)
	}
	const statuses = 64 // room for the heartbeats and timeouts that come while nobody takes them
	p.replies = make(chan *nats.Msg, p.prefetch+statuses)
	var err error
	p.inbox, err = conn.ChanSubscribe(conn.NewInbox(), p.replies)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func apiPrefix(js jetstream.JetStream) string {
	switch options := js.Options(); {
	case options.Domain != "":
		return "$JS." + options.Domain + ".API."
	case options.APIPrefix != "":
		return strings.TrimSuffix(options.APIPrefix, ".") + "."
	}
	return jetstream.DefaultAPIPrefix
}

func (p *puller) close() { _ = p.inbox.Unsubscribe() } // it fails only on a closed connection

// next returns the next message, or nil if none has come by the deadline.
func (p *puller) next(ctx context.Context, deadline time.Time) (*delivery, error) {
	for {
		if err := p.ask(); err != nil {
			return nil, err
		}
		reply, err := p.await(ctx, deadline)
		if reply == nil {
			return nil, err
		}
		p.heard = time.Now()
		if reply.Reply != "" {
			return p.deliver(reply)
		}
		if err := p.heed(reply.Header); err != nil {
			return nil, err
		}
	}
}

// ask asks for more once half of what was asked for has been taken.
func (p *puller) ask() error {
	if p.asked > p.prefetch/2 {
		return nil
	}
	if p.asked == 0 {
		p.heard = time.Now()
	}
	request := fmt.Appendf(nil, `{"batch":%d,"expires":%d,"idle_heartbeat":%d}`, p.prefetch-p.asked, p.expiry, p.expiry/5)
	p.asked = p.prefetch
	return p.conn.PublishRequest(p.subject, p.inbox.Subject, request)
}

func (p *puller) await(ctx context.Context, deadline time.Time) (*nats.Msg, error) {
	for len(p.replies) == 0 {
		switch {
		case !p.conn.IsConnected() || p.conn.Stats().Reconnects != p.reconnects:
			return nil, nats.ErrDisconnected
		case time.Since(p.heard) > maxSilence:
			return nil, errSilent
		case !time.Now().Before(deadline):
			return nil, nil
		}
		select {
		case reply := <-p.replies:
			return reply, nil
		case <-time.After(min(time.Until(deadline), connectionPoll)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return <-p.replies, nil
}

func (p *puller) deliver(m *nats.Msg) (*delivery, error) {
	meta, err := m.Metadata()
	if err != nil {
		return nil, err
	}
	if meta.Sequence.Consumer != p.delivered+1 {
		return nil, errSkipped
	}
	p.delivered++
	p.asked--
	p.answered = true
	raw := jetstream.RawStreamMsg{Subject: m.Subject, Sequence: meta.Sequence.Stream, Header: m.Header, Data: m.Data, Time: meta.Timestamp}
	return &delivery{RawStreamMsg: raw, reply: m.Reply}, nil
}

// heed acts on a reply that is a status, not a message.
func (p *puller) heed(h nats.Header) error {
	const heartbeat, badRequest, expired, noConsumer = "100", "400", "408", "503"
	switch status, text := h.Get("Status"), h.Get("Description"); {
	case status == heartbeat:
		sent, err := strconv.ParseUint(h.Get("Nats-Last-Consumer"), 10, 64)
		if err == nil && sent > p.delivered {
			return errSkipped
		}
	case status == expired:
		unsent, err := strconv.Atoi(h.Get("Nats-Pending-Messages"))
		if err != nil {
			return fmt.Errorf("the pull ended: %s", text)
		}
		p.asked -= unsent
	case status == noConsumer:
		return jetstream.ErrConsumerNotFound
	case status == badRequest || strings.HasPrefix(text, "Exceeded"):
		return fmt.Errorf("%w: %s", errRefused, text)
	default: // the consumer was deleted, or its leader has changed
		return fmt.Errorf("the pull ended: %s %s", status, text)
	}
	p.answered = true
	return nil
}
