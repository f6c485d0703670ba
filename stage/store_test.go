package stage_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// bucket is a store in memory. A file's version is its text.
type bucket struct {
	mu      sync.Mutex
	files   map[string]string
	ignores func(version string) bool // the conditions that it does not enforce
}

func newBucket() *bucket {
	return &bucket{files: map[string]string{}, ignores: func(string) bool { return false }}
}

func (b *bucket) String() string { return "bucket" }

func (b *bucket) Get(_ context.Context, name string) ([]byte, string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	text, ok := b.files[name]
	if !ok {
		return nil, "", fs.ErrNotExist
	}
	return []byte(text), text, nil
}

func (b *bucket) Put(_ context.Context, name string, data []byte, version string) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.files[name] != version && !b.ignores(version) {
		return "", stage.ErrConflict
	}
	b.files[name] = string(data)
	return b.files[name], nil
}

func (b *bucket) List(context.Context, string) ([]string, error) {
	return slices.Collect(maps.Keys(b.all())), nil
}

func (b *bucket) Delete(_ context.Context, name string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.files, name)
	return nil
}

func (b *bucket) all() map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.files)
}

// link is one process's way to a store. Each request goes through a function, with its number.
type link struct {
	stage.Store
	requests atomic.Int64
	through  func(n int, request func() error) error
}

func (l *link) do(request func() error) error { return l.through(int(l.requests.Add(1)), request) }

func (l *link) Get(ctx context.Context, name string) (data []byte, version string, err error) {
	err = l.do(func() (err error) { data, version, err = l.Store.Get(ctx, name); return err })
	return data, version, err
}

func (l *link) Put(ctx context.Context, name string, data []byte, version string) (written string, err error) {
	err = l.do(func() (err error) { written, err = l.Store.Put(ctx, name, data, version); return err })
	return written, err
}

func (l *link) List(ctx context.Context, folder string) (names []string, err error) {
	err = l.do(func() (err error) { names, err = l.Store.List(ctx, folder); return err })
	return names, err
}

func (l *link) Delete(ctx context.Context, name string) error {
	return l.do(func() error { return l.Store.Delete(ctx, name) })
}

// ledger is a table that takes rows in transactions.
type ledger struct {
	mu     sync.Mutex
	record string
	rows   []int
}

func (l *ledger) store(pause func()) sink.Destination[int] {
	return sink.Destination[int]{
		Open: func(context.Context) (string, error) {
			pause()
			l.mu.Lock()
			defer l.mu.Unlock()
			return l.record, nil
		},
		Write: func(_ context.Context, rows []tick, from, to string) error {
			pause()
			l.mu.Lock()
			defer l.mu.Unlock()
			if l.record != from {
				return sink.Retry(errors.New("the record has changed"))
			}
			l.record = to
			for _, row := range rows {
				l.rows = append(l.rows, row.Value)
			}
			return nil
		},
	}
}

func (l *ledger) writer() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, writer, _ := strings.Cut(l.record, `"writer"`)
	return writer
}

const storedEvents, storedKeys = 3000, 300

// storedJob takes eight seconds, and has keys enough for files of parts.
func storedJob(s stage.Store, table sink.Destination[int], opts ...stage.Option) *stage.Pipeline {
	p := stage.NewPipeline(append(opts, stage.CheckpointsIn(s, time.Second))...)
	keyed := operators.KeyBy(slowly(counting(p, storedEvents), 8*time.Second/storedEvents), func(v int) (string, int) {
		return strings.Repeat("k", 100) + strconv.Itoa(v%storedKeys), v
	})
	sums := operators.ScanByKey(keyed, nil, func(sum *int, e tick) (int, bool) { *sum += e.Value; return *sum, true })
	sink.Transactions(operators.Map(sums, func(v event.Keyed[string, int]) int { return v.Value }), table)
	return p
}

func storedRows() []int {
	rows := upTo[int](storedEvents)
	for i := storedKeys; i < len(rows); i++ {
		rows[i] += rows[i-storedKeys]
	}
	return rows
}

