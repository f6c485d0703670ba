package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/braid/braid/sink"
)

// inDoubt is an error after which the record may have changed, so that it is worth reading.
type inDoubt struct{ error }

func (e *inDoubt) Unwrap() error { return e.error }

// ofRows is an error of the user's function.
type ofRows struct{ error }

func (e *ofRows) Unwrap() error { return e.error }

// failures counts those of one transaction that might come again for ever.
type failures struct {
	from   string // the record that it changes
	doubts int    // errors that need not mean an outage, on a connection that works
	losses int    // connections that were lost while the rows were written
}

const (
	maxDoubts = 8
	maxLosses = 100
	probeTime = 10 * time.Second
)

// connected calls f with a connection, and marks the errors that may pass.
//
// Drivers report a lost connection in many ways, and the user's function may hide theirs. So
// after an error it asks the connection itself.
func (d *database) connected(ctx context.Context, f func(*sql.Conn) error) error {
	conn, err := d.db.Conn(ctx)
	if err != nil {
		err = fmt.Errorf("connecting: %w", err)
		refused := sqlState(err) != "" || strings.Contains(err.Error(), "sql: database is closed")
		if asksForRetry(err) || !refused && (d.reached || isOfNetwork(err)) {
			return sink.Retry(err)
		}
		return err
	}
	defer func() { _ = conn.Close() }() // a connection that was lost is closed already
	d.reached = true

	err = f(conn)
	if err == nil || ctx.Err() != nil {
		return err
	}
	_, doubt := errors.AsType[*inDoubt](err)
	_, rows := errors.AsType[*ofRows](err)
	switch lost := !answers(ctx, conn); {
	case lost && rows:
		if d.failures.losses++; d.failures.losses >= maxLosses {
			return fmt.Errorf("these rows have ended %d connections, though the database answers: %s", maxLosses, err.Error())
		}
	case lost, asksForRetry(err):
	case (doubt || isOfNetwork(err)) && d.failures.doubts < maxDoubts:
		d.failures.doubts++
	default:
		return err
	}
	return sink.Retry(err)
}

// answers reports whether a connection works, and takes it out of the pool if not.
func answers(ctx context.Context, conn *sql.Conn) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	var one int
	err := conn.QueryRowContext(ctx, "SELECT 1").Scan(&one)
	if err != nil {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn })
	}
	return err == nil
}

func isOfNetwork(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" // which is a refusal in TLS
	}
	_, lookup := errors.AsType[*net.DNSError](err)
	return lookup || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, context.DeadlineExceeded) || strings.HasSuffix(err.Error(), "invalid connection") // MySQL's driver
}

// asksForRetry reports whether the database says that the same may succeed later.
func asksForRetry(err error) bool {
	switch state := sqlState(err); state {
	case "":
		// SQLite's own words for SQLITE_BUSY and SQLITE_LOCKED, which its drivers pass on.
		return sqliteBusy.MatchString(err.Error())
	case "40001", "40003", "40P01", // a serialization failure, an unknown outcome, a deadlock
		"53300", "55P03", // too many connections, a lock that timed out
		"57P01", "57P02", "57P03": // a shutdown, a crash, a start
		return true
	case "HY000":
		return strings.Contains(err.Error(), "Error 1205 ") // MySQL's lock that timed out
	default:
		return strings.HasPrefix(state, "08") && state != "08P01" // the connection, but not a wrong message
	}
}

var (
	sqliteBusy = regexp.MustCompile(`database (table |schema )?is locked`)
	// The errors of MySQL's driver have no method for the state, and pgx's text outlasts a %v.
	stateInText = regexp.MustCompile(`(?:Error \d+ \(|\(SQLSTATE )([0-9A-Z]{5})\)`)
)

// sqlState returns the standard code of an error that the server sent, or "".
func sqlState(err error) string {
	var coded interface{ SQLState() string }
	if errors.As(err, &coded) {
		return coded.SQLState()
	}
	if found := stateInText.FindStringSubmatch(err.Error()); found != nil {
		return found[1]
	}
	return ""
}
