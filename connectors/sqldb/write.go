package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

const (
	rowsInACall        = 1000 // so that one statement can have a parameter for each of 32 columns
	rowsInATransaction = 10 * rowsInACall
)

// Write calls write with the events of s, in order and up to 1,000 at a time, inside
// transactions that it commits. Each event is in exactly one transaction that commits, also if
// a connection or the answer to a commit is lost or, under [stage.Checkpoints], the process is
// killed. So the table needs no unique key.
//
// The function may be called again with the same events after a rollback, so it should act
// only through tx, which it must not commit or roll back. It may keep the slice. Its error
// fails the run, unless the connection was lost, the database asks for another try, or it is
// marked with [sink.Retry].
//
// Name is the job's row in the table braid_progress, and must be its own in the database. With
// [stage.OnePartition], each partition has a row.
// Under checkpoints, events are written once a checkpoint holds them, and otherwise as they
// come. [sink.Transactions] has the rest.
//
// Rows that end their connection 100 times running fail the run. On PostgreSQL each
// transaction holds an advisory lock, by which the job's next run finds and ends a session
// that a vanished machine has left.
func Write[T any](s stage.Stream[T], db *sql.DB, name string, write func(context.Context, *sql.Tx, []event.Event[T]) error) {
	label := "WriteSQL(" + name + ")"
	if number, of := s.Partition(); of > 0 && name != "" {
		name += fmt.Sprintf(", partition %d", number)
	}
	d := &database{db: db, name: name}
	sink.Transactions(s, sink.Destination[T]{
		Name:    label,
		Err:     check(db, name, write != nil),
		Claims:  fmt.Sprintf("the name %s in the database at %p", name, db),
		MaxRows: rowsInATransaction,
		Forget:  fmt.Sprintf("delete the row of the table braid_progress whose name is %q", name),
		Open:    d.read,
		Write: func(ctx context.Context, rows []event.Event[T], from, to string) error {
			if len(rows) == 0 {
				return d.claim(ctx, from, to)
			}
			return d.transact(ctx, from, to, func(tx *sql.Tx) error {
				for part := range slices.Chunk(rows, rowsInACall) {
					if err := write(ctx, tx, part); err != nil {
						return err
					}
				}
				return nil
			})
		},
	})
}

func check(db *sql.DB, name string, hasFunction bool) error {
	var errs []error
	if db == nil {
		errs = append(errs, errors.New("its database is nil"))
	}
	if name == "" || len(name) > 255 || !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		errs = append(errs, errors.New("its name must be 1 to 255 bytes of UTF-8, with no NUL"))
	}
	if !hasFunction {
		errs = append(errs, errors.New("its function is nil"))
	}
	return errors.Join(errs...)
}