// begun returns a store and a table whose job has run for a while, and was cancelled.
func begun(t *testing.T, s stage.Store) (stage.Store, *ledger) {
	table := new(ledger)
	ctx, cancel := context.WithTimeout(t.Context(), 1900*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, storedJob(s, table.store(func() {})).Run(ctx), context.DeadlineExceeded)
	return s, table
}

// A process is frozen at each of its first requests in turn, to the store or to the table. Another takes over,
// and the first wakes up at once, or after the other has removed the files that it knew.
func TestAFormerOwnerWritesNothing(t *testing.T) {
	for at := 3; at < 36; at++ { // its second request takes the store over
		synctest.Test(t, func(t *testing.T) {
			var empty stage.Store = newBucket()
			if at%6 == 0 {
				empty = stage.Folder(t.TempDir())
			}
			s, table := begun(t, empty)
			frozen, thaw := make(chan struct{}), make(chan struct{})
			freeze := sync.OnceFunc(func() { close(frozen) })
			old := &link{Store: s, through: func(n int, request func() error) error {
				if n >= at {
					freeze()
					<-thaw
				}
				return request()
			}}
			former := start(t, storedJob(old, table.store(func() { _ = old.do(func() error { return nil }) })))
			<-frozen
			synctest.Wait()

			p := storedJob(s, table.store(func() {}))
			next := start(t, p)
			pass(100 * time.Millisecond)
			writer := table.writer()
			pass(time.Duration(at%2) * 3500 * time.Millisecond)
			close(thaw)
			if err := former(); !errors.Is(err, fs.ErrNotExist) {
				assert.ErrorIs(t, err, stage.ErrReplaced, at)
			}
			require.NoError(t, next(), at)
			assert.True(t, p.Completed())
			assert.Equal(t, writer, table.writer(), at)
			assert.True(t, slices.Equal(storedRows(), table.rows), at)
			_, err := stage.Inspect(t.Context(), s)
			assert.NoError(t, err)
		})
	}
}

func TestAStoreThatFailsLosesNothing(t *testing.T) {
	errAway := errors.New("no space left, or no route")
	for at := 1; at < 60; at++ {
		synctest.Test(t, func(t *testing.T) {
			s, table := begun(t, newBucket())
			failing := &link{Store: s, through: func(n int, request func() error) error {
				if n <= at/2 {
					return request()
				}
				if at%2 == 0 && n == at/2+1 {
					_ = request() // and its answer is lost
				}
				return errAway
			}}
			err := storedJob(failing, table.store(func() {})).Run(t.Context())
			require.ErrorIs(t, err, errAway)
			assert.ErrorContains(t, err, "bucket")

			require.NoError(t, storedJob(s, table.store(func() {})).Run(t.Context()))
			assert.True(t, slices.Equal(storedRows(), table.rows), at)
			assert.Less(t, len(s.(*bucket).all()), 8, "files")
		})
	}
}

// hoarder is a store from which nothing may be removed.
type hoarder struct{ stage.Store }

func (hoarder) Delete(context.Context, string) error { return fs.ErrPermission }

func TestAStoreThatWouldGrowForEverFailsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := stage.NewPipeline(stage.CheckpointsIn(hoarder{newBucket()}, 100*time.Millisecond))
		summing(p)
		assert.ErrorContains(t, p.Run(t.Context()), "old files could not be removed after each of 20 checkpoints: permission denied")
	})
}

func TestWritesThatNeverEndedAreRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := interrupted(t, summing)
		for _, name := range []string{"head.json.1.tmp", "keys-000000000009.part.2.tmp", "checkpoint.tmp", "notes.tmp"} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		}
		p := saved(dir)
		summing(p)
		require.NoError(t, p.Run(t.Context()))
		left, err := filepath.Glob(filepath.Join(dir, "*.tmp"))
		require.NoError(t, err)
		assert.Equal(t, []string{filepath.Join(dir, "notes.tmp")}, left)
	})
}

func TestAWriteThatIsSentTwiceIsNoConflict(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := new(ledger)
		twice := &link{Store: newBucket(), through: func(_ int, request func() error) error { _ = request(); return request() }}
		require.NoError(t, storedJob(twice, table.store(func() {})).Run(t.Context()))
		assert.True(t, slices.Equal(storedRows(), table.rows))
	})
}

