package stage_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/vault"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// interrupted leaves in a new folder the checkpoint of a job that is half done.
func interrupted(t *testing.T, wire func(p *stage.Pipeline)) string {
	dir := t.TempDir()
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
	wire(p)
	defer time.AfterFunc(5*time.Second, p.Suspend).Stop()
	require.NoError(t, p.Run(t.Context()))
	require.False(t, p.Completed())
	return dir
}

func summing(p *stage.Pipeline) {
	sink.Discard(slowly(runningSum(operators.Delay(counting(p, 1000), 5)), 10*time.Millisecond))
}

func TestWhatCannotBeSavedIsAWiringError(t *testing.T) {
	for want, wire := range map[string]func(p *stage.Pipeline){
		"Total: a checkpoint cannot tell what it remembers: set its Spec.State": func(p *stage.Pipeline) { total(counting(p, 1)) },
		"Source: a checkpoint cannot tell where it is to go on: make it with stage.Resumable": func(p *stage.Pipeline) {
			stage.Source(p, stage.SourceConfig{}, func(context.Context, *stage.Emitter[int]) error { return nil })
		},
		"Map: a checkpoint cannot hold its events, of type chan int": func(p *stage.Pipeline) {
			sink.Discard(operators.Map(counting(p, 1), func(int) chan int { return nil }))
		},
		"a func() cannot be saved: tag its field": func(p *stage.Pipeline) {
			operators.Scan(counting(p, 1), struct{ f func() }{}, func(*struct{ f func() }, tick) (int, bool) { return 0, true })
		},
		`JoinCheckpoints "db": a checkpoint cannot tell`: func(p *stage.Pipeline) { p.JoinCheckpoints("db", stage.Memory{}, stage.Commit{}) },
	} {
		dir := filepath.Join(t.TempDir(), "state")
		p := saved(dir)
		wire(p)
		assert.ErrorContains(t, p.Run(t.Context()), want)
		assert.NoDirExists(t, dir)
	}
}

func TestSuspendingNeedsCheckpoints(t *testing.T) {
	p := small(stage.SuspendOnCancel(time.Second))
	assert.ErrorContains(t, p.Run(t.Context()), "need the option stage.Checkpoints")
	p = small()
	sink.Discard(counting(p, 1))
	p.Suspend()
	assert.ErrorContains(t, p.Run(t.Context()), "Suspend: the pipeline has nowhere to save its state")
}

func TestABadFileIsNamedAndLeftAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		good := interrupted(t, summing)
		for want, spoil := range map[string]func([]byte) []byte{
			"its checksum is wrong: remove it to go on from the one before":  func(b []byte) []byte { b[len(b)/2]++; return b },
			"it is damaged or cut off":                                       func(b []byte) []byte { return b[:len(b)-9] },
			"it has only 0 bytes":                                            func([]byte) []byte { return nil },
			"its format is version 3 and this release reads up to version 2": func(b []byte) []byte { b[17]++; return b },
			"it is not a checkpoint of braid":                                func([]byte) []byte { return []byte("time,price\n") },
		} {
			dir := copyOf(t, good)
			path := newestCheckpoint(t, dir)
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(path, spoil(data), 0o600))
			p := saved(dir)
			summing(p)
			err = p.Run(t.Context())
			assert.ErrorContains(t, err, want)
			assert.ErrorContains(t, err, path)
			assert.Equal(t, path, newestCheckpoint(t, dir))

			require.NoError(t, os.Remove(path))
			p = stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
			summing(p)
			assert.NoError(t, p.Run(t.Context()))
		}
	})
}

func TestAFolderServesOneRunAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		first, second := saved(dir), saved(dir)
		summing(first)
		summing(second)
		start(t, first)
		assert.EqualError(t, second.Run(t.Context()), "the checkpoint folder "+dir+": another run is using it")
	})
}

// The checksum is made right again, so that the damage reaches the loading. Whatever
// happens, Run returns, and not for a panic.
func FuzzRestore(f *testing.F) {
	wire := func(p *stage.Pipeline, each func(tick) error) {
		s := counting(p, 100)
		keyed := operators.KeyBy(s, func(v int) (string, float64) { return strconv.Itoa(v % 7), float64(v) })
		sink.Discard(operators.JoinWithin(keyed, operators.ApplyByKey(keyed, window.RollingMean(3)), 5, 5))
		sink.Discard(operators.ResampleByKey(operators.Throttle(keyed, 9), operators.Sliding(20, 10), window.ExpandingMean()))
		merged := operators.Merge(runningSum(s), operators.Delay(s, 20))
		sink.Func(operators.Map(merged, func(v event.Tagged[int]) int { return v.Value }), each)
	}
	dir := f.TempDir()
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour), stage.BatchSize(2))
	wire(p, func(e tick) error {
		if e.Index == 30 {
			p.Suspend()
		}
		return nil
	})
	require.NoError(f, p.Run(f.Context()))
	data, err := os.ReadFile(filepath.Join(dir, "checkpoint-000000000002.braid"))
	require.NoError(f, err)
	seed, err := vault.Decode(data)
	require.NoError(f, err)
	for i, section := range seed { // the first has the keys too
		f.Add(uint8(i), section)
	}

	f.Fuzz(func(t *testing.T, which uint8, section []byte) {
		sections := slices.Clone(seed)
		sections[int(which)%len(seed)] = section
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, "checkpoint-000000000001.braid"), vault.Append(nil, sections), 0o600))
		synctest.Test(t, func(t *testing.T) {
			_, _ = stage.Inspect(t.Context(), stage.Folder(dir)) // which must not panic
			p := stage.NewPipeline(stage.Checkpoints(dir, 48*time.Hour), stage.AllowChanges())
			wire(p, func(tick) error { return nil })
			if err := runBriefly(t, p); err != nil {
				assert.NotContains(t, err.Error(), "panic")
				assert.NotErrorIs(t, err, context.DeadlineExceeded)
			}
		})
	})
}
