package source

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/stage"
)

// sliced makes a source of a slice.
func sliced[T any](p *stage.Pipeline, c stage.SourceConfig, values []T, index indexing) stage.Stream[T] {
	return stage.Resumable(p, c, func(_ context.Context, e *stage.Emitter[T], place *stage.Place[slicePlace]) error {
		return emitList(emitterOf(e), place, listOf(values), index)
	})
}

// list is a slice without its type, with what it takes to make its checksum.
type list struct {
	untyped.Slice
	plain func() bool                                  // [codec.Plain]
	sum   func(sum uint32, items untyped.Slice) uint32 // [codec.Sum]
}

func listOf[T any](items []T) list {
	return list{untyped.SliceOf(untyped.TypeOf[T](), items), codec.Plain[T], func(sum uint32, items untyped.Slice) uint32 {
		return codec.Sum(sum, untyped.Values[T](items))
	}}
}

// emitList emits the values that an earlier run has not.
func emitList(e emitter, place *stage.Place[slicePlace], values list, index indexing) error {
	if !place.Checkpointed() {
		return index.emit(e, 0, values.Slice)
	}
	valueSum, indexSum := values.runningSum(), index.from.runningSum()
	after := func(rows int) slicePlace {
		return slicePlace{rows: rows, sum: valueSum(rows) ^ bits.RotateLeft32(indexSum(min(rows, index.from.Len())), 1)}
	}
	saved, _ := place.Restored()
	same := saved.rows <= values.Len()
	switch {
	case !same || place.Retyped():
	case saved.sampled:
		same = saved == sampledPlace(values, index.from, saved.rows)
	default:
		same = saved == after(saved.rows)
	}
	if !same {
		return fmt.Errorf("its first %d rows are not those that the checkpoint was taken after: "+
			"give it the same rows, or remove the folder to start afresh", saved.rows)
	}
	for from := saved.rows; from < values.Len(); {
		next := after(min(from+e.BatchSize(), values.Len()))
		if err := index.emit(e, from, values.Range(from, next.rows)); err != nil {
			return err
		}
		place.Set(next)
		from = next.rows
	}
	return nil
}

// runningSum returns a function that gives the checksum of the first n items, for
// numbers that do not decrease.
func (l list) runningSum() func(n int) uint32 {
	if !l.plain() { // once they are emitted, a stage may change what they point to
		var summer codec.Summer
		sums := make([]uint32, l.Len()+1)
		for i := range l.Len() {
			sums[i+1] = summer.AddAt(sums[i], l.Type().Reflect, l.At(i))
		}
		return func(n int) uint32 { return sums[n] }
	}
	var done int
	var sum uint32
	return func(n int) uint32 {
		sum, done = l.sum(sum, l.Range(done, n)), n
		return sum
	}
}

// slicePlace is how many rows have been emitted, with a checksum of them.
type slicePlace struct {
	rows    int
	sum     uint32
	sampled bool // see sampledPlace
}

// SaveState saves the complement of the rows, which is negative, unless the place is sampled.
func (p *slicePlace) SaveState(e *codec.Encoder) {
	rows := p.rows
	if !p.sampled {
		rows = ^rows
	}
	codec.Put(e, &rows)
	codec.Put(e, &p.sum)
}

func (p *slicePlace) LoadState(d *codec.Decoder) {
	codec.Get(d, &p.rows)
	codec.Get(d, &p.sum)
	p.sampled = p.rows >= 0
	if !p.sampled {
		p.rows = ^p.rows
	}
}
