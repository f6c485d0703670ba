//go:build unix

package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// resume runs the follower from the checkpoints in state for the length of a script.
func (f *follower) resume(state string, script func(), opts ...source.FileOption) error {
	p := stage.NewPipeline(stage.Checkpoints(state, time.Hour))
	done := f.start(p, opts...)
	script()
	p.Suspend()
	return <-done
}

func TestFollowGoesOnAcrossRotationsWhileItWasDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := newFollower(t, "f.csv"), t.TempDir()
		expect := func(want ...float64) {
			t.Helper()
			require.NoError(t, f.resume(state, func() { f.expect(want...) }, f.onGap()))
			assert.Empty(t, f.gaps)
			assert.Empty(t, f.bad)
		}
		expect()
		f.write(f.path, "Title\nv;time\n")
		expect()
		f.write(f.path, "1,5;1\n2")
		expect(1.5)
		f.write(f.path, ".000;2\n")
		f.rename("-20240101")
		f.write(f.path, "3;3\n")
		f.rename("-20240102")
		f.write(f.path, "time,v\n")
		expect(2000, 3)

		f.write(f.path+"-20240102", "4;4\n")
		f.write(f.path+"-20240103.gz", zipped(t, "time,v\n5,5\n"))
		require.NoError(t, os.Remove(f.path))
		f.write(f.path, "time,v\n6,6\n")
		expect(4, 5, 6)

		f.write(f.path, "7,7\n")
		f.copyAndTruncate("-20240104")
		f.write(f.path, "8,8\n")
		expect(7, 8)
		expect()
	})
}

func TestFollowRefusesAFileThatIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := newFollower(t, "f.csv"), t.TempDir()
		require.NoError(t, f.resume(state, func() { f.add("time,v\n1,1\n", 1) }))
		require.NoError(t, os.WriteFile(f.path, []byte("time,v\n2,2\n3,3\n"), 0o600))

		err := f.resume(state, func() { f.expect() })
		assert.ErrorContains(t, err, "f.csv: rows may be missing: it is no longer the file that the checkpoint was reading")
		require.NoError(t, f.resume(state, func() { f.expect(2, 3) }, f.onGap()))
		f.expectOne(f.gaps, "no longer the file")
	})
}

func TestFromEndHoldsOnlyForTheFirstRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, state := newFollower(t, "f.csv"), t.TempDir()
		f.write(f.path, "time,v\n1,1\n")
		killed := filepath.Join(t.TempDir(), "killed") // as a kill would leave the folder
		require.NoError(t, f.resume(state, func() {
			f.expect()
			require.NoError(t, os.CopyFS(killed, os.DirFS(state)))
		}, source.FromEnd()))
		f.write(f.path, "2,2\n")
		require.NoError(t, f.resume(state, func() { f.expect(2) }, source.FromEnd()))
		require.NoError(t, f.resume(killed, func() { f.expect(2) }, source.FromEnd()))
	})
}

// The follower is suspended at any point of its backlog, and its file is rotated
// both while it runs and while it is down.
func TestFollowResumesUnderRandomRotations(t *testing.T) {
	t.Parallel()
	for _, byDate := range []bool{false, true} {
		w, state := newRotator(t, *rotationSeed), t.TempDir()
		rotate := func() {
			for range w.rng.IntN(3) {
				w.writeSome()
				if byDate {
					w.renameByDate()
				} else {
					w.renameByNumber()
				}
			}
			w.write(w.file, 1)
		}
		got := &tally{seen: map[int]int{}}
		for round := range *rotations / 10 {
			p := stage.NewPipeline(stage.Checkpoints(state, 5*time.Millisecond), stage.Capacity(64))
			got.count(source.CSV(p, w.path, "n", source.Follow(), source.NoIndex(), source.OnGap(got.report), source.OnBadRow(got.report)))
			first, done := w.rows, make(chan error, 1)
			w.write(w.file, 1)
			go func() { done <- p.Run(t.Context()) }()
			got.await(t, first, done)
			rotate()
			if round == *rotations/10-1 {
				got.await(t, w.rows-1, done)
			}
			time.Sleep(time.Duration(w.rng.IntN(30)) * time.Millisecond)
			p.Suspend()
			require.NoError(t, <-done)
			if round < *rotations/10-1 {
				rotate()
			}
		}
		seen, reports := got.take()
		for _, report := range reports { // a suspend may come between a file's creation and its first row
			require.Contains(t, fmt.Sprint(report), "it had no rows at the checkpoint")
		}
		for row := range w.rows {
			require.Equal(t, 1, seen[row], fmt.Sprint("row ", row))
		}
	}
}