func TestAStoreThatDoesNotEnforceConditionsIsRefused(t *testing.T) {
	ignoring := func(f func(string) bool) *bucket { return &bucket{files: map[string]string{}, ignores: f} }
	for s, want := range map[stage.Store]string{
		ignoring(func(version string) bool { return version == "" }): "a file is new",
		ignoring(func(version string) bool { return version != "" }): "a file has not changed",
	} {
		synctest.Test(t, func(t *testing.T) {
			table := new(ledger)
			err := storedJob(s, table.store(func() {})).Run(t.Context())
			assert.ErrorContains(t, err, "the checkpoint store bucket: it does not enforce a write's condition that "+want)
			assert.Empty(t, table.record)
		})
	}
}

func TestAFolderCanBeCopiedToAStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, s := t.TempDir(), newBucket()
		_, table := begun(t, stage.Folder(dir))
		maps.Insert(s.files, maps.All(files(t, dir)))
		require.NoError(t, storedJob(s, table.store(func() {})).Run(t.Context()))
		assert.True(t, slices.Equal(storedRows(), table.rows))
	})
}

func TestADamagedStoreIsNotTakenForAnEmptyOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := interrupted(t, summing)
		for range 2 {
			require.NoError(t, os.Remove(newestCheckpoint(t, dir)))
		}
		assert.Contains(t, refused(t, dir, summing), "checkpoint-000000000002.braid is missing")
		require.NoError(t, os.WriteFile(filepath.Join(dir, "head.json"), []byte("{"), 0o600))
		assert.Contains(t, refused(t, dir, summing), "head.json: it is damaged")
	})
}

func TestAStateOfManyFilesComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys, size = 400, 100 << 10
		wire := func(p *stage.Pipeline) ints {
			keyed := operators.KeyBy(slowly(counting(p, 2*keys), 10*time.Millisecond), func(v int) (int, int) { return v % keys, v })
			marks := operators.ScanByKey(keyed, nil, func(text *string, e tick) (int, bool) {
				found := strings.Count(*text, strconv.Itoa(e.Value%keys%10))
				if *text = ""; e.Value == 7 { // a part that is larger than a file
					*text = strings.Repeat("x", 7<<20)
				}
				*text += strings.Repeat(strconv.Itoa(e.Value%10), size)
				return found, true
			})
			return runningSum(operators.Map(marks, func(v event.Keyed[int, int]) int { return v.Value }))
		}
		dir := interrupted(t, recording(wire))
		assert.Greater(t, len(files(t, dir)), 10)
		assert.Equal(t, keys*size, finish(t, dir, wire))
	})
}

func TestAnOlderProgramLeavesANewerStateAlone(t *testing.T) {
	type euros struct{ Sum, Calls int }
	type cents struct{ Sum int }
	v1 := sumByKey(func(s *euros, v int) int { s.Sum += v; return s.Sum })
	v2 := sumByKey(func(s *cents, v int) int { s.Sum += 100 * v; return s.Sum })
	toCents := stage.Convert(func(old euros) (cents, error) { return cents{100 * old.Sum}, nil })
	one := stage.OnePartition(2, 4)
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		briefly := func(wire func(*stage.Pipeline) ints, opts ...stage.Option) {
			p := saved(dir, append(opts, one)...)
			recordSlowly(wire(p), 10*time.Millisecond)
			defer time.AfterFunc(time.Second, p.Suspend).Stop()
			require.NoError(t, p.Run(t.Context()))
		}
		briefly(v1)
		briefly(v2, toCents)
		// The types alone would let it go on, and take cents for euros.
		assert.Contains(t, refused(t, dir, recording(v1), one), "a newer program wrote it, which had taken over from this one")
		assert.Equal(t, 100*totalOf1000, finish(t, copyOf(t, dir), v2, one, toCents))

		briefly(v1, stage.Version(1))
		assert.Contains(t, refused(t, dir, recording(v2), one, toCents), "a newer program wrote it, of version 1, and this one is version 0")
		briefly(v2, stage.Version(1), toCents)
	})
}
