package stage

import (
	"reflect"
	"sync/atomic"

	"github.com/braid/braid/event"
)

// port is the part of a stage's output that does not depend on its type.
type port struct {
	node  *node
	typ   reflect.Type
	links []*link
	open  func() // readies the typed part, once the graph is complete
	known atomic.Pointer[knowledge]
	sent  atomic.Int64 // events
	mark  atomic.Int64 // the last watermark sent
}

// knowledge is an Info, and whether it is final.
type knowledge struct {
	Info
	settled bool
}

func (p *port) info() Info             { return p.known.Load().Info }
func (p *port) watermark() event.Index { return event.Index(p.mark.Load()) }

// announce makes info final, and wakes the readers that were waiting for it.
func (p *port) announce(info Info) {
	p.known.Store(&knowledge{info, true})
	for _, l := range p.links {
		l.nudge()
	}
}

// outlet fans a stage's output out to its readers.
type outlet[T any] struct {
	port
	edges   []*edge[T]
	batch   int
	indexes *pool[event.Index]
	values  *pool[T]
}

func newOutlet[T any](n *node) *outlet[T] {
	o := &outlet[T]{port: port{node: n, typ: reflect.TypeFor[T]()}}
	o.known.Store(new(knowledge))
	o.mark.Store(int64(nothing))
	o.open = func() {
		o.batch, o.indexes, o.values = n.p.settings.batch, poolOf[event.Index](n.p), poolOf[T](n.p)
		for _, l := range o.links {
			o.edges = append(o.edges, l.queue.(*edge[T]))
		}
	}
	n.outputs = append(n.outputs, &o.port)
	return o
}

// fresh returns an empty parcel with room for n events.
func (o *outlet[T]) fresh(n int) parcel[T] {
	return parcel[T]{index: o.indexes.get(n), values: o.values.get(n)}
}

// send queues p for every reader without blocking, and reports whether that
// filled an edge. The caller keeps its own hold on p.
func (o *outlet[T]) send(p *parcel[T]) (full bool) {
	mark := o.watermark()
	if p.Len() == 0 && p.Watermark <= mark {
		return false
	}
	p.Watermark = max(p.Watermark, mark)
	o.mark.Store(int64(p.Watermark))
	o.sent.Add(int64(p.Len()))
	for _, e := range o.edges {
		full = e.send(p) || full
	}
	return full
}

// advance sends a watermark alone, if it is news.
func (o *outlet[T]) advance(mark event.Index) {
	o.send(&parcel[T]{Batch: event.Batch[T]{Watermark: mark}})
}

// number gives the events of p their row numbers.
func (o *outlet[T]) number(p *parcel[T]) {
	row := event.Index(o.sent.Load())
	for i := range p.Index {
		p.Index[i] = row + event.Index(i)
	}
	p.Watermark = row + event.Index(len(p.Index))
}
