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
	pullExpiry  = 5 * time.Second
	heartbeats  = 10 // in that time
	maxSilence  = 3 * time.Second
)

var (
	errUnattended = errors.New("no server takes the consumer's requests")
	errSilent     = errors.New("the consumer does not answer")
	errRefused    = errors.New("the broker refuses to deliver")
	errSkipped    = errors.New("a delivery was lost on the way")
)

// delivery is a message from a consumer.
type delivery struct {
	jetstream.RawStreamMsg
	reply string // where an acknowledgement goes
}

// puller asks one consumer for its messages. The client library's iterators pass
// over a refusal and ask again for ever, so this speaks the pull protocol itself.
// It has one request open at a time, and makes the next while the messages of the
// last are still being taken. After any error it is of no more use.
type puller struct {
	conn       *nats.Conn
	link       *link
	reconnects uint64
	subject    string
	inbox      *nats.Subscription
	replies    chan *nats.Msg
	expiry     time.Duration
	window     window

	request   pull // the last that was made
	open      pull // what it has yet to bring
	asked     time.Time
	tooLarge  bool // the next message does not fit in the window
	queue     []*delivery
	queued    int       // its bytes
	fault     error     // comes after the queue
	delivered uint64    // the consumer's number for the last message
	passed    uint64    // the stream's sequence up to which it has delivered all that it has
	heard     time.Time // when it last took a reply, or asked
	answered  bool      // the consumer has shown that it works
	pending   uint64    // the messages that it had yet to deliver when it last spoke
}

func newPuller(js jetstream.JetStream, consumer *jetstream.ConsumerInfo, most pull) (*puller, error) {
	conn := js.Conn()
	p := &puller{
		conn: conn, link: linkOf(conn), reconnects: conn.Stats().Reconnects, expiry: pullExpiry,
		subject:   apiPrefix(js) + pullSubject + consumer.Stream + "." + consumer.Name,
		delivered: consumer.Delivered.Consumer,
		pending:   consumer.NumPending,
		window:    newWindow(most, &consumer.Config, int(conn.MaxPayload())),
	}
	if limit := consumer.Config.MaxRequestExpires; limit > 0 {
		p.expiry = min(p.expiry, limit)
	}
	const statuses = 2 * heartbeats // room for those that come while nobody takes them
	p.replies = make(chan *nats.Msg, most.messages+statuses)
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
	for !p.ready() {
		switch {
		case p.fault != nil:
			return nil, p.fault
		case p.tooLarge:
			p.fault = p.fetchLarge(ctx)
		default:
			replied, err := p.await(ctx, deadline)
			if !replied {
				return nil, err
			}
		}
	}
	d := p.queue[0]
	p.queue[0] = nil
	p.queue = p.queue[1:]
	p.queued -= len(d.Data)
	return d, nil
}

// ready takes the replies that have come, asks for more if there is room, and
// reports whether next would return a message at once.
func (p *puller) ready() bool {
	for p.fault == nil && len(p.replies) > 0 {
		p.take(<-p.replies)
	}
	if p.fault == nil && p.open.messages == 0 && !p.tooLarge {
		request := p.window.request(p.link.share())
		if len(p.queue) <= request.messages && p.queued <= p.window.most.bytes {
			p.fault = p.ask(request)
		}
	}
	return len(p.queue) > 0
}

// drained reports whether next has returned all that the consumer is known to have.
func (p *puller) drained() bool { return p.pending == 0 && len(p.queue) == 0 && p.fault == nil }

func (p *puller) ask(request pull) error {
	p.request, p.open, p.asked = request, request, time.Now()
	p.heard = p.asked
	body := fmt.Appendf(nil, `{"batch":%d,"max_bytes":%d,"expires":%d,"idle_heartbeat":%d}`,
		request.messages, request.bytes, p.expiry, p.expiry/heartbeats)
	return p.conn.PublishRequest(p.subject, p.inbox.Subject, body)
}

// fetchLarge asks for one message of any size. The broker has it ready, so the
// wait needs no deadline, and no other reader waits long for its turn.
func (p *puller) fetchLarge(ctx context.Context) error {
	release, err := reserve(ctx, p.conn, p.link.large)
	if err != nil {
		return err
	}
	defer release()
	p.tooLarge = false
	return p.fetchOne(ctx)
}

