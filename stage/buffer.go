package stage

import (
	"math/bits"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/braid/braid/event"
)

// column is reusable memory for one column of a batch. It returns to its pool
// when the last holder releases it. A nil column stands for a user's slice.
type column[T any] struct {
	data    []T
	holders atomic.Int32
	pool    *pool[T]
}

// pool holds free columns by capacity, which is a power of two. So a column is
// about as large as its use, and is never thrown away for being too small.
type pool[T any] struct {
	free  [bits.UintSize]sync.Pool
	shape *shape
}

func sizeClass(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

// poolOf returns the pipeline's pool for T. The caller holds p.mu.
func poolOf[T any](p *Pipeline) *pool[T] {
	t := reflect.TypeFor[T]()
	found, ok := p.pools[t].(*pool[T])
	if !ok {
		if p.pools == nil {
			p.pools = map[reflect.Type]any{}
		}
		found = &pool[T]{shape: shapeOf(t)}
		p.pools[t] = found
	}
	return found
}

// get returns an empty column with room for n, held by the caller.
func (p *pool[T]) get(n int) *column[T] {
	class := sizeClass(n)
	c, ok := p.free[class].Get().(*column[T])
	if !ok {
		c = &column[T]{data: make([]T, 0, 1<<class), pool: p}
	}
	c.data = c.data[:0]
	c.holders.Store(1)
	return c
}

// grown returns c, or a copy in its place, with room for n more. The caller is
// its only holder.
func (c *column[T]) grown(n int) *column[T] {
	if n <= cap(c.data)-len(c.data) {
		return c
	}
	larger := c.pool.get(len(c.data) + n)
	larger.data = append(larger.data, c.data...)
	c.release()
	return larger
}

func (c *column[T]) hold() {
	if c != nil {
		c.holders.Add(1)
	}
}

func (c *column[T]) release() {
	if c == nil || c.holders.Add(-1) > 0 {
		return
	}
	if c.pool.shape.pointers {
		clear(c.data[:cap(c.data)]) // or the pool would keep delivered values alive
	}
	c.pool.free[sizeClass(cap(c.data))].Put(c)
}

// empty readies a batch for reuse, and lets go of what its values point to.
func empty[T any](b *event.Batch[T]) {
	clear(b.Values)
	b.Index, b.Values = b.Index[:0], b.Values[:0]
}

// parcel is a batch with the memory behind it.
type parcel[T any] struct {
	event.Batch[T]
	index  *column[event.Index]
	values *column[T]
	// private parcels have one holder, who may change them. An edge copies one
	// that it is sent, and appends to one that it made.
	private bool
}

func (p *parcel[T]) hold() {
	p.index.hold()
	p.values.hold()
}

func (p *parcel[T]) release() {
	p.index.release()
	p.values.release()
	*p = parcel[T]{}
}

// grow makes room for n more events in a parcel that owns its columns.
func (p *parcel[T]) grow(n int) { p.index, p.values = p.index.grown(n), p.values.grown(n) }

// extend appends b to a parcel that owns its columns.
func (p *parcel[T]) extend(b event.Batch[T]) {
	p.grow(b.Len())
	p.index.data = append(p.index.data, b.Index...)
	p.values.data = append(p.values.data, b.Values...)
	p.Batch = event.Batch[T]{Index: p.index.data, Values: p.values.data, Watermark: b.Watermark}
}
