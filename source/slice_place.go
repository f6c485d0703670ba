package source

import (
	"context"
	"fmt"
	"hash/crc32"

	"github.com/braid/braid/internal/codec"
	"github.com/braid/braid/stage"
)

// sliced makes a source of slices, given the function that emits a range of rows.
func sliced[T, I any](p *stage.Pipeline, c stage.SourceConfig, values []T, index []I, emit func(e *stage.Emitter[T], from, to int) error) stage.Stream[T] {
	sumOf := func(rows int) uint32 { return sampleSum(values, rows) ^ sampleSum(index, min(rows, len(index)))<<1 }
	return stage.Resumable(p, c, func(_ context.Context, e *stage.Emitter[T], place *stage.Place[slicePlace]) error {
		if !place.Checkpointed() {
			return emit(e, 0, len(values))
		}
		saved, resumed := place.Restored()
		if resumed && (saved.rows < 0 || saved.rows > len(values) || saved.sum != sumOf(saved.rows)) {
			return fmt.Errorf("its first %d rows are not those that the checkpoint was taken after", saved.rows)
		}
		for from := saved.rows; from < len(values); {
			to := min(from+e.BatchSize(), len(values))
			if err := emit(e, from, to); err != nil {
				return err
			}
			place.Set(slicePlace{rows: to, sumOf: sumOf})
			from = to
		}
		return nil
	})
}

// slicePlace is how many rows have been emitted, with a checksum of them. That is
// worked out only when the place is saved.
type slicePlace struct {
	rows  int
	sum   uint32
	sumOf func(rows int) uint32
}

func (p *slicePlace) SaveState(e *codec.Encoder) {
	sum := p.sum
	if p.sumOf != nil {
		sum = p.sumOf(p.rows)
	}
	codec.Put(e, &p.rows)
	codec.Put(e, &sum)
}

func (p *slicePlace) LoadState(d *codec.Decoder) {
	codec.Get(d, &p.rows)
	codec.Get(d, &p.sum)
}

// sampleSum is a checksum of about a thousand of the first n items, the last among
// them. It is 0 for values that may hold a map or a pointer: the one has no fixed
// order, and a stage may have changed what the other points to.
func sampleSum[T any](items []T, n int) (sum uint32) {
	if !codec.Plain[T]() {
		return 0
	}
	var sample []T
	for i := n - 1; i >= 0; i -= n/1024 + 1 {
		sample = append(sample, items[i])
	}
	data, _ := codec.Marshal(&sample) // a plain value cannot fail
	return crc32.ChecksumIEEE(data)
}
