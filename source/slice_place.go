package source

import (
	"context"
	"fmt"
	"math/bits"

	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/stage"
)

// sliced makes a source of slices, given the function that emits a range of rows.
func sliced[T, I any](p *stage.Pipeline, c stage.SourceConfig, values []T, index []I, emit func(e *stage.Emitter[T], from, to int) error) stage.Stream[T] {
	return stage.Resumable(p, c, func(_ context.Context, e *stage.Emitter[T], place *stage.Place[slicePlace]) error {
		if !place.Checkpointed() {
			return emit(e, 0, len(values))
		}
		valueSum, indexSum := runningSum(values), runningSum(index)
		after := func(rows int) slicePlace {
			return slicePlace{rows: rows, sum: valueSum(rows) ^ bits.RotateLeft32(indexSum(min(rows, len(index))), 1)}
		}
		saved, _ := place.Restored()
		same := saved.rows <= len(values)
		if same && saved.sampled {
			same = saved == sampledPlace(values, index, saved.rows)
		} else if same {
			same = saved == after(saved.rows)
		}
		if !same {
			return fmt.Errorf("its first %d rows are not those that the checkpoint was taken after: "+
				"give it the same rows, or remove the folder to start afresh", saved.rows)
		}
		for from := saved.rows; from < len(values); {
			next := after(min(from+e.BatchSize(), len(values)))
			if err := emit(e, from, next.rows); err != nil {
				return err
			}
			place.Set(next)
			from = next.rows
		}
		return nil
	})
}

// runningSum returns a function that gives the checksum of the first n items, for
// numbers that do not decrease.
func runningSum[T any](items []T) func(n int) uint32 {
	if !codec.Plain[T]() { // once they are emitted, a stage may change what they point to
		var summer codec.Summer
		sums := make([]uint32, len(items)+1)
		for i := range items {
			sums[i+1] = summer.Add(sums[i], &items[i])
		}
		return func(n int) uint32 { return sums[n] }
	}
	var done int
	var sum uint32
	return func(n int) uint32 {
		sum, done = codec.Sum(sum, items[done:n]), n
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
