package source_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// noticesEachEdit runs a source over some numbers, and then over each of several edits of them.
func noticesEachEdit[T any](t *testing.T, value func(int) T, open func(*stage.Pipeline, []T) stage.Stream[T]) {
	const rows = 5000
	dir := t.TempDir()
	run := func(edited int) error {
		values := make([]T, rows)
		for i := range values {
			values[i] = value(i)
		}
		if edited >= 0 {
			values[edited] = value(-1)
		}
		p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
		sink.Discard(open(p, values))
		return p.Run(t.Context())
	}
	require.NoError(t, run(-1))
	for _, row := range []int{0, 1, 2, 1234, rows - 2, rows - 1} {
		assert.ErrorContains(t, run(row), "remove the folder", "row %d", row)
	}
	assert.NoError(t, run(-1))
}

func TestEveryRowThatIsPassedOverIsChecked(t *testing.T) {
	t.Parallel()
	noticesEachEdit(t, func(i int) float64 { return float64(i) },
		func(p *stage.Pipeline, v []float64) stage.Stream[float64] { return source.Slice(p, v) })

	type row = *map[string]int
	newRow := func(i int) row { return &map[string]int{"a": 1, "b": i, "c": 3} }
	noticesEachEdit(t, newRow, func(p *stage.Pipeline, v []row) stage.Stream[row] { return source.Slice(p, v) })
	noticesEachEdit(t, newRow, func(p *stage.Pipeline, v []row) stage.Stream[row] {
		return source.Seq(p, event.Batch[row]{Index: slices.Repeat([]event.Index{1}, len(v)), Values: v}.All())
	})
}
