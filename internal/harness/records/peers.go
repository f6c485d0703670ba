package main

import (
	"reflect"
	"strings"
)

// peer is another program that answers the jobs from CSV.
type peer interface {
	// side does what need not be timed, and returns the peer's side of a job.
	side(j job, d *data) (side, error)
	version() string
	close() error
}

// startPeers returns those that it started, even with an error.
func startPeers(s settings, scratch string) (peers []peer, err error) {
	if s.duckdb != "" {
		p, err := findDuckDB(s.duckdb, scratch)
		if err != nil {
			return peers, err
		}
		peers = append(peers, p)
	}
	if s.flink != "" {
		p, err := startFlink(s.flink, scratch)
		if err != nil {
			return peers, err
		}
		peers = append(peers, p)
	}
	return peers, nil
}

// column is a column of a table, as SQL declares it. The first of each table is its time.
type column struct {
	name string
	kind reflect.Kind // String, Int64, or Struct for a time in RFC 3339
}

func (t *table[T]) schema() (columns []column) {
	for i, name := range t.columns {
		columns = append(columns, column{name, reflect.TypeFor[T]().Field(i).Type.Kind()})
	}
	return columns
}

func sqlText(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
