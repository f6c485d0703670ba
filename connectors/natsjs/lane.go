package natsjs

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// maxLanes is the most consumers that one reader uses. A default server allows
// 1,000 on a stream, for all readers together.
const maxLanes = 64

// lane is a consumer that some partitions share. Whichever of them lacks a
// message pulls, and puts what belongs to the others in their trays. It never
// waits for room there, since the merge may need its own message first: what does
// not fit is dropped, and the owner fetches it from the stream later.
type lane struct {
	subjects []string // as published
	prefetch pull
	trayRoom int // bytes
	turn     chan struct{}
	// tellBehind, if set, is told of the messages that are yet to come. One partition reports for all.
	tellBehind atomic.Pointer[func(messages int64)]

	mu      sync.Mutex // guards the fields below, and the trays
	feed    *feed      // its methods need the turn
	trays   map[string]*tray
	members int
}

// tray holds a partition's messages until it takes them.
type tray struct {
	messages []*jetstream.RawStreamMsg
	bytes    int
	// missed is the last sequence that was dropped. The messages held come before
	// the first one that was.
	missed uint64
	taken  uint64 // the sequence that the partition has reached
	filled chan struct{}
}

func newLane(subjects []string, prefetch pull, trayRoom int) *lane {
	return &lane{subjects: subjects, prefetch: prefetch, trayRoom: trayRoom, turn: make(chan struct{}, 1)}
}

// lanes deals the partitions of the share out, and returns the lane of each. They
// divide the connection's budget.
func (t *topic) lanes() []*lane {
	count := min(len(t.own), maxLanes)
	prefetch := pull{messages: 64, bytes: pullBudget / count}
	trayRoom := max(pullBudget/len(t.own), 2*t.fullBody())
	lanes := make([]*lane, len(t.own))
	for i, n := range t.own {
		if i < count {
			lanes[i] = newLane(nil, prefetch, trayRoom)
		} else {
			lanes[i] = lanes[i-count]
		}
		lanes[i].subjects = append(lanes[i].subjects, t.subject(n))
	}
	return lanes
}

// member is a partition's use of a lane.
type member struct {
	*partition
	lane *lane
	tray *tray
}

// join lets a partition read the messages after seq. The first to join chooses
// where the consumer starts.
func (l *lane) join(p *partition, seq uint64) (*member, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.feed == nil {
		f := &feed{store: p.store, prefetch: l.prefetch, seq: seq}
		l.trays = map[string]*tray{}
		for _, subject := range l.subjects {
			stored, err := p.storedAs(subject)
			if err != nil {
				return nil, err
			}
			f.subjects = append(f.subjects, stored)
			l.trays[stored] = &tray{missed: seq, filled: make(chan struct{}, 1)}
		}
		l.feed = f
	}
	if l.feed.config.Name != p.config.Name { // the topic is spread over several streams
		return newLane([]string{p.subject}, l.prefetch, l.trayRoom).join(p, seq)
	}
	created, seen := l.feed.identity()
	if err := p.mustReach(0, created, seen); err != nil {
		return nil, err
	}
	l.members++
	m := &member{partition: p, lane: l, tray: l.trays[p.stored]}
	m.tray.taken = seq
	return m, nil
}

// leave gives up the consumer if no other partition is using it.
func (m *member) leave(ctx context.Context) {
	l := m.lane
	l.mu.Lock()
	defer l.mu.Unlock()
	l.members--
	if l.members == 0 {
		l.feed.stop(ctx)
	}
}

// next returns the partition's next message, or nil if none has come by the
// deadline.
func (m *member) next(ctx context.Context, deadline time.Time) (*jetstream.RawStreamMsg, error) {
	for {
		raw, behind := m.take()
		if behind {
			var err error
			raw, err = m.catchUp(ctx)
			if err != nil {
				return nil, err
			}
		}
		if raw != nil {
			m.saw(raw.Sequence, raw.Time)
			return raw, nil
		}
		if !time.Now().Before(deadline) {
			return nil, nil
		}
		if behind {
			continue
		}
		select {
		case <-m.tray.filled:
		case m.lane.turn <- struct{}{}:
			if err := m.pull(ctx, deadline); err != nil {
				return nil, err
			}
		case <-time.After(time.Until(deadline)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// take returns a message from the tray, or else reports whether any was dropped.
func (m *member) take() (_ *jetstream.RawStreamMsg, behind bool) {
	m.lane.mu.Lock()
	defer m.lane.mu.Unlock()
	t := m.tray
	for len(t.messages) > 0 {
		raw := t.messages[0]
		t.messages[0] = nil
		t.messages = t.messages[1:]
		t.bytes -= weight(raw)
		if raw.Sequence > t.taken {
			t.taken = raw.Sequence
			return raw, false
		}
	}
	return nil, t.missed > t.taken
}

// catchUp fetches the next of the messages that were dropped, if one is left.
func (m *member) catchUp(ctx context.Context) (*jetstream.RawStreamMsg, error) {
	m.lane.mu.Lock()
	reached, from := m.tray.missed, m.tray.taken+1
	m.lane.mu.Unlock()
	raw, err := m.firstOn(ctx, m.stored, from)
	if err != nil {
		return nil, err
	}
	if raw != nil {
		reached = raw.Sequence
	}
	m.lane.mu.Lock()
	defer m.lane.mu.Unlock()
	m.tray.taken = reached
	return raw, nil
}

// pull puts one message in its tray, and gives up the turn.
func (m *member) pull(ctx context.Context, deadline time.Time) error {
	l := m.lane
	defer func() { <-l.turn }()
	if len(m.tray.filled) > 0 { // the last to have the turn has brought what this one lacks
		return nil
	}
	d, err := l.feed.next(ctx, deadline)
	if tell := l.tellBehind.Load(); tell != nil && err == nil {
		(*tell)(l.feed.behind())
	}
	if d == nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.trays[d.Subject]
	if t.missed > t.taken || t.bytes >= l.trayRoom {
		t.missed = d.Sequence
	} else {
		t.messages = append(t.messages, &d.RawStreamMsg)
		t.bytes += weight(&d.RawStreamMsg)
	}
	if t != m.tray && len(t.filled) == 0 {
		t.filled <- struct{}{}
	}
	return nil
}

// weight is roughly the memory that a message takes, with its headers.
func weight(m *jetstream.RawStreamMsg) int { return len(m.Data) + 1024 }
