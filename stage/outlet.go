package stage

import (
	"math"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// port is the part of a stage's output that does not depend on its type.
type port struct {
	node  *node
	typ   reflect.Type
	place int // among the outputs of its stage
	links []*link

	// For checkpoints.
	checkValues func() error
	layout      func() string

	open  func() // readies the typed part, once the graph is complete
	known atomic.Pointer[knowledge]
	sent  atomic.Int64 // events
	mark  atomic.Int64 // the last watermark sent
	full  bool         // its stage has yet to wait for room on it

	// For the stage's pace, if it has several outputs.
	counted int64   // what had been sent when it last looked
	recent  float64 // a count in which earlier events fade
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
	batch   int // the size that suits the readers, as of the last send
	indexes *pool[event.Index]
	values  *pool[T]
	scale   scale
	weight  weight // of its recent events
}

func newOutlet[T any](n *node) *outlet[T] {
	o := &outlet[T]{port: port{node: n, typ: reflect.TypeFor[T](), place: len(n.outputs)}}
	o.checkValues, o.layout = codec.Check[T], codec.Layout[T]
	o.known.Store(new(knowledge))
	o.mark.Store(int64(nothing))
	o.open = func() {
		o.batch, o.indexes, o.values = n.p.settings.batch, poolOf[event.Index](n.p), poolOf[T](n.p)
		for _, l := range o.links {
			o.edges = append(o.edges, l.queue.(*edge[T]))
		}
		if len(o.links) > 0 {
			o.batch = math.MaxInt
		}
		for _, l := range o.links {
			o.batch = min(o.batch, l.size.batch)
		}
	}
	n.outputs = append(n.outputs, &o.port)
	return o
}

// fresh returns an empty parcel with room for n events.
func (o *outlet[T]) fresh(n int) parcel[T] {
	return parcel[T]{index: o.indexes.get(n), values: o.values.get(n)}
}

// weigh brings the weight of the stream's events up to date with values about to be sent.
func (o *outlet[T]) weigh(values []T) {
	if shape := o.values.shape; o.scale.due(shape, len(values)) {
		o.weight = o.scale.weigh(shape, unsafe.Pointer(unsafe.SliceData(values)), len(values))
	}
}

// copyOf returns a parcel that owns a copy of b.
func (o *outlet[T]) copyOf(b event.Batch[T]) parcel[T] {
	own := o.fresh(b.Len())
	own.private = true
	own.extend(b)
	return own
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
	o.weigh(p.Values)
	for i, e := range o.edges {
		filled, batch := e.send(p)
		full = full || filled
		if i == 0 || batch < o.batch {
			o.batch = batch
		}
	}
	return full
}

// awaitRoom blocks until no edge out of the port holds its stage back.
func (p *port) awaitRoom() {
	for _, l := range p.links {
		l.awaitRoom()
	}
}

// number gives the events of p their row numbers.
func (o *outlet[T]) number(p *parcel[T]) {
	row := event.Index(o.sent.Load())
	for i := range p.Index {
		p.Index[i] = row + event.Index(i)
	}
	p.Watermark = row + event.Index(len(p.Index))
}
