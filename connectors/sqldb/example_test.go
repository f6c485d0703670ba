package sqldb_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite"

	"github.com/braid/braid/connectors/sqldb"
	"github.com/braid/braid/event"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

type reading struct {
	Sensor  string
	Celsius float64
}

func store(ctx context.Context, db *sql.DB, dir string, all []reading) error {
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Second))
	readings := source.Slice(p, all)
	sqldb.Write(readings, db, "readings", func(ctx context.Context, tx *sql.Tx, rows []event.Event[reading]) error {
		for _, row := range rows {
			_, err := tx.ExecContext(ctx, "INSERT INTO readings VALUES ($1, $2)", row.Value.Sensor, row.Value.Celsius)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return p.Run(ctx)
}

// The job is run twice, and each row is written once.
func ExampleWrite() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "readings")
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	db, err := sql.Open("sqlite", filepath.Join(dir, "readings.db"))
	must(err)
	defer func() { must(db.Close()) }()
	_, err = db.Exec("CREATE TABLE readings (sensor TEXT, celsius REAL)")
	must(err)

	for range 2 {
		must(store(context.Background(), db, filepath.Join(dir, "state"), []reading{{"cellar", 11.5}, {"attic", 24}, {"cellar", 11.5}}))
	}

	var rows int
	must(db.QueryRow("SELECT count(*) FROM readings").Scan(&rows))
	fmt.Println(rows, "rows")
	// Output: 3 rows
}
