//go:build unix

package source_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

var (
	rotations    = flag.Int("rotations", 100, "how often the tests of random rotations rotate their file")
	rotationSeed = flag.Uint64("rotation-seed", 1, "their seed")
)

// rotator writes numbered rows to a CSV file, and rotates it as log tools do.
type rotator struct {
	t    *testing.T
	rng  *rand.Rand
	path string
	file *os.File
	rows int
	days int
}

const keptRotations = 12

func newRotator(t *testing.T, seed uint64) *rotator {
	r := &rotator{t: t, rng: rand.New(rand.NewPCG(seed, 0)), path: filepath.Join(t.TempDir(), "app.csv")}
	r.reopen()
	t.Cleanup(func() { _ = r.file.Close() })
	return r
}

// reopen creates the file with its header, and returns the one that was open.
func (r *rotator) reopen() (old *os.File) {
	file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(r.t, err)
	old, r.file = r.file, file
	r.put(file, "n,note\n")
	return old
}

func (r *rotator) put(file *os.File, text string) {
	_, err := file.WriteString(text)
	require.NoError(r.t, err)
}

// write adds n rows, in two writes that may part in the middle of a row.
func (r *rotator) write(file *os.File, n int) {
	var text []byte
	for range n {
		text = fmt.Appendf(text, "%d,some text\n", r.rows)
		r.rows++
	}
	cut := r.rng.IntN(len(text) + 1)
	r.put(file, string(text[:cut]))
	r.put(file, string(text[cut:]))
}

func (r *rotator) writeSome() { r.write(r.file, []int{0, 1, 20, 3000}[r.rng.IntN(4)]) }

// shift makes room for a new app.csv.1, and returns that name.
func (r *rotator) shift() string {
	for i := keptRotations - 1; i > 0; i-- {
		err := os.Rename(fmt.Sprint(r.path, ".", i), fmt.Sprint(r.path, ".", i+1))
		require.True(r.t, err == nil || errors.Is(err, fs.ErrNotExist), err)
	}
	return r.path + ".1"
}

// renameTo also writes to the old file after the new one has its header.
func (r *rotator) renameTo(name string) {
	require.NoError(r.t, os.Rename(r.path, name))
	old := r.reopen()
	r.write(old, r.rng.IntN(3))
	require.NoError(r.t, old.Close())
}

func (r *rotator) renameByNumber() { r.renameTo(r.shift()) }

func (r *rotator) renameByDate() {
	r.days++
	r.renameTo(r.path + time.Date(2024, 1, r.days, 0, 0, 0, 0, time.UTC).Format("-20060102"))
}

func (r *rotator) remove() {
	require.NoError(r.t, os.Remove(r.path))
	require.NoError(r.t, r.reopen().Close())
}

// copyAndTruncate may lose a row between the two, as logrotate does.
func (r *rotator) copyAndTruncate() {
	text, err := os.ReadFile(r.path)
	require.NoError(r.t, err)
	require.NoError(r.t, os.WriteFile(r.shift(), text, 0o600))
	r.write(r.file, r.rng.IntN(2))
	require.NoError(r.t, r.file.Truncate(0))
	r.put(r.file, "n,note\n")
}

// tally is what a follower has read and reported.
type tally struct {
	sync.Mutex
	seen    map[int]int
	reports []string
}

func (y *tally) report(e *source.FileError) {
	y.Lock()
	defer y.Unlock()
	y.reports = append(y.reports, e.Error())
}

// take returns what has come since the last call.
func (y *tally) take() (seen map[int]int, reports []string) {
	y.Lock()
	defer y.Unlock()
	seen, reports = y.seen, y.reports
	y.seen, y.reports = map[int]int{}, nil
	return seen, reports
}

// count counts rows, and now and then stalls.
func (y *tally) count(rows stage.Stream[float64]) {
	sink.Func(rows, func(e event.Event[float64]) error {
		if int(e.Value)%5000 == 4999 {
			time.Sleep(50 * time.Millisecond)
		}
		y.Lock()
		defer y.Unlock()
		y.seen[int(e.Value)]++
		return nil
	})
}

// await waits for a row, and fails if the run ends first.
func (y *tally) await(t *testing.T, row int, done chan error) {
	require.Eventually(t, func() bool {
		y.Lock()
		defer y.Unlock()
		return y.seen[row] > 0 || len(done) > 0
	}, time.Minute, time.Millisecond)
	if len(done) > 0 {
		require.FailNow(t, "the run ended", <-done)
	}
}

// The rotations come in bursts of one kind. After each the writer waits for its last
// row to arrive, so that a report cannot cover for the loss of another burst.
func TestFollowUnderRandomRotations(t *testing.T) {
	t.Parallel()
	w := newRotator(t, *rotationSeed)
	got := &tally{seen: map[int]int{}}
	p := stage.NewPipeline(stage.Capacity(64))
	got.count(source.CSV(p, w.path, "n", source.Follow(), source.NoIndex(), source.OnGap(got.report), source.OnBadRow(got.report)))
	done := make(chan error, 1)
	go func() { done <- p.Run(t.Context()) }()
	catchUp := func() {
		w.write(w.file, 1)
		got.await(t, w.rows-1, done)
	}
	catchUp()
	got.take()

	kinds := []func(){w.renameByNumber, w.renameByDate, w.copyAndTruncate, w.remove}
	if runtime.GOOS != "linux" {
		kinds = kinds[:2] // elsewhere, some of the others leave no trace
	}
	lost, reports := make([]int, len(kinds)), make([]int, len(kinds))
	for left := *rotations; left > 0; {
		first, kind := w.rows, w.rng.IntN(len(kinds))
		for range min(1+w.rng.IntN(8), left) {
			w.writeSome()
			kinds[kind]()
			left--
			time.Sleep([]time.Duration{0, 0, time.Millisecond, 25 * time.Millisecond}[w.rng.IntN(4)])
		}
		catchUp()

		seen, reported := got.take()
		for row, times := range seen {
			require.True(t, times == 1 && row >= first, "kind %d: row %d was read twice", kind, row)
		}
		missing := w.rows - first - len(seen)
		require.False(t, missing > 0 && reported == nil, "kind %d: %d rows were lost silently", kind, missing)
		require.False(t, kind < 2 && (missing > 0 || reported != nil), "renames lost %d rows, and reported %q", missing, reported)
		lost[kind] += missing
		reports[kind] += len(reported)
	}
	p.Drain()
	require.NoError(t, <-done)
	t.Logf("%d rows; by number, by date, copied and truncated, removed: lost %v, reports %v", w.rows, lost, reports)
}
