package sqldb

import (
	"context"
	"database/sql"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"github.com/braid/braid/sink"
)

// A process that is frozen or cut off in a transaction keeps the job's record locked, until the database notices,
// which can take hours. On PostgreSQL each transaction holds an advisory lock that keeps nobody out, and only marks
// it as the job's. So the job's next writer can end those sessions, and no others.

const (
	markTransaction = "SELECT pg_advisory_xact_lock_shared('braid_progress'::regclass::oid::int, %d)"
	endMarked       = `SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
		AND classid = 'braid_progress'::regclass::oid AND objid = %d AND pid <> pg_backend_pid()`

	// claimPatience is how long a claim waits for a former writer, before it tries again to end it.
	claimPatience = 10 * time.Second
)

func (d *database) key() uint32 { return crc32.ChecksumIEEE([]byte(d.name)) & math.MaxInt32 }

func (d *database) mark(ctx context.Context, tx *sql.Tx) error {
	if !d.marks {
		return nil
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(markTransaction, d.key())); err != nil {
		return fmt.Errorf("marking the transaction as the job's: %w", err)
	}
	return nil
}

// claim puts a run's first record in the place of a former writer's.
func (d *database) claim(ctx context.Context, from, to string) error {
	attempt, cancel := context.WithTimeout(ctx, claimPatience)
	defer cancel()
	// Other databases refuse the first. A user who may not end the sessions waits for them.
	err := d.connected(attempt, func(conn *sql.Conn) error {
		_, err := conn.ExecContext(attempt, fmt.Sprintf(markTransaction, d.key()))
		if d.marks = err == nil; d.marks {
			_, _ = conn.ExecContext(attempt, fmt.Sprintf(endMarked, d.key()))
		} else if asksForRetry(err) || !answers(attempt, conn) {
			return sink.Retry(err)
		}
		return nil
	})
	if err == nil {
		err = d.transact(attempt, from, to, nil)
	}
	if err != nil && attempt.Err() != nil {
		return sink.Retry(fmt.Errorf("another transaction has kept the job's record locked for %v: %w", claimPatience, err))
	}
	return err
}
