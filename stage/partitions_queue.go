package stage

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
	"github.com/braid/braid/internal/base/untyped"
)

// partitions is [Partitions] without its types. Records wait in their partition's inbox, which
// no checkpoint holds. The source's goroutine takes one only when the merge needs it, so all that
// is saved is the positions, and the events that have been taken and not yet sent.
type partitions struct {
	e        *emitter
	position *untyped.Type
	wake     chan struct{}
	restored positions

	mu      sync.Mutex // guards the fields below and the partitions; taken after e.mu
	byName  map[string]*partition
	inOrder []*partition
	begun   bool        // some have been opened
	floor   event.Index // how far idleness has moved the source on
	value   untyped.Slice
	next    untyped.Slice // a position
	saved   positions     // by the checkpoint under way
	onSaved func(positions) error
}

// partition is a [Partition] without its types.
type partition struct {
	m    *partitions
	name string
	// lane puts its events in order as a source does. Those that are ready wait in lane.waiting.
	lane     *emitter
	position untyped.Slice // empty until it has one

	events  queue.Events // the inbox
	records queue.FIFO[record]
	after   queue.Events // the position after each record
	bytes   int
	room    chan struct{} // closed when it has room, if anyone waits for that

	opened, ended, caughtUp bool
	addedLater              bool          // than those that the stream began with
	quietSince              time.Duration // since when it has been caught up with no event
	heard                   bool          // it has had one since the merge last looked
}

type record struct{ events, bytes int }

const (
	inboxBytes      = 32 << 20 // of all partitions
	leastInboxBytes = 64 << 10
	recordBytes     = 32 // beside its events and its position
)

func newPartitions(c SourceConfig, position, values *untyped.Type, hasFunction bool) *partitions {
	m := &partitions{
		position: position, wake: make(chan struct{}, 1), byName: map[string]*partition{}, floor: nothing,
		value: values.Make(1), next: position.Make(1),
	}
	if c.Kind == event.Unknown {
		c.Kind = event.Ticks
	}
	if c.DropOldest > 0 {
		c.Err = errors.Join(c.Err, errors.New("DropOldest does not suit a log, which waits for its reader"))
	}
	c.State = remember(&savedPartitions{m})
	m.e = newEmitter(c, values, hasFunction)
	m.e.partitions, m.e.placed, m.e.position = m, true, m.describe
	m.e.node.spec.Commit = Commit{Prepare: m.prepare, Done: m.done}
	return m
}

// named returns a partition, which it makes if need be. The caller holds m.mu, and sorts them.
func (m *partitions) named(name string) *partition {
	p := m.byName[name]
	if p == nil {
		e := m.e
		lane := &emitter{node: e.node, config: e.config, out: e.out, late: e.late, ordering: newOrdering(e.out.typ), ready: untyped.NewBuffer(e.out.typ)}
		lane.interrupt = func(error) {}
		p = &partition{m: m, name: name, lane: lane, events: queue.NewEvents(e.out.typ), after: queue.NewEvents(m.position)}
		m.byName[name], m.inOrder = p, append(m.inOrder, p)
	}
	return p
}

func (m *partitions) open(names []string) (opened []*partition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range names {
		isNew := m.byName[name] == nil
		p := m.named(name)
		p.addedLater = p.addedLater || isNew && (m.begun || len(m.restored) > 0)
		if !p.opened {
			p.opened = true
			p.lane.expect()
		}
		opened = append(opened, p)
	}
	m.sort()
	m.begun = true
	m.rouse()
	return opened
}

var digits = regexp.MustCompile(`\d+`)

// sort puts "orders/2" before "orders/10".
func (m *partitions) sort() {
	keys := map[*partition]string{}
	for _, p := range m.inOrder {
		keys[p] = digits.ReplaceAllStringFunc(p.name, func(n string) string { return strings.Repeat("0", max(20-len(n), 0)) + n })
	}
	slices.SortFunc(m.inOrder, func(a, b *partition) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(a.name, b.name)) })
}

func (m *partitions) rouse() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// beginAdd takes m.mu, and returns the place for the position after a record.
func (p *partition) beginAdd(events int) unsafe.Pointer {
	if events > 0 {
		p.m.e.report(true)
	}
	p.m.mu.Lock()
	return p.m.next.At(0)
}

func (p *partition) addEvent(at event.Index) { p.events.Push(at, p.m.value.At(0)) }

// endAdd releases m.mu.
func (p *partition) endAdd(events, bytes int) {
	m := p.m
	bytes = max(bytes, 0) + recordBytes + int(m.position.Size) + events*(8+int(m.e.out.typ.Size))
	p.after.Push(0, m.next.At(0))
	p.records.Push(record{events, bytes})
	p.bytes, p.heard = p.bytes+bytes, p.heard || events > 0
	if p.records.Len() == 1 { // or else the merge cannot be waiting for it
		m.rouse()
	}
	m.mu.Unlock()
}

func (m *partitions) share() int {
	bytes := inboxBytes
	if m.e.node.p.settings.partitions > 0 {
		bytes /= 8 // a process may run dozens of such pipelines
	}
	return max(bytes/len(m.inOrder), leastInboxBytes)
}

func (p *partition) ahead() bool {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	return p.bytes >= p.m.share()
}

func (p *partition) wait(ctx context.Context) error {
	p.m.mu.Lock()
	if p.room == nil {
		p.room = make(chan struct{})
	}
	room := p.room
	p.offerRoom()
	p.m.mu.Unlock()
	select {
	case <-room:
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// offerRoom ends the waits for room, if there is some. The caller holds m.mu.
func (p *partition) offerRoom() {
	if p.room != nil && p.bytes <= p.m.share()/2 {
		close(p.room)
		p.room = nil
	}
}

func (p *partition) setCaughtUp(is bool) {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	if p.caughtUp != is {
		p.caughtUp, p.quietSince = is, p.m.e.node.p.clock.elapsed()
		p.m.rouse()
	}
}

func (p *partition) end() {
	p.m.mu.Lock()
	defer p.m.mu.Unlock()
	p.ended = true
	p.m.rouse()
}

// moveOn is for a source whose partitions are all idle. The caller holds e.mu.
func (m *partitions) moveOn(mark event.Index) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.floor = max(m.floor, mark)
	m.rouse()
}
