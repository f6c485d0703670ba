package mqtt_test

import (
	"bufio"
	"bytes"
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/eclipse/paho.golang/packets"
)

// quirks are the ways in which brokers differ.
type quirks struct {
	window     int  // of unacknowledged messages, whatever the client asks for
	queue      int  // messages behind the window, or in all while the client is away; more are dropped
	reusesIDs  bool // it gives each message the lowest free identifier
	password   string
	challenge  string // must be sent back
	forbidden  string // a topic
	properties packets.Properties
}

// testBroker is as much of an MQTT 5 broker as the tests need, on loopback.
type testBroker struct {
	quirks
	listener net.Listener
	workers  sync.WaitGroup

	mu       sync.Mutex
	sessions map[string]*session
	retained map[string]packets.Publish
	dropped  int
}

type session struct {
	filters          map[string]bool
	inflight, queued []packets.Publish
	lastID           uint16
	lasts            bool
	client           *client // nil while it is away
}

type client struct {
	net.Conn
	window int
	out    bytes.Buffer
	wake   chan struct{}
}

func (c *client) send(p packets.Packet) {
	_, _ = p.WriteTo(&c.out)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func startBroker(q quirks, listener net.Listener) *testBroker {
	b := &testBroker{quirks: q, listener: listener, sessions: map[string]*session{}, retained: map[string]packets.Publish{}}
	b.workers.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			c := &client{Conn: conn, wake: make(chan struct{}, 1)}
			b.workers.Go(func() { b.write(c) })
			b.workers.Go(func() { b.serve(c) })
		}
	})
	return b
}

func loopback() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	return listener
}

// stop waits for the clients to have gone.
func (b *testBroker) stop() {
	_ = b.listener.Close()
	b.workers.Wait()
}

func (b *testBroker) write(c *client) {
	defer func() { _ = c.Close() }()
	for range c.wake {
		b.mu.Lock()
		data := bytes.Clone(c.out.Bytes())
		c.out.Reset()
		b.mu.Unlock()
		_, _ = c.Write(data)
	}
}

func (b *testBroker) serve(c *client) {
	defer close(c.wake)
	r := bufio.NewReader(c)
	first, err := packets.ReadPacket(r)
	if err != nil {
		return
	}
	hello := first.Content.(*packets.Connect)
	admitted := string(hello.Password) == b.password && (b.challenge == "" || b.challenges(c, r, hello))
	b.mu.Lock()
	defer b.mu.Unlock()
	if !admitted {
		c.send(&packets.Connack{ReasonCode: packets.ConnackBadUsernameOrPassword})
		return
	}
	s := b.attach(c, hello)
	for more := true; more; {
		b.pump(s)
		b.mu.Unlock()
		p, err := packets.ReadPacket(r)
		b.mu.Lock()
		more = err == nil && s.client == c && b.handle(s, p.Content)
	}
	if s.client == c {
		if s.client = nil; !s.lasts {
			delete(b.sessions, hello.ClientID)
		}
	}
}

func (b *testBroker) challenges(c *client, r *bufio.Reader, hello *packets.Connect) bool {
	b.mu.Lock()
	c.send(&packets.Auth{ReasonCode: packets.AuthContinueAuthentication,
		Properties: &packets.Properties{AuthMethod: hello.Properties.AuthMethod, AuthData: []byte(b.challenge)}})
	b.mu.Unlock()
	p, err := packets.ReadPacket(r)
	return err == nil && string(p.Content.(*packets.Auth).Properties.AuthData) == b.challenge
}

func (b *testBroker) attach(c *client, hello *packets.Connect) *session {
	s, present := b.sessions[hello.ClientID]
	if present && s.client != nil {
		s.client.send(&packets.Disconnect{ReasonCode: packets.DisconnectSessionTakenOver})
		s.client = nil
	}
	if present = present && !hello.CleanStart; !present {
		s = &session{filters: map[string]bool{}}
		b.sessions[hello.ClientID] = s
	}
	c.window = int(*cmp.Or(hello.Properties.ReceiveMaximum, new(uint16(65535))))
	c.window = min(c.window, cmp.Or(b.window, c.window))
	s.client, s.lasts = c, *cmp.Or(hello.Properties.SessionExpiryInterval, new(uint32)) > 0
	properties := b.properties
	properties.ReceiveMaximum = cmp.Or(properties.ReceiveMaximum, new(uint16(20)))
	c.send(&packets.Connack{SessionPresent: present, Properties: &properties})
	for _, m := range s.inflight {
		m.Duplicate = true
		c.send(&m)
	}
	return s
}

