package sqldb_test

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/sqltest"
	"github.com/braid/braid/connectors/sqldb"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestABacklogIsWrittenInOrderAndInBoundedCalls(t *testing.T) {
	j, next := newJob(t, 50_000), 0
	j.db.SetMaxOpenConns(1)
	j.write = func(ctx context.Context, tx *sql.Tx, rows []event.Event[int]) error {
		assert.LessOrEqual(t, len(rows), 1000)
		assert.Equal(t, event.Event[int]{Index: event.Index(next), Value: next}, rows[0])
		next += len(rows)
		return insert(ctx, tx, rows)
	}
	for range 2 { // a job that is done writes nothing more
		require.NoError(t, j.run(t.Context()))
		j.requireEachOnce(j.n)
	}
}

func TestWithoutCheckpointsRowsAreWrittenAsTheyCome(t *testing.T) {
	j := newJob(t, 1000)
	j.dir = ""
	j.before = func(_ context.Context, _ *stage.Pipeline, next int) error {
		j.await(next)
		return nil
	}
	require.NoError(t, j.run(t.Context()))
	j.requireEachOnce(j.n)
	require.NoError(t, j.run(t.Context()))
	assert.Equal(t, 2*j.n, j.count(), "each run is a job of its own")
}

// A cancelled run saves nothing, as a killed one does.
func TestEachRowOnceAcrossKills(t *testing.T) {
	j, rng, kills := newJob(t, 6000).checkpointing(), rand.New(rand.NewPCG(1, 1)), 0
	errKilled := errors.New("killed")
	for ; ; kills++ {
		ctx, cancel := context.WithCancelCause(t.Context())
		left, delay := 2+rng.IntN(6), time.Duration(rng.IntN(3000))*time.Microsecond
		j.before = func(ctx context.Context, p *stage.Pipeline, _ int) error {
			if left--; left == 0 {
				time.AfterFunc(delay, func() { cancel(errKilled) })
			}
			return p.Checkpoint(ctx)
		}
		err := j.run(ctx)
		cancel(nil)
		if err == nil {
			break
		}
		require.ErrorIs(t, err, errKilled)
	}
	j.requireEachOnce(j.n)
	assert.Positive(t, kills)
}

func TestEachRowOnceThoughConnectionsAndCommitsAreLost(t *testing.T) {
	for name, checkpoints := range map[string]bool{"with checkpoints": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			j, rng := newJob(t, 4000), rand.New(rand.NewPCG(2, 2))
			var faults *faulty
			j.db, faults = openFaulty(t, j.database, func(m moment) bool { return rng.IntN(7) == 0 && (m != inStatement || rng.IntN(3) == 0) })
			if !checkpoints {
				j.dir = ""
			}
			j.before = func(ctx context.Context, p *stage.Pipeline, next int) (err error) {
				if checkpoints {
					err = p.Checkpoint(ctx)
				}
				j.await(next)
				return err
			}
			require.NoError(t, j.run(t.Context()))
			j.requireEachOnce(j.n)
			for m := range moments {
				assert.Positive(t, faults.struck[m].Load(), "faults at moment %d", m)
			}
		})
	}
}

func TestEachRowOnceThoughNoCommitIsConfirmed(t *testing.T) {
	j := newJob(t, 2000)
	var faults *faulty
	j.db, faults = openFaulty(t, j.database, func(moment) bool { return false })
	faults.doubtful.Store(true)
	j.dir, j.before = "", func(_ context.Context, _ *stage.Pipeline, next int) error {
		j.await(next)
		return nil
	}
	require.NoError(t, j.run(t.Context()))
	j.requireEachOnce(j.n)
}

func TestASuspendInAnOutageLeavesTheRowsToTheNextRun(t *testing.T) {
	j := newJob(t, 1000)
	var away atomic.Bool
	var faults *faulty
	j.db, faults = openFaulty(t, j.database, func(moment) bool { return away.Load() })
	j.before = func(ctx context.Context, p *stage.Pipeline, next int) error {
		switch err := p.Checkpoint(ctx); {
		case next == 300:
			j.await(next)
			away.Store(true)
		case next == 600:
			assert.Eventually(t, func() bool { return faults.struck[connecting].Load() > 2 }, time.Minute, time.Millisecond)
			p.Suspend()
			<-ctx.Done()
			return ctx.Err()
		case err != nil:
			return err
		}
		return nil
	}
	require.NoError(t, j.run(t.Context()))
	j.requireEachOnce(300)

	j.before = nil
	time.AfterFunc(200*time.Millisecond, func() { away.Store(false) })
	require.NoError(t, j.run(t.Context()))
	j.requireEachOnce(j.n)
}