// fetchOne waits for the whole of a request for one message.
func (p *puller) fetchOne(ctx context.Context) error {
	err := p.ask(pull{messages: 1})
	for err == nil && p.fault == nil && p.open.messages > 0 {
		_, err = p.await(ctx, time.Now().Add(p.expiry))
	}
	return errors.Join(err, p.fault)
}

// await takes one reply, if any comes by the deadline.
func (p *puller) await(ctx context.Context, deadline time.Time) (replied bool, err error) {
	for len(p.replies) == 0 {
		switch {
		case !p.conn.IsConnected() || p.conn.Stats().Reconnects != p.reconnects:
			return false, nats.ErrDisconnected
		case time.Since(p.heard) > maxSilence:
			// On a slow link the reply may be queued behind others. Then it comes before
			// the answer to a ping.
			if flush(ctx, p.conn, time.Minute) != nil || len(p.replies) == 0 {
				return false, errSilent
			}
			continue
		case !time.Now().Before(deadline):
			return false, nil
		}
		select {
		case reply := <-p.replies:
			p.take(reply)
			return true, nil
		case <-time.After(min(time.Until(deadline), connectionPoll)):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
	p.take(<-p.replies)
	return true, nil
}

func (p *puller) take(reply *nats.Msg) {
	if reply.Reply != "" {
		p.fault = p.enqueue(reply)
	} else {
		p.fault = p.heed(reply.Header)
	}
	p.heard = time.Now()
	p.answered = p.answered || p.fault == nil
}

func (p *puller) enqueue(m *nats.Msg) error {
	meta, err := m.Metadata()
	if err != nil {
		return err
	}
	if meta.Sequence.Consumer != p.delivered+1 {
		return errSkipped
	}
	p.delivered++
	p.pending = meta.NumPending
	raw := jetstream.RawStreamMsg{Subject: m.Subject, Sequence: meta.Sequence.Stream, Header: m.Header, Data: m.Data, Time: meta.Timestamp}
	p.queue = append(p.queue, &delivery{RawStreamMsg: raw, reply: m.Reply})
	p.queued += len(m.Data)

	p.open.bytes -= m.Size()
	if p.open.bytes == 0 { // the broker sends no status when they run out exactly
		p.settle(p.open.messages)
	} else {
		p.settle(1)
	}
	return nil
}

// settle takes messages off the open request, since they have come or will not.
func (p *puller) settle(messages int) {
	p.open.messages = max(p.open.messages-messages, 0)
	if p.open.messages == 0 {
		p.window.brought(p.request.bytes-p.open.bytes, time.Since(p.asked))
	}
}

// heed acts on a reply that is a status, not a message.
func (p *puller) heed(h nats.Header) error {
	const heartbeat, badRequest, expired, noConsumer = "100", "400", "408", "503"
	const completed, noRoom = "Batch Completed", "Message Size Exceeds MaxBytes"
	switch status, text := h.Get("Status"), h.Get("Description"); {
	case status == heartbeat:
		return p.heedHeartbeat(h)
	case text == completed: // its last message has closed the request
	case status == expired || text == noRoom:
		// In a cluster, messages that are being replicated may come after this.
		unsent, err := strconv.Atoi(h.Get("Nats-Pending-Messages"))
		if err != nil {
			return fmt.Errorf("the pull ended: %s", text)
		}
		p.tooLarge = text == noRoom && unsent == p.request.messages
		p.settle(unsent)
	case status == noConsumer: // it is gone, or has no leader for now, and neither is a refusal
		return errUnattended
	case status == badRequest || strings.HasPrefix(text, "Exceeded"):
		return fmt.Errorf("%w: %s", errRefused, text)
	default: // the consumer was deleted, or its leader has changed
		return fmt.Errorf("the pull ended: %s %s", status, text)
	}
	return nil
}

func (p *puller) heedHeartbeat(h nats.Header) error {
	sent, err := strconv.ParseUint(h.Get("Nats-Last-Consumer"), 10, 64)
	if err != nil {
		return fmt.Errorf("a heartbeat is damaged: %w", err)
	}
	if sent > p.delivered {
		return errSkipped
	}
	p.pending = 0 // what it had counted may have been removed
	p.passed, err = strconv.ParseUint(h.Get("Nats-Last-Stream"), 10, 64)
	return err
}
