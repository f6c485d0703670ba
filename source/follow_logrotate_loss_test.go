//go:build unix

package source_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/source"
)

func TestALossToLogrotateFailsTheRun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		directives, steps, want string
		inotify                 bool // nothing else can tell
	}{
		"too few are kept":              {"create; rotate 1; compress", "w.wrwrwr", "removed or moved out of the folder", true},
		"too few, while it is down":     {"create; rotate 2", "w.<wrwrwrw>", "no longer the file", false},
		"no copy is kept":               {"copytruncate; rotate 0", "w.wr", "written and then truncated", true},
		"no copy of an empty file":      {"copytruncate; rotate 0", "wr", "written and then truncated", true},
		"no copy, while it is down":     {"copytruncate; rotate 0", "w.<wrw>", "no longer the file", false},
		"an unknown folder":             {"create; olddir ../archive", "w.wrwrw", "source.RotatedTo", true},
		"an unknown folder, when down":  {"create; olddir ../archive", "w.<wrw>", "source.RotatedTo", false},
		"an unknown format":             {"copytruncate; " + withXz, "w.wrw", "source.Decompress", false},
		"an unknown format, when down":  {"create; " + withXz, "w.<wrw>", "app.log.1.xz, which cannot be read", false},
		"an unknown format, when empty": {"create; delaycompress; " + withXz, "<wrwrw>", "app.log.2.xz, which cannot be read", false},
	} {
		t.Run(name, func(t *testing.T) {
			if c.inotify && runtime.GOOS != "linux" {
				t.Skip("only Linux tells of this loss")
			}
			if strings.Contains(c.directives, "xz") {
				needProgram(t, "xz")
			}
			synctest.Test(t, func(t *testing.T) {
				r := newRotatedLog(t, c.directives).reader()
				r.play("h>." + c.steps + ".")
				err := r.suspend()
				assert.ErrorIs(t, err, source.ErrRowsLost)
				assert.ErrorContains(t, err, c.want)
			})
		})
	}
}

func TestALossThatCannotBeProvedIsCounted(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ directives, steps, want string }{
		"no copy, and written again":   {"copytruncate; rotate 0", "w.wrw", "truncated"},
		"empty, and too few are kept":  {"create; rotate 1; compress", "<wrwrw>", "may have been removed unread"},
		"empty, and an unknown folder": {"create; olddir ../archive", "<wrw>", "source.RotatedTo"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRotatedLog(t, c.directives).reader().noteGaps()
				r.play("h>." + c.steps + ".<")
				assert.Len(t, r.rows, r.log.rows-100)
				assert.EqualValues(t, 1, r.lines.Stats().Dropped)
				require.Len(t, r.gaps, 1)
				assert.ErrorContains(t, r.gaps[0], c.want)
				assert.NotErrorIs(t, r.gaps[0], source.ErrRowsLost)
			})
		})
	}
}

// logrotate itself loses what is written between its copy and its truncation.
func TestRowsThatCopytruncateLosesAreAGap(t *testing.T) {
	t.Parallel()
	l := newRotatedLog(t, "copytruncate; compress; dateext; dateformat -%Y%m%d%H")
	l.hours = 1
	r := l.reader().noteGaps()
	r.play("w>.")
	for range 10 {
		var stop atomic.Bool
		var writer sync.WaitGroup
		writer.Go(func() {
			for !stop.Load() {
				l.write(1)
				time.Sleep(100 * time.Microsecond)
			}
		})
		l.rotate()
		stop.Store(true)
		writer.Wait()
		r.play("w.")

		r.mu.Lock()
		rows, gaps := r.rows, r.gaps
		r.rows, r.gaps = rows[len(rows)-1:], nil
		r.mu.Unlock()
		require.True(t, slices.IsSorted(rows) && len(slices.Compact(slices.Clone(rows))) == len(rows), "a row came twice")
		lost := l.rows - rows[0] - len(rows)
		require.False(t, lost > 0 && len(gaps) == 0, "%d rows were lost silently", lost)
		t.Log("lost", lost, "gaps", len(gaps))
	}
	require.NoError(t, r.suspend())
}

// logrotate makes each new file for its owner alone, and opens it up afterwards. Here that
// takes long enough for every look to meet it.
func TestFollowWaitsForTheRightToRead(t *testing.T) {
	needProgram(t, "logrotate")
	if os.Getuid() == 0 {
		rerunAsNobody(t)
		return
	}
	l := newRotatedLog(t, "create 0200; postrotate; sleep 0.1; chmod 0644 \"$1\"; endscript")
	r := l.reader().noteGaps()
	r.play("w>.wrwrwrw")
	r.finish()
	assert.Empty(t, r.gaps)
}

// rerunAsNobody runs a test again in a process that may not read everything.
func rerunAsNobody(t *testing.T) {
	const nobody = 65534
	folder, err := os.MkdirTemp("", "braid") //nolint:usetesting // only root can reach into t.TempDir
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(folder)) })
	self, err := os.Executable()
	require.NoError(t, err)
	program, err := os.ReadFile(self)
	require.NoError(t, err)
	path := filepath.Join(folder, "test")
	require.NoError(t, os.WriteFile(path, program, 0o755))
	if err := errors.Join(os.Chown(folder, nobody, nobody), os.Chown(path, nobody, nobody)); err != nil {
		t.Skipf("there is no other user to run as: %v", err)
	}

	cmd := exec.Command(path, fmt.Sprintf("-test.run=^%s$", t.Name()), "-test.v")
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "TMPDIR="+folder, "GOTMPDIR="+folder)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS")
}