func TestASecondWriterTakesOver(t *testing.T) {
	first := newJob(t, 2000)
	first.suspendAt(500)
	second := first
	second.dir, second.db = t.TempDir(), first.database.Open(t)
	first.before = func(ctx context.Context, p *stage.Pipeline, next int) error {
		if next == 1000 {
			assert.NoError(t, p.Checkpoint(ctx))
			first.await(next)
			assert.NoError(t, os.CopyFS(second.dir, os.DirFS(first.dir)))
			second.suspendAt(1500)
		}
		return nil
	}
	require.ErrorIs(t, first.run(t.Context()), stage.ErrReplaced)
	first.before = nil
	require.ErrorContains(t, first.run(t.Context()), "another copy of the folder")
	require.NoError(t, second.run(t.Context()))
	second.requireEachOnce(second.n)
}

func TestOfJobsThatStartTogetherUnderOneNameOneWrites(t *testing.T) {
	j, results := newJob(t, 2000).checkpointing(), make(chan error)
	for range 4 {
		j := j
		j.dir = t.TempDir()
		go func() { results <- j.run(t.Context()) }()
	}
	winners := 0
	for range 4 {
		if err := <-results; err == nil {
			winners++
		} else if !errors.Is(err, stage.ErrReplaced) {
			assert.ErrorContains(t, err, "another job of this name")
		}
	}
	assert.Equal(t, 1, winners)
	j.requireEachOnce(j.n)
}

func TestStartingAfreshNeedsTheRecordDeleted(t *testing.T) {
	j := newJob(t, 1000)
	j.suspendAt(500)
	require.NoError(t, os.RemoveAll(j.dir))
	require.ErrorContains(t, j.run(t.Context()), `delete the row of the table braid_progress whose name is "numbers"`)
	j.requireEachOnce(500)
	j.exec("DELETE FROM numbers")
	j.exec("DELETE FROM braid_progress WHERE name = 'numbers'")
	require.NoError(t, j.run(t.Context()))
	j.requireEachOnce(j.n)
}

func TestARestoredDatabaseIsRefused(t *testing.T) {
	j := newJob(t, 1000)
	j.suspendAt(300)
	j.exec("CREATE TABLE backup AS SELECT * FROM braid_progress")
	j.suspendAt(500)
	j.suspendAt(600)
	j.exec("DELETE FROM numbers WHERE n >= 300")
	j.exec("UPDATE braid_progress SET progress = (SELECT progress FROM backup)")
	require.ErrorContains(t, j.run(t.Context()), "the destination has a record of 300 rows, but")
	j.requireEachOnce(300)
}

func TestTheNameStaysText(t *testing.T) {
	j := newJob(t, 10)
	for _, j.name = range []string{`'); DROP TABLE numbers; --`, `a"b\c $1 ? %s ü`, strings.Repeat("n", 255)} {
		j.dir = t.TempDir()
		require.NoError(t, j.run(t.Context()))
		var progress string
		require.NoError(t, j.plain.QueryRow("SELECT progress FROM braid_progress WHERE name = $1", j.name).Scan(&progress))
		assert.Contains(t, progress, `"rows":10,`)
	}
	assert.Equal(t, 30, j.count())
}

func TestBadArgumentsAreWiringErrors(t *testing.T) {
	db, p := newJob(t, 0).db, stage.NewPipeline()
	s := source.Slice(p, []int{1})
	sqldb.Write(s, nil, "a", insert)
	sqldb.Write(s, db, "b", nil)
	sqldb.Write(s, db, "c", insert)
	sqldb.Write(s, db, "c", insert)
	for _, name := range []string{"", "\x00", "\xff", strings.Repeat("n", 256)} {
		sqldb.Write(s, db, name, insert)
	}
	err := p.Run(t.Context())
	require.ErrorContains(t, err, "WriteSQL(a): its database is nil")
	assert.ErrorContains(t, err, "WriteSQL(b): its function is nil")
	assert.ErrorContains(t, err, "the name c in the database")
	assert.Equal(t, 4, strings.Count(err.Error(), "its name must be"))
}

func TestAWriterThatIsFrozenInATransactionHoldsNobodyUp(t *testing.T) {
	if !sqltest.IsPostgres() {
		t.Skip("only PostgreSQL lets the next writer end it")
	}
	first := newJob(t, 2000).checkpointing()
	second, thawed := first, false
	second.dir, second.db = t.TempDir(), first.database.Open(t)
	first.before = func(ctx context.Context, p *stage.Pipeline, next int) error {
		if next < 500 {
			return nil
		}
		assert.NoError(t, p.Checkpoint(ctx))
		<-ctx.Done()
		return ctx.Err()
	}
	first.write = func(ctx context.Context, tx *sql.Tx, rows []event.Event[int]) error {
		err := insert(ctx, tx, rows)
		if !thawed {
			assert.NoError(t, os.CopyFS(second.dir, os.DirFS(first.dir)))
			assert.NoError(t, second.run(ctx))
			thawed = true
		}
		return err
	}
	require.ErrorIs(t, first.run(t.Context()), stage.ErrReplaced)
	second.requireEachOnce(second.n)
}
