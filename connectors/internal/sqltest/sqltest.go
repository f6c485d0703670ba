// Package sqltest gives tests an empty database: a schema of the PostgreSQL server at
// BRAID_POSTGRES if that is set, and otherwise a file of SQLite.
package sqltest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver pgx
	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite" // the driver sqlite
)

// Database is the arguments of [sql.Open].
type Database struct{ Driver, Source string }

// IsPostgres reports whether the tests run on PostgreSQL.
func IsPostgres() bool { return os.Getenv("BRAID_POSTGRES") != "" }

// New makes a database that lasts as long as the test.
func New(tb testing.TB) Database {
	if !IsPostgres() {
		return Database{"sqlite", filepath.Join(tb.TempDir(), "test.db") + "?_pragma=busy_timeout(10000)&_pragma=journal_mode(wal)"}
	}
	server, schema := Database{"pgx", os.Getenv("BRAID_POSTGRES")}, "test_"+strings.ToLower(rand.Text())
	exec := func(statement string) {
		db, err := sql.Open(server.Driver, server.Source) // anew, since a test may restart the server
		require.NoError(tb, err)
		defer func() { require.NoError(tb, db.Close()) }()
		_, err = db.Exec(statement)
		require.NoError(tb, err)
	}
	exec("CREATE SCHEMA " + schema)
	tb.Cleanup(func() { exec("DROP SCHEMA " + schema + " CASCADE") })
	address, err := url.Parse(server.Source)
	require.NoError(tb, err)
	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return Database{server.Driver, address.String()}
}

// Open opens the database until the test ends.
func (d Database) Open(tb testing.TB) *sql.DB {
	db, err := sql.Open(d.Driver, d.Source)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, db.Close()) })
	return db
}