func (b *testBroker) handle(s *session, p packets.Packet) (more bool) {
	switch p := p.(type) {
	case *packets.Publish:
		ack := &packets.Puback{PacketID: p.PacketID}
		if p.Topic == b.forbidden {
			ack.ReasonCode = packets.PubackNotAuthorized
		} else {
			b.route(*p)
		}
		if p.QoS > 0 {
			s.client.send(ack)
		}
	case *packets.Puback:
		if len(s.inflight) == 0 || s.inflight[0].PacketID != p.PacketID { // they must come in order
			s.client.send(&packets.Disconnect{ReasonCode: packets.DisconnectProtocolError})
			return false
		}
		s.inflight = s.inflight[1:]
	case *packets.Subscribe:
		b.subscribe(s, p)
	case *packets.Unsubscribe:
		for _, filter := range p.Topics {
			delete(s.filters, filter)
		}
		s.client.send(&packets.Unsuback{PacketID: p.PacketID, Reasons: make([]byte, len(p.Topics))})
	case *packets.Pingreq:
		s.client.send(new(packets.Pingresp))
	case *packets.Disconnect:
		if expiry := p.Properties.SessionExpiryInterval; expiry != nil {
			s.lasts = *expiry > 0
		}
		return false
	}
	return true
}

func (b *testBroker) subscribe(s *session, p *packets.Subscribe) {
	ack := &packets.Suback{PacketID: p.PacketID}
	for _, o := range p.Subscriptions {
		if o.Topic == b.forbidden {
			ack.Reasons = append(ack.Reasons, packets.SubackNotauthorized)
			continue
		}
		ack.Reasons, s.filters[o.Topic] = append(ack.Reasons, o.QoS), true
		for _, topic := range slices.Sorted(maps.Keys(b.retained)) {
			if o.RetainHandling == packets.RetainSendOnSubscribe && matches(o.Topic, topic) {
				s.queued = append(s.queued, b.retained[topic])
			}
		}
	}
	s.client.send(ack)
}

// matches knows only the wildcard #.
func matches(filter, topic string) bool {
	prefix, wild := strings.CutSuffix(filter, "#")
	return filter == topic || wild && strings.HasPrefix(topic, prefix)
}

func (b *testBroker) route(m packets.Publish) {
	if m.Duplicate = false; m.Retain {
		b.retained[m.Topic] = m
	}
	m.Retain = false
	for _, s := range b.sessions {
		waiting := len(s.queued)
		if s.client == nil {
			waiting += len(s.inflight)
		}
		for filter := range s.filters {
			switch {
			case !matches(filter, m.Topic):
			case m.QoS == 0:
				if s.client != nil {
					s.client.send(&m)
				}
			case b.queue > 0 && waiting >= b.queue:
				b.dropped++
			default:
				s.queued = append(s.queued, m)
				b.pump(s)
			}
		}
	}
}

func (b *testBroker) pump(s *session) {
	for ; s.client != nil && len(s.queued) > 0 && len(s.inflight) < s.client.window; s.queued = s.queued[1:] {
		s.lastID = s.lastID%65535 + 1
		if b.reusesIDs {
			for s.lastID = 1; slices.ContainsFunc(s.inflight, func(m packets.Publish) bool { return m.PacketID == s.lastID }); {
				s.lastID++
			}
		}
		m := s.queued[0]
		m.PacketID = s.lastID
		s.inflight = append(s.inflight, m)
		s.client.send(&m)
	}
}

// holds returns the number of messages in a session, and of those that were dropped from any.
func (b *testBroker) holds(clientID string) (held, dropped int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.sessions[clientID]
	return len(s.inflight) + len(s.queued), b.dropped
}
