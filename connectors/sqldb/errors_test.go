package sqldb_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/sqltest"
	"github.com/braid/braid/connectors/sqldb"
	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func TestARefusedRowFailsTheRunAndIsKept(t *testing.T) {
	j := newJob(t, 3000)
	j.exec("DROP TABLE numbers")
	j.exec("CREATE TABLE numbers (n BIGINT CHECK (n <> 2500))")
	err := j.run(t.Context())
	require.ErrorContains(t, err, "WriteSQL(numbers): writing the rows from index 0: inserting:")
	assert.Regexp(t, "(?i)check constraint", err)
	assert.Zero(t, j.count())

	j.exec("DROP TABLE numbers")
	j.exec("CREATE TABLE numbers (n BIGINT)")
	require.NoError(t, j.run(t.Context()))
	j.requireEachOnce(j.n)
}

func TestACommitThatIsAlwaysRefusedFailsTheRun(t *testing.T) {
	j := newJob(t, 10)
	if !sqltest.IsPostgres() {
		j.database.Source += "&_pragma=foreign_keys(1)"
		j.db = j.database.Open(t)
	}
	j.exec("DROP TABLE numbers")
	j.exec("CREATE TABLE known (n BIGINT PRIMARY KEY)")
	j.exec("CREATE TABLE numbers (n BIGINT REFERENCES known DEFERRABLE INITIALLY DEFERRED)")
	assert.Regexp(t, "(?i)committing: .*foreign key", j.run(t.Context()))
	assert.Zero(t, j.count())
}

func TestWhichErrorsOfTheFunctionAreTriedAgain(t *testing.T) {
	j := newJob(t, 10)
	j.dir = ""
	for cause, again := range map[error]bool{
		&pgconn.PgError{Code: "40001"}:                                true,
		&pgconn.PgError{Code: "40P01"}:                                true,
		errors.New((&pgconn.PgError{Code: "55P03"}).Error()):          true,
		errors.New("Error 1213 (40001): Deadlock found"):              true,
		errors.New("Error 1205 (HY000): Lock wait timeout exceeded"):  true,
		errors.New("database is locked (5) (SQLITE_BUSY)"):            true,
		sink.Retry(errors.New("not yet")):                             true,
		io.ErrUnexpectedEOF:                                           true,
		&pgconn.PgError{Code: "23505", Message: "database is locked"}: false,
		&pgconn.PgError{Code: "08P01"}:                                false,
		&pgconn.PgError{Code: "57014"}:                                false,
		errors.New("Error 1366 (HY000): Incorrect integer value"):     false,
		errors.New("no such customer"):                                false,
	} {
		j.exec("DELETE FROM numbers")
		calls := 0
		j.write = func(ctx context.Context, tx *sql.Tx, rows []event.Event[int]) error {
			err := insert(ctx, tx, rows)
			if calls++; calls == 1 {
				return cause
			}
			return err
		}
		// One that is tried again counts, and so does one that fails the run.
		j.after = func(p *stage.Pipeline) { assert.EqualValues(t, 1, p.Snapshot()[1].Failures, cause) }
		if err := j.run(t.Context()); again {
			require.NoError(t, err)
			j.requireEachOnce(j.n)
		} else {
			require.ErrorIs(t, err, cause)
			assert.Zero(t, j.count())
		}
	}
}

func TestALockedDatabaseIsWaitedFor(t *testing.T) {
	j := newJob(t, 200)
	j.suspendAt(100)
	if sqltest.IsPostgres() {
		j.database.Source += "&lock_timeout=1"
	} else {
		address, _ := url.Parse(j.database.Source)
		j.database.Source = address.Path // with no busy_timeout
	}
	holder, err := j.plain.Begin()
	require.NoError(t, err)
	_, err = holder.Exec("UPDATE braid_progress SET progress = progress")
	require.NoError(t, err)
	attempts := 0
	j.db, _ = openFaulty(t, j.database, func(m moment) bool {
		if m == beginning {
			if attempts++; attempts == 4 {
				assert.NoError(t, holder.Rollback())
			}
		}
		return false
	})
	require.NoError(t, j.run(t.Context()))
	j.requireEachOnce(j.n)
}

func TestRowsThatEndEveryConnectionFailTheRun(t *testing.T) {
	if sqltest.IsPostgres() {
		t.Skip("it needs fake time, and so no socket")
	}
	synctest.Test(t, func(t *testing.T) {
		j, writing := newJob(t, 0), false
		db, _ := openFaulty(t, j.database, func(moment) bool { return writing })
		p := stage.NewPipeline()
		sqldb.Write(source.Slice(p, []int{1}), db, "poison", func(ctx context.Context, tx *sql.Tx, rows []event.Event[int]) error {
			writing = true
			defer func() { writing = false }()
			return insert(ctx, tx, rows)
		})
		assert.ErrorContains(t, p.Run(t.Context()), "these rows have ended 100 connections, though the database answers: inserting: the line went dead")
	})
}

func TestAFunctionThatCommitsLosesNothingSilently(t *testing.T) {
	j := newJob(t, 1500)
	j.write = func(ctx context.Context, tx *sql.Tx, rows []event.Event[int]) error {
		_, _ = insert(ctx, tx, rows), tx.Commit()
		return nil
	}
	require.ErrorContains(t, j.run(t.Context()), "must neither commit nor roll back")
	j.write = insert
	require.ErrorContains(t, j.run(t.Context()), "the job's function committed the transaction")
}

func TestAPanicGivesTheConnectionBack(t *testing.T) {
	j := newJob(t, 10)
	j.write = func(context.Context, *sql.Tx, []event.Event[int]) error { panic("boom") }
	require.ErrorContains(t, j.run(t.Context()), "panic: boom")
	assert.Zero(t, j.db.Stats().InUse)
}

func TestADatabaseThatRefusesFailsTheRunAtOnce(t *testing.T) {
	j := newJob(t, 10)
	require.NoError(t, j.db.Close())
	assert.ErrorContains(t, j.run(t.Context()), "connecting: sql: database is closed")

	missing := sqltest.Database{Driver: "sqlite", Source: filepath.Join(t.TempDir(), "no", "folder")}
	if sqltest.IsPostgres() {
		address, _ := url.Parse(j.database.Source)
		address.Path, address.User = "/no_such_database", url.UserPassword(address.User.Username(), "hunter2")
		missing = sqltest.Database{Driver: "pgx", Source: address.String()}
	}
	j.db = missing.Open(t)
	err := j.run(t.Context())
	require.ErrorContains(t, err, "WriteSQL(numbers): reading the table braid_progress: connecting:")
	assert.NotContains(t, err.Error(), "hunter2")

	j.db = j.plain
	j.exec("CREATE TABLE braid_progress (other BIGINT)")
	assert.Regexp(t, "reading the table braid_progress: .*column", j.run(t.Context()))
}

func TestEachRowOnceAcrossCrashesOfTheServer(t *testing.T) {
	restart := os.Getenv("BRAID_POSTGRES_RESTART")
	if restart == "" {
		t.Skip("BRAID_POSTGRES_RESTART is not set")
	}
	j, calls := newJob(t, 30_000), 0
	j.write = func(ctx context.Context, tx *sql.Tx, rows []event.Event[int]) error {
		err := insert(ctx, tx, rows)
		if calls++; calls == 10 || calls == 25 { // before a commit, and amid the rows
			assert.NoError(t, exec.Command(restart, "restart").Run())
		}
		return err
	}
	require.NoError(t, j.run(t.Context()))
	j.plain = j.database.Open(t)
	j.requireEachOnce(j.n)
	assert.Greater(t, calls, 30)
}
