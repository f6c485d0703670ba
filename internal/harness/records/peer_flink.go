package main

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"time"
)

//go:embed FlinkPeer.java
var flinkSource []byte

// flink is one JVM with one local cluster, which runs every job. FlinkPeer.java says how they talk.
type flink struct {
	cmd     *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	release string
}

const (
	flinkSide = "Flink"
	// Before it is timed, a job runs on this many rows, so that the JVM has compiled its code.
	warmUpRows = 200_000
)

// startFlink takes the folder of Flink's jars, and needs java and javac.
func startFlink(jars, scratch string) (*flink, error) {
	if found, _ := filepath.Glob(filepath.Join(jars, "flink-dist*.jar")); len(found) == 0 {
		return nil, fmt.Errorf("%s has no flink-dist jar; -flink takes the folder lib of Flink or of pyflink", jars)
	}
	program := filepath.Join(scratch, "FlinkPeer.java")
	if err := os.WriteFile(program, flinkSource, 0o644); err != nil {
		return nil, err
	}
	classes := filepath.Join(jars, "*") + string(os.PathListSeparator) + scratch
	if out, err := exec.Command("javac", "-proc:none", "-cp", classes, program).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling the driver for Flink: %w: %s", err, out)
	}
	p := &flink{cmd: exec.Command("java", "-Xms2g", "-Xmx4g", "-XX:+UseParallelGC", "-Djava.io.tmpdir="+scratch,
		"--add-opens=java.base/java.util=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", classes, "FlinkPeer")}
	p.cmd.Stderr = os.Stderr
	var err error
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = bufio.NewReader(out)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	if p.release, err = p.reply(); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func (p *flink) version() string { return flinkSide + " " + p.release }
func (p *flink) close() error    { return errors.Join(p.in.Close(), p.cmd.Wait()) }

func (p *flink) reply() (string, error) {
	line, err := p.out.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("waiting for Flink: %w", err)
	}
	return strings.TrimSpace(line), nil
}

func (p *flink) side(j job, d *data) (side, error) {
	small := &data{rows: min(d.rows, warmUpRows), seed: d.seed, dir: d.dir}
	if err := errors.Join(small.prepare(j.tables, inBareCSV), d.prepare(j.tables, inBareCSV)); err != nil {
		return side{}, err
	}
	_, err := p.run(j, small)
	return side{flinkSide, func() (outcome, error) { return p.run(j, d) }}, err
}

func (p *flink) run(j job, d *data) (o outcome, err error) {
	var statements []string
	for _, t := range j.tables {
		statements = append(statements, flinkTable(t, d))
	}
	statements = append(statements, strings.Join(strings.Fields(j.flink), " "))
	if _, err := fmt.Fprintln(p.in, strings.Join(statements, "\t")); err != nil {
		return o, err
	}
	reply, err := p.reply()
	if err != nil {
		return o, err
	}
	var millis int64
	if _, err := fmt.Sscanf(reply, "%d %x %d", &o.answer.rows, &o.answer.sum, &millis); err != nil {
		return o, errors.New(reply)
	}
	o.wall = time.Duration(millis) * time.Millisecond
	return o, nil
}

func flinkTable(t anyTable, d *data) string {
	types := map[reflect.Kind]string{reflect.String: "STRING", reflect.Int64: "BIGINT", reflect.Struct: "STRING"}
	columns := t.schema()
	var declared []string
	for _, c := range columns {
		declared = append(declared, "`"+c.name+"` "+types[c.kind])
	}
	// The CSV format takes no T between a date and a time.
	ts := "CAST(REPLACE(SUBSTRING(`%s`, 1, 23), 'T', ' ') AS TIMESTAMP(3))"
	if columns[0].kind == reflect.Int64 {
		ts = "TO_TIMESTAMP_LTZ(`%s`, 3)"
	}
	return fmt.Sprintf("CREATE TABLE %s (%s, ts AS %s, WATERMARK FOR ts AS ts - INTERVAL '0.001' SECOND) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = %s)",
		t.title(), strings.Join(declared, ", "), fmt.Sprintf(ts, columns[0].name), sqlText(d.path(t, inBareCSV)))
}
