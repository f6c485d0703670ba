package mqtt

import (
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"
)

// acks acknowledges messages in their order, once a checkpoint holds them. Checkpoints call
// it from their own goroutine, so that it works while the pipeline holds the source back.
type acks struct {
	mu    sync.Mutex
	conn  *connection
	debts []debt
	saved int64 // the number of the last message that a checkpoint holds
	sent  int64 // and of the last whose acknowledgement may ever have been sent
	now   ackState
	data  []byte
}

type debt struct {
	id     uint16
	number int64
}

// ackState is how the present connection stands.
type ackState struct {
	owed int
	last int64     // the number of the last message that it has acknowledged
	at   time.Time // when it did
}

// restart forgets the debts of the last connection, whose messages come again. It returns
// the number past which none has been acknowledged.
func (a *acks) restart(c *connection) int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.conn, a.debts, a.now = c, nil, ackState{}
	return a.sent
}

func (a *acks) owe(id uint16, number int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.debts = append(a.debts, debt{id, number})
}

func (a *acks) state() ackState {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.now.owed = len(a.debts)
	return a.now
}

// release acknowledges the messages up to a number, or up to a higher one that it was given before.
func (a *acks) release(number int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.saved, a.data = max(a.saved, number), a.data[:0]
	for ; len(a.debts) > 0 && a.debts[0].number <= a.saved; a.debts = a.debts[1:] {
		d := a.debts[0]
		a.data = append(a.data, packets.PUBACK<<4, 2, byte(d.id>>8), byte(d.id))
		a.now.last = d.number
	}
	if len(a.data) > 0 {
		a.sent, a.now.at = max(a.sent, a.now.last), time.Now()
		a.conn.send(a.data)
		a.conn.arrived.raise()
	}
}

// wake has the source look at the state again.
func (a *acks) wake() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.conn != nil {
		a.conn.arrived.raise()
	}
}
