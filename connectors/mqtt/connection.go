package mqtt

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"
)

const (
	chunk        = 64 << 10 // what is read or written at once
	inboxBytes   = 4 << 20  // of packets that have been read and not taken
	packetBytes  = 1 << 10  // about what a packet takes besides its payload
	closeTimeout = 2 * time.Second
)

// connection is a socket that the broker has accepted. It speaks paho's packets itself,
// since paho's Client sends manual acknowledgements only on a timer, at a cost that grows
// with the square of their number, and tells nothing of a pipelined publish or of a ping.
//
// Sending never blocks. One goroutine takes what has arrived.
type connection struct {
	socket    net.Conn
	welcome   *packets.Connack
	keepAlive time.Duration
	opened    time.Time

	arrived, room, toWrite signal
	ended                  chan struct{} // closed when nothing more will arrive
	workers                sync.WaitGroup

	mu       sync.Mutex // guards the fields below
	out      []byte
	pings    int
	inbox    arrivals
	weight   int // of the inbox
	err      error
	farewell bool // DISCONNECT has been sent
}

// arrivals is what a connection has received.
type arrivals struct {
	packets []packets.Packet
	pongs   int // since it was opened; all that came before the last is in packets, or was taken earlier
}

// signal wakes one goroutine, now or when it next waits.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func newConnection(socket net.Conn, welcome *packets.Connack, keepAlive time.Duration) *connection {
	c := &connection{
		socket: socket, welcome: welcome, keepAlive: keepAlive, opened: time.Now(),
		arrived: newSignal(), room: newSignal(), toWrite: newSignal(), ended: make(chan struct{}),
	}
	c.workers.Go(func() {
		c.fail(c.read())
		close(c.ended)
	})
	c.workers.Go(c.write)
	return c
}

// window returns how many unacknowledged messages the broker says that it accepts.
func (c *connection) window() int {
	if n := c.welcome.Properties.ReceiveMaximum; n != nil {
		return max(int(*n), 1)
	}
	return packetIDs
}

func encode(p packets.Packet) ([]byte, error) {
	var b bytes.Buffer
	_, err := p.WriteTo(&b)
	return b.Bytes(), err
}

func (c *connection) sendPacket(p packets.Packet) error {
	data, err := encode(p)
	if err == nil {
		c.send(data)
	}
	return err
}

func (c *connection) send(data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.enqueue(data)
}

func (c *connection) enqueue(data []byte) {
	if c.err == nil && !c.farewell {
		c.out = append(c.out, data...)
		c.toWrite.raise()
	}
}

// ping sends a ping, and returns the count of pongs at which it has been answered.
func (c *connection) ping() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.enqueue([]byte{packets.PINGREQ << 4, 0})
	c.pings++
	return c.pings
}

func (c *connection) fail(err error) {
	c.mu.Lock()
	if c.err == nil {
		c.err = err
	}
	c.mu.Unlock()
	c.arrived.raise()
}

// take returns what has arrived. If that is nothing it first waits for up to d, or until
// arrived is raised. The end of the connection comes as an error, after its last packet.
func (c *connection) take(ctx context.Context, d time.Duration) (arrivals, error) {
	select {
	case <-c.arrived:
	default:
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-c.arrived:
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	if err := ctx.Err(); err != nil {
		return arrivals{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.inbox
	c.inbox.packets, c.weight = nil, 0
	c.room.raise()
	if c.err == nil {
		return a, nil
	}
	c.arrived.raise()
	if len(a.packets) > 0 {
		return a, nil
	}
	return a, lostError{c.err}
}

func (c *connection) read() error {
	r := bufio.NewReaderSize(impatient{c}, chunk)
	for {
		p, err := packets.ReadPacket(r)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return fmt.Errorf("the broker has not answered a ping in %v", c.keepAlive/2)
		} else if err != nil {
			return err
		}
		if d, ok := p.Content.(*packets.Disconnect); ok {
			return dismissal(d)
		}
		if full := c.deliver(p.Content); full {
			<-c.room
		}
	}
}

// impatient reads a socket, and gives up if not a byte comes although pings are sent. Time
// in which the inbox is full does not count.
type impatient struct{ c *connection }

func (r impatient) Read(p []byte) (int, error) {
	r.c.renewDeadline()
	return r.c.socket.Read(p)
}

func (c *connection) renewDeadline() { _ = c.socket.SetReadDeadline(time.Now().Add(c.keepAlive)) }

func (c *connection) deliver(p packets.Packet) (full bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.farewell {
		return false
	}
	c.arrived.raise()
	switch p := p.(type) {
	case *packets.Pingresp:
		c.inbox.pongs++
		return false
	case *packets.Publish:
		c.weight += len(p.Payload) + len(p.Topic)
	}
	c.inbox.packets, c.weight = append(c.inbox.packets, p), c.weight+packetBytes
	return c.weight >= inboxBytes
}

// write sends what is queued, and pings. It leaves an error to the reader, which may yet
// hear from the broker why it has closed the socket.
func (c *connection) write() {
	beat := time.NewTicker(c.keepAlive / 2)
	defer beat.Stop()
	var data []byte
	for {
		select {
		case <-c.ended:
			return
		case <-beat.C:
			c.ping()
		case <-c.toWrite:
		}
		c.mu.Lock()
		data, c.out = c.out, data[:0]
		c.mu.Unlock()
		for rest := data; len(rest) > 0; {
			n, err := c.socket.Write(rest[:min(len(rest), chunk)])
			if err != nil {
				return
			}
			if rest = rest[n:]; n == chunk { // on a slow link, a ping may wait long behind a large message
				c.renewDeadline()
			}
		}
		if cap(data) > inboxBytes {
			data = nil
		}
	}
}

// close says goodbye, and waits for the broker to hang up: closing a socket that has unread
// bytes resets it, and the broker could then miss the last acknowledgements.
func (c *connection) close() { c.closeWith(new(packets.Disconnect)) }

// abandon is close, and also ends the session.
func (c *connection) abandon() {
	c.closeWith(&packets.Disconnect{Properties: &packets.Properties{SessionExpiryInterval: new(uint32(0))}})
}

func (c *connection) closeWith(d *packets.Disconnect) {
	data, _ := encode(d) // it has nothing that could be too long
	c.mu.Lock()
	c.enqueue(data)
	c.farewell = true
	c.mu.Unlock()
	c.room.raise()
	select {
	case <-c.ended:
	case <-time.After(closeTimeout):
	}
	_ = c.socket.Close()
	c.workers.Wait()
}
