package sqldb_test

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/internal/sqltest"
	"github.com/braid/braid/connectors/internal/versus"
	"github.com/braid/braid/connectors/sqldb"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// insertArrays puts all the rows in one statement, for PostgreSQL.
func insertArrays(ctx context.Context, tx *sql.Tx, rows []event.Event[reading]) error {
	sensors, celsius := make([]string, len(rows)), make([]float64, len(rows))
	for i, row := range rows {
		sensors[i], celsius[i] = row.Value.Sensor, row.Value.Celsius
	}
	_, err := tx.ExecContext(ctx, "INSERT INTO readings SELECT * FROM unnest($1::text[], $2::float8[])", sensors, celsius)
	return err
}

// insertPrepared puts fifty rows in each statement, for SQLite.
func insertPrepared(ctx context.Context, tx *sql.Tx, rows []event.Event[reading]) (err error) {
	var statement *sql.Stmt // the end of tx closes it
	var args []any
	for part := range slices.Chunk(rows, 50) {
		if len(args) != 2*len(part) {
			if statement, err = tx.PrepareContext(ctx, "INSERT INTO readings VALUES (?, ?)"+strings.Repeat(", (?, ?)", len(part)-1)); err != nil {
				return err
			}
		}
		args = args[:0]
		for _, row := range part {
			args = append(args, row.Value.Sensor, row.Value.Celsius)
		}
		if _, err := statement.ExecContext(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// The bare client calls the same function, and commits after every 10,000 rows.
func BenchmarkWrite(b *testing.B) {
	const n = 1_000_000
	values, events := make([]reading, n), make([]event.Event[reading], n)
	for i := range values {
		values[i] = reading{fmt.Sprint("sensor-", i%1000), float64(i) / 8}
		events[i] = event.Event[reading]{Index: event.Index(i), Value: values[i]}
	}
	db, write := sqltest.New(b).Open(b), insertPrepared
	if sqltest.IsPostgres() {
		write = insertArrays
	}
	empty := func(b *testing.B) {
		for _, statement := range []string{"DROP TABLE IF EXISTS braid_progress", "DROP TABLE IF EXISTS readings", "CREATE TABLE readings (sensor TEXT, celsius FLOAT8)"} {
			_, err := db.Exec(statement)
			require.NoError(b, err)
		}
	}
	bare := func(b *testing.B) {
		empty(b)
		for rows := range slices.Chunk(events, 10_000) {
			tx, err := db.BeginTx(b.Context(), nil)
			require.NoError(b, err)
			for part := range slices.Chunk(rows, 1000) {
				require.NoError(b, write(b.Context(), tx, part))
			}
			require.NoError(b, tx.Commit())
		}
	}
	braid := func(b *testing.B, opts ...stage.Option) {
		empty(b)
		p := stage.NewPipeline(opts...)
		sqldb.Write(source.Slice(p, values), db, "readings", write)
		require.NoError(b, p.Run(b.Context()))
	}
	versus.Run(b, "plain", n, bare, func(b *testing.B) { braid(b) })
	versus.Run(b, "checkpoints", n, bare, func(b *testing.B) { braid(b, stage.Checkpoints(b.TempDir(), 10*time.Second)) })
}
