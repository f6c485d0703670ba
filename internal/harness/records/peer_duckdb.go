package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// duckDB runs the command-line program once for each query, and takes the time that it reports.
//
// A timed query sums DuckDB's own hash of each result, which is the work that the other sides
// do for their digest. An untimed query gives that sum too, and exports the rows for our digest.
type duckDB struct{ program, release, scratch string }

const duckDBSide = "DuckDB"

func findDuckDB(program, scratch string) (*duckDB, error) {
	p := &duckDB{program: program, scratch: scratch}
	release, err := p.ask("SELECT version();")
	p.release = strings.TrimSpace(release)
	return p, err
}

func (p *duckDB) version() string { return duckDBSide + " " + p.release }
func (p *duckDB) close() error    { return nil }

func (p *duckDB) ask(script string) (string, error) {
	cmd := exec.Command(p.program, "-init", os.DevNull, "-batch", "-bail", "-csv", "-noheader")
	var complaint strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(script), &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("running DuckDB: %w: %s", err, complaint.String())
	}
	return string(out), nil
}

func (p *duckDB) side(j job, d *data) (side, error) {
	setUp := "SET threads = 2; SET preserve_insertion_order = false;\n"
	for _, t := range j.tables {
		setUp += duckDBView(t, d)
	}
	const sum = "SELECT count(*), sum(hash(*COLUMNS(*))) FROM answer;\n"
	answer := "answer AS SELECT * REPLACE (epoch_ms(moment) AS moment) FROM (" + j.duckdb + ") result(moment);\n"
	exported := filepath.Join(p.scratch, "duckdb.csv")
	want, err := p.ask(setUp + "CREATE TABLE " + answer + "COPY answer TO " + sqlText(exported) + " (HEADER false);\n" + sum)
	if err != nil {
		return side{}, err
	}
	checked, err := digestOfCSV(exported)
	return side{duckDBSide, func() (outcome, error) {
		out, err := p.ask(setUp + "CREATE VIEW " + answer + ".timer on\n" + sum)
		if err != nil {
			return outcome{}, err
		}
		got, timer, _ := strings.Cut(out, "Run Time (s): real ")
		if got != want {
			return outcome{}, fmt.Errorf("the timed query gives %q, but the exported rows gave %q", got, want)
		}
		seconds, _, _ := strings.Cut(timer, " ")
		wall, err := time.ParseDuration(seconds + "s")
		return outcome{answer: checked, wall: wall}, err
	}}, err
}

func duckDBView(t anyTable, d *data) string {
	types := map[reflect.Kind]string{reflect.String: "VARCHAR", reflect.Int64: "BIGINT", reflect.Struct: "TIMESTAMP"}
	columns := t.schema()
	var declared []string
	for _, c := range columns {
		declared = append(declared, sqlText(c.name)+": "+sqlText(types[c.kind]))
	}
	ts := strconv.Quote(columns[0].name)
	if columns[0].kind == reflect.Int64 {
		ts = "epoch_ms(" + ts + ")"
	}
	return fmt.Sprintf(`CREATE VIEW %s AS SELECT %s AS ts, * FROM read_csv(%s, auto_detect = false, header = true, quote = '"', columns = {%s});`+"\n",
		t.title(), ts, sqlText(d.path(t, inCSV)), strings.Join(declared, ", "))
}

// digestOfCSV takes a cell for a number if it can be one. No text in the tables can.
func digestOfCSV(path string) (d digest, err error) {
	file, err := os.Open(path)
	if err != nil {
		return d, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	r := csv.NewReader(bufio.NewReaderSize(file, readBuffer))
	r.ReuseRecord = true
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return d, nil
		}
		if err != nil {
			return d, err
		}
		var h hash
		for _, cell := range row {
			if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
				h = h.num(n)
			} else {
				h = h.text(cell)
			}
		}
		d.add(h)
	}
}
