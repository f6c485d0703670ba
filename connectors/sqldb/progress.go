package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"

	"github.com/braid/braid/sink"
)

// Each parameter is used once and in order, so that ? can stand in its place.
const (
	createTable  = "CREATE TABLE IF NOT EXISTS braid_progress (name VARCHAR(255) NOT NULL PRIMARY KEY, progress VARCHAR(1000) NOT NULL)"
	selectRecord = "SELECT progress FROM braid_progress WHERE name = $1"
	insertRecord = "INSERT INTO braid_progress (name, progress) VALUES ($1, $2)"
	updateRecord = "UPDATE braid_progress SET progress = $1 WHERE name = $2 AND progress = $3"
)

var parameter = regexp.MustCompile(`\$\d`)

// database keeps a job's record of progress. Each transaction begins by changing the record
// from what it is thought to be. That waits for any other transaction of the job, and finds no
// row if one has committed, so neither a second writer nor a late commit can repeat a row.
type database struct {
	db   *sql.DB
	name string

	reached   bool // it has had a connection
	questions bool // its parameters are written ?, as MySQL's are
	marks     bool // it has PostgreSQL's advisory locks; see evict.go
	failures  failures
}

func (d *database) spell(query string) string {
	if d.questions {
		return parameter.ReplaceAllLiteralString(query, "?")
	}
	return query
}

// read returns the record, and makes its table if need be.
func (d *database) read(ctx context.Context) (record string, err error) {
	err = d.connected(ctx, func(conn *sql.Conn) error {
		query := func() error {
			err := conn.QueryRowContext(ctx, d.spell(selectRecord), d.name).Scan(&record)
			if errors.Is(err, sql.ErrNoRows) {
				return nil
			}
			return err
		}
		// It reads first, for a user who may not create tables.
		if err := query(); err == nil || asksForRetry(err) {
			return err
		}
		_, creation := conn.ExecContext(ctx, createTable) // another job may be creating it too
		err := query()
		if err == nil {
			return nil
		}
		if d.questions = !d.questions; query() == nil {
			return nil
		}
		d.questions = !d.questions
		if creation != nil {
			return fmt.Errorf("it could not be created: %w, and: %w", creation, err)
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("reading the table braid_progress: %w", err)
	}
	return record, nil
}

// unfinished stands for the record while rows are written. It is stored only if the user's
// function commits, when nothing can tell which rows it has written.
const unfinished = "unknown, since the job's function committed the transaction"

// transact changes the record and calls write, which may be nil, in one transaction.
func (d *database) transact(ctx context.Context, from, to string, write func(*sql.Tx) error) error {
	if d.failures.from != from {
		d.failures = failures{from: from}
	}
	return d.connected(ctx, func(conn *sql.Conn) error {
		tx, err := conn.BeginTx(ctx, nil)
		if err != nil {
			return fmt.Errorf("beginning a transaction: %w", err)
		}
		defer func() { _ = tx.Rollback() }() // the connection is tested afterwards
		if err := d.mark(ctx, tx); err != nil {
			return err
		}
		if write != nil {
			if err := d.change(ctx, tx, from, unfinished); err != nil {
				return err
			}
			if err := write(tx); err != nil {
				return &ofRows{err}
			}
			from = unfinished
		}
		switch err := d.change(ctx, tx, from, to); {
		case write != nil && (errors.Is(err, sql.ErrTxDone) || errors.Is(err, errChanged)):
			return errors.New("the function has ended the transaction, which it must neither commit nor roll back")
		case err != nil:
			return err
		}
		if err := tx.Commit(); err != nil {
			return &inDoubt{fmt.Errorf("committing: %w", err)}
		}
		return nil
	})
}

var errChanged = errors.New("the record of progress has changed")

func (d *database) change(ctx context.Context, tx *sql.Tx, from, to string) error {
	if from == "" {
		if _, err := tx.ExecContext(ctx, d.spell(insertRecord), d.name, to); err != nil {
			return &inDoubt{fmt.Errorf("adding to the table braid_progress: %w", err)} // another writer may have been first
		}
		return nil
	}
	var changed int64
	result, err := tx.ExecContext(ctx, d.spell(updateRecord), to, d.name, from)
	if err == nil {
		changed, err = result.RowsAffected()
	}
	switch {
	case err != nil:
		return fmt.Errorf("updating the table braid_progress: %w", err)
	case changed == 0:
		return sink.Retry(errChanged)
	}
	return nil
}
