package sqldb_test

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/braid/braid/connectors/internal/sqltest"
	"github.com/braid/braid/connectors/sqldb"
	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type writeFunc = func(context.Context, *sql.Tx, []event.Event[int]) error

// insert hides the driver's error, as a user's function may.
func insert(ctx context.Context, tx *sql.Tx, rows []event.Event[int]) error {
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = fmt.Sprintf("(%d)", row.Value)
	}
	if _, err := tx.ExecContext(ctx, "INSERT INTO numbers VALUES "+strings.Join(values, ",")); err != nil {
		return fmt.Errorf("inserting: %s", err.Error())
	}
	return nil
}

// job writes the numbers below n to a table with no key.
type job struct {
	t        *testing.T
	database sqltest.Database
	plain    *sql.DB // for the test to look
	db       *sql.DB
	dir      string // empty for no checkpoints
	name     string
	n        int
	write    writeFunc
	// before, if set, is called before each hundred numbers.
	before func(ctx context.Context, p *stage.Pipeline, next int) error
	after  func(*stage.Pipeline) // if set, it is called after each run
}

func newJob(t *testing.T, n int) job {
	d := sqltest.New(t)
	j := job{t: t, database: d, plain: d.Open(t), db: d.Open(t), dir: t.TempDir(), name: "numbers", n: n, write: insert}
	j.exec("CREATE TABLE numbers (n BIGINT)")
	return j
}

func (j job) exec(statement string, args ...any) {
	_, err := j.plain.Exec(statement, args...)
	require.NoError(j.t, err)
}

func (j job) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	p := stage.NewPipeline()
	if j.dir != "" {
		p = stage.NewPipeline(stage.Checkpoints(j.dir, time.Hour))
	}
	config := stage.SourceConfig{Name: "count", Kind: event.Ticks, Stored: true}
	sqldb.Write(stage.Resumable(p, config, func(ctx context.Context, e *stage.Emitter[int], place *stage.Place[int]) error {
		next, _ := place.Restored()
		for place.Set(next); next < j.n; next++ {
			if next%100 == 0 && j.before != nil {
				if err := j.before(ctx, p, next); err != nil {
					return err
				}
			}
			if err := e.Emit(event.Index(next), next); err != nil {
				return err
			}
			place.Set(next + 1)
		}
		return nil
	}), j.db, j.name, j.write)
	if j.after != nil {
		defer j.after(p)
	}
	return p.Run(ctx)
}

// checkpointing returns the job with a checkpoint before each hundred numbers.
func (j job) checkpointing() job {
	j.before = func(ctx context.Context, p *stage.Pipeline, _ int) error { return p.Checkpoint(ctx) }
	return j
}

// suspendAt runs the job until it has written a number of rows.
func (j job) suspendAt(rows int) {
	j.before = func(ctx context.Context, p *stage.Pipeline, next int) error {
		if next < rows {
			return nil
		}
		if err := p.Checkpoint(ctx); err != nil {
			return err
		}
		j.await(rows)
		p.Suspend()
		<-ctx.Done()
		return ctx.Err()
	}
	require.NoError(j.t, j.run(j.t.Context()))
}

func (j job) count() (rows int) {
	require.NoError(j.t, j.plain.QueryRow("SELECT count(*) FROM numbers").Scan(&rows))
	return rows
}

func (j job) await(rows int) {
	require.Eventually(j.t, func() bool { return j.count() >= rows }, time.Minute, 2*time.Millisecond)
}

// requireEachOnce checks that the table has exactly the numbers below n.
func (j job) requireEachOnce(n int) {
	j.t.Helper()
	var got [4]int
	row := j.plain.QueryRow("SELECT count(*), count(DISTINCT n), min(n), max(n) FROM numbers")
	require.NoError(j.t, row.Scan(&got[0], &got[1], &got[2], &got[3]))
	require.Equal(j.t, [4]int{n, n, 0, n - 1}, got, "rows, distinct rows, least, greatest")
}
