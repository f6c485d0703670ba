package stage

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/untyped"
)

// column is reusable memory for the indexes or the values of a batch. It returns to its
// pool when the last holder releases it. A nil column stands for a user's slice.
type column struct {
	room    untyped.Slice
	holders atomic.Int32
	pool    *pool
	light   bool // its values keep so little alive that clearing them would cost more than it saves
}

// pool holds free columns by capacity, which is a power of two. So a column is
// about as large as its use, and is never thrown away for being too small.
type pool struct {
	free [bits.UintSize]sync.Pool
	typ  *untyped.Type
}

var indexType = untyped.TypeOf[event.Index]()

func sizeClass(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

// pools has a *pool for each *untyped.Type. Pipelines share them, so a short one need not fill its own.
var pools sync.Map

func poolOf(t *untyped.Type) *pool {
	known, ok := pools.Load(t)
	if !ok {
		known, _ = pools.LoadOrStore(t, &pool{typ: t})
	}
	return known.(*pool)
}

// get returns a column with room for n, held by the caller.
func (p *pool) get(n int) *column {
	class := sizeClass(n)
	c, ok := p.free[class].Get().(*column)
	if !ok {
		c = &column{room: p.typ.Make(1 << class), pool: p}
	}
	c.holders.Store(1)
	return c
}

// grown returns c, or a copy of its first few in its place, with room for n more. The
// caller is its only holder.
func (c *column) grown(used, n int) *column {
	if n <= c.room.Len()-used {
		return c
	}
	larger := c.pool.get(used + n)
	larger.room.CopyFrom(c.room.Range(0, used))
	c.release()
	return larger
}

// indexes returns the room of a column of indexes.
func (c *column) indexes() []event.Index { return untyped.Values[event.Index](c.room) }

func (c *column) hold() {
	if c != nil {
		c.holders.Add(1)
	}
}

func (c *column) release() {
	if c == nil || c.holders.Add(-1) > 0 {
		return
	}
	// Delivered values stay alive in the pool, until they are overwritten or the collector empties it.
	if !c.light {
		c.room.Release()
	}
	c.light = false
	c.pool.free[sizeClass(c.room.Len())].Put(c)
}

// parcel is a batch with the memory behind it.
type parcel struct {
	untyped.Batch
	index, values *column
	// private parcels have one holder, who may change them. An edge copies one
	// that it is sent, and appends to one that it made.
	private bool
	loaded  bool  // it is a queue from a checkpoint, to be read a batch at a time
	marker  int64 // the number of the cut that follows it, or 0
}

// watermarkOnly returns a parcel with no events.
func watermarkOnly(mark event.Index) parcel { return parcel{Batch: untyped.Batch{Watermark: mark}} }

func (p *parcel) hold() {
	p.index.hold()
	p.values.hold()
}

func (p *parcel) release() {
	p.index.release()
	p.values.release()
	*p = parcel{}
}

// grow makes room for n events after the first few of a parcel that owns its columns.
func (p *parcel) grow(used, n int) {
	p.index, p.values = p.index.grown(used, n), p.values.grown(used, n)
}

// fill makes the first n events of its columns the parcel's batch.
func (p *parcel) fill(n int) { p.Index, p.Values = p.index.indexes()[:n], p.values.room.Range(0, n) }

// extend appends b to a parcel that owns its columns.
func (p *parcel) extend(b *untyped.Batch) {
	used := p.Len()
	p.grow(used, b.Len())
	p.fill(used + b.Len())
	copy(p.Index[used:], b.Index)
	p.Values.Range(used, p.Len()).CopyFrom(b.Values)
	p.Watermark = b.Watermark
}
