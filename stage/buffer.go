package stage

import (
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

type pool[T any] struct{ free sync.Pool }

// poolOf returns the pipeline's pool for T. The caller holds p.mu.
func poolOf[T any](p *Pipeline) *pool[T] {
	t := reflect.TypeFor[T]()
	found, ok := p.pools[t].(*pool[T])
	if !ok {
		if p.pools == nil {
			p.pools = map[reflect.Type]any{}
		}
		found = new(pool[T])
		p.pools[t] = found
	}
	return found
}

// get returns an empty column with room for n, held by the caller.
func (p *pool[T]) get(n int) *column[T] {
	c, ok := p.free.Get().(*column[T])
	if !ok {
		c = &column[T]{pool: p}
	}
	if cap(c.data) < n {
		c.data = make([]T, 0, n+n/4)
	}
	c.data = c.data[:0]
	c.holders.Store(1)
	return c
}

func (c *column[T]) hold() {
	if c != nil {
		c.holders.Add(1)
	}
}

func (c *column[T]) release() {
	if c != nil && c.holders.Add(-1) == 0 {
		c.pool.free.Put(c)
	}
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

// extend appends b to a parcel that owns its columns.
func (p *parcel[T]) extend(b event.Batch[T]) {
	p.index.data = append(p.index.data, b.Index...)
	p.values.data = append(p.values.data, b.Values...)
	p.Batch = event.Batch[T]{Index: p.index.data, Values: p.values.data, Watermark: b.Watermark}
}
