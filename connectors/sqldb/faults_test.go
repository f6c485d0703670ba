package sqldb_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/sqltest"
)

// moment is where a fault can strike.
type moment int

const (
	connecting moment = iota
	beginning
	inStatement
	beforeCommit // the commit is lost
	afterCommit  // its answer is
	lateCommit   // it arrives as the next transaction begins, after the record has been read
	moments
)

// errLost is like no error that a driver is known by.
var errLost = errors.New("the line went dead")

// faulty wraps a real driver, and loses a connection whenever strikes says so.
type faulty struct {
	inner   driver.Driver
	source  string
	strikes func(moment) bool
	struck  [moments]atomic.Int64
	late    atomic.Pointer[func()]

	doubtful atomic.Bool // each commit succeeds but says otherwise, on a connection that works
}

func openFaulty(t *testing.T, d sqltest.Database, strikes func(moment) bool) (*sql.DB, *faulty) {
	f := &faulty{inner: d.Open(t).Driver(), source: d.Source, strikes: strikes}
	db := sql.OpenDB(f)
	t.Cleanup(func() {
		f.deliver()
		require.NoError(t, db.Close())
	})
	return db, f
}

func (f *faulty) at(m moment) bool {
	strikes := f.strikes(m)
	if strikes {
		f.struck[m].Add(1)
	}
	return strikes
}

func (f *faulty) deliver() {
	if commit := f.late.Swap(nil); commit != nil {
		(*commit)()
	}
}

func (f *faulty) Driver() driver.Driver { return f.inner }

func (f *faulty) Connect(context.Context) (driver.Conn, error) {
	if f.at(connecting) {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	}
	conn, err := f.inner.Open(f.source)
	if err != nil {
		return nil, err
	}
	return &faultyConn{Conn: conn, f: f}, nil
}

type faultyConn struct {
	driver.Conn
	f    *faulty
	tx   driver.Tx
	lost bool
}

// loses reports whether the connection is lost, now or earlier.
func (c *faultyConn) loses(m moment) bool {
	if !c.lost && c.f.at(m) {
		_ = c.Close()
	}
	return c.lost
}

func (c *faultyConn) Close() error {
	if c.lost {
		return nil
	}
	c.lost = true
	return c.Conn.Close()
}

func (c *faultyConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if c.loses(inStatement) {
		return nil, errLost
	}
	return c.Conn.(driver.ExecerContext).ExecContext(ctx, query, args)
}

func (c *faultyConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if c.loses(inStatement) {
		return nil, errLost
	}
	return c.Conn.(driver.QueryerContext).QueryContext(ctx, query, args)
}

func (c *faultyConn) BeginTx(ctx context.Context, opts driver.TxOptions) (_ driver.Tx, err error) {
	c.f.deliver()
	if c.loses(beginning) {
		return nil, errLost
	}
	c.tx, err = c.Conn.(driver.ConnBeginTx).BeginTx(context.WithoutCancel(ctx), opts)
	return c, err
}

func (c *faultyConn) Commit() error {
	if c.loses(beforeCommit) {
		return errLost
	}
	if c.f.at(lateCommit) {
		c.lost = true
		c.f.late.Store(new(func() { _, _ = c.tx.Commit(), c.Conn.Close() }))
		return errLost
	}
	err := c.tx.Commit()
	if c.loses(afterCommit) || c.f.doubtful.Load() {
		return errLost
	}
	return err
}

func (c *faultyConn) Rollback() error {
	if c.lost {
		return errLost
	}
	return c.tx.Rollback()
}
