package parquet_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func filesIn(t *testing.T, dir string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(dir, "*.parquet"))
	require.NoError(t, err)
	files := map[string]string{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		files[filepath.Base(path)] = string(content)
	}
	return files
}

// everyLeaf has a column of each type.
type everyLeaf struct {
	F64  float64
	F32  float32
	Bool bool
	Text string
	Time time.Time
	I8   int8
	I16  int16
	I32  int32
	I64  int64
	U8   uint8
	U16  uint16
	U32  uint32
	U64  uint64
	Note *string
	Size *int32
}

func leavesAt(i int) everyLeaf {
	v := everyLeaf{
		float64(i) / 3, float32(i) / 7, i%3 == 0, strings.Repeat("é", i%70), start.Add(time.Duration(i)),
		int8(i), int16(-i), int32(-i), int64(-i), uint8(i), uint16(i), math.MaxUint32 - uint32(i), math.MaxUint64 - uint64(i), nil, nil,
	}
	if i%5 > 1 {
		v.Note, v.Size = new(fmt.Sprint(i%9)), new(int32(i))
	}
	return v
}

// counting emits the numbers below n at their own ticks, with a second's rest after every thousand.
func counting(p *stage.Pipeline, n int) stage.Stream[int] {
	config := stage.SourceConfig{Name: "count", Kind: event.Ticks}
	return stage.Resumable(p, config, func(_ context.Context, e *stage.Emitter[int], place *stage.Place[int]) error {
		for next, _ := place.Restored(); next < n; next++ {
			if err := e.Emit(event.Index(next), next); err != nil {
				return err
			}
			if place.Set(next + 1); next%1000 == 999 {
				time.Sleep(time.Second)
			}
		}
		return nil
	})
}

// runFor cancels a run after a time, which like a kill saves nothing.
func runFor(t *testing.T, p *stage.Pipeline, d time.Duration) (completed bool) {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	if err := p.Run(ctx); !errors.Is(err, context.DeadlineExceeded) {
		require.NoError(t, err)
	}
	return p.Completed()
}

func TestRolledFilesHaveTheSameBytesAcrossBatchesAndKills(t *testing.T) {
	t.Parallel()
	const rows, size = 70_000, 1_500_000
	synctest.Test(t, func(t *testing.T) {
		wire := func(dir string, opts ...stage.Option) *stage.Pipeline {
			p := stage.NewPipeline(opts...)
			parquet.Write(operators.Map(counting(p, rows), leavesAt), dir, parquet.RollAtSize(size),
				parquet.RollBy(func(at event.Index) (string, event.Index) {
					return fmt.Sprint(at/60_500, ".parquet"), at - at%60_500 + 60_500
				}))
			return p
		}
		clean, dir, state := t.TempDir(), t.TempDir(), t.TempDir()
		require.NoError(t, wire(clean).Run(t.Context()))
		want := filesIn(t, clean)
		require.Contains(t, want, "0_0001.parquet")
		require.Contains(t, want, "1.parquet")
		assert.InEpsilon(t, size, len(want["0.parquet"]), 0.4)
		got, err := readStructs[everyLeaf](t, parquet.File{Path: clean, Index: "tick"})
		require.NoError(t, err)
		require.Len(t, got.Values(), rows)
		for i := 0; i < rows; i += 97 {
			require.Equal(t, leavesAt(i), got.Values()[i])
		}

		for run := 0; !runFor(t, wire(dir, stage.Checkpoints(state, 4100*time.Millisecond), stage.BatchSize(333+run)), 14500*time.Millisecond); run++ {
			for name, content := range filesIn(t, dir) {
				require.True(t, want[name] == content, "%s is not whole", name)
			}
		}
		assert.True(t, maps.Equal(want, filesIn(t, dir)))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, entries, len(want), "something hidden is left")
	})
}

func TestARestoredFileKeepsItsColumnsWhenTheTypeGainsAField(t *testing.T) {
	t.Parallel()
	type before struct{ A int }
	type after struct {
		A int
		B string
	}
	synctest.Test(t, func(t *testing.T) {
		dir, state := t.TempDir(), stage.Checkpoints(t.TempDir(), 1500*time.Millisecond)
		path, roll := filepath.Join(dir, "a.parquet"), parquet.RollAtSize(1<<30)
		p := stage.NewPipeline(state)
		parquet.Write(operators.Map(counting(p, 5000), func(i int) before { return before{i} }), path, roll)
		require.False(t, runFor(t, p, 2500*time.Millisecond))
		p = stage.NewPipeline(state, stage.AllowChanges())
		parquet.Write(operators.Map(counting(p, 5000), func(i int) after { return after{i, "b"} }), path, roll)
		require.NoError(t, p.Run(t.Context()))

		old, err := readStructs[before](t, parquet.File{Path: path})
		require.NoError(t, err)
		assert.Len(t, old.Values(), 2000)
		later, err := readStructs[after](t, parquet.File{Path: filepath.Join(dir, "a_0001.parquet")})
		require.NoError(t, err)
		require.Len(t, later.Values(), 3000)
		assert.Equal(t, after{2000, "b"}, later.Values()[0])
	})
}

func TestACancelledRunLeavesItsOpenFileReadable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, p := t.TempDir(), stage.NewPipeline()
		parquet.Write(counting(p, 5000), filepath.Join(dir, "a.parquet"), parquet.RollAtSize(1<<30))
		require.False(t, runFor(t, p, 1500*time.Millisecond))
		assert.Empty(t, filesIn(t, dir))
		got, err := readColumn(t, parquet.File{Path: filepath.Join(dir, ".braid-*", ".*.draft")}, "value")
		require.NoError(t, err)
		assert.Len(t, got.Values(), 2000)
	})
}

func TestRollingThatIsWrong(t *testing.T) {
	dir := t.TempDir()
	for want, opt := range map[string]parquet.WriteOption{
		"parquet.RollHourly needs a stream of times": parquet.RollHourly(time.UTC, "15.parquet"),
		"parquet.RollDaily: the zone is nil":         parquet.RollDaily(nil, "02.parquet"),
		"parquet.RollAtSize: the size is -1":         parquet.RollAtSize(-1),
		"is not UTF-8":                               parquet.RollBy(func(event.Index) (string, event.Index) { return "a.parquet", 10 }),
	} {
		p := stage.NewPipeline()
		parquet.Write(source.Slice(p, []string{"a", "\xff"}), dir, opt)
		assert.ErrorContains(t, p.Run(t.Context()), want)
	}
	assert.Empty(t, filesIn(t, dir))
}
