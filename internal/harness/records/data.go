package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// format is where the records lie. For a file it is the extension.
type format string

const (
	inCSV     format = "csv"
	inJSONL   format = "jsonl"
	inMemory  format = "memory"
	inBareCSV format = "bare.csv" // with no header, which Flink cannot skip
)

// data makes each table when a job first needs it.
type data struct {
	rows int
	seed uint64
	dir  string
	// held has a *held[T] for each table of the current job, and only if that runs from
	// memory. A large heap makes the collector run seldom, which would hide what reading costs.
	held map[string]any
}

type held[T any] struct {
	values []T
	times  []time.Time
}

// anyTable is a table without the type of its records.
type anyTable interface {
	title() string
	schema() []column
	store(d *data, path string, f format) error
	hold(d *data) any
}

func (d *data) path(t anyTable, f format) string {
	return filepath.Join(d.dir, fmt.Sprintf("%s-%d-%d.%s", t.title(), d.rows, d.seed, f))
}

// prepare makes the tables ready in a format, and lets go of all others in memory.
func (d *data) prepare(tables []anyTable, f format) error {
	before := d.held
	d.held = map[string]any{}
	for _, t := range tables {
		if f == inMemory {
			if d.held[t.title()] = before[t.title()]; before[t.title()] == nil {
				d.held[t.title()] = t.hold(d)
			}
			continue
		}
		path := d.path(t, f)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		// A run that is interrupted must leave no half file for the next.
		part := path + "." + strconv.Itoa(os.Getpid())
		if err := t.store(d, part, f); err != nil {
			return err
		}
		if err := os.Rename(part, path); err != nil {
			return err
		}
	}
	return nil
}

func (t *table[T]) title() string { return t.name }

func (t *table[T]) hold(d *data) any {
	h := &held[T]{make([]T, 0, d.rows), make([]time.Time, 0, d.rows)}
	t.generate(d.rows, d.seed, func(v T) {
		h.values = append(h.values, v)
		h.times = append(h.times, t.time(&h.values[len(h.values)-1]))
	})
	return h
}

func (t *table[T]) heldIn(d *data) *held[T] { return d.held[t.name].(*held[T]) }

func (t *table[T]) store(d *data, path string, f format) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<20) // keeps its first error for Flush
	l := &line{json: f == inJSONL, columns: t.columns}
	if f == inCSV {
		_, _ = w.WriteString(strings.Join(t.columns, ",") + "\n")
	}
	var row T
	t.generate(d.rows, d.seed, func(v T) {
		row = v
		t.write(l, &row)
		_, _ = w.Write(l.end())
	})
	return errors.Join(w.Flush(), file.Close())
}

// line writes a row of CSV or JSON. No text here holds a quote, a backslash or a line break.
type line struct {
	json    bool
	columns []string
	cells   int
	bytes   []byte
}

func (l *line) put(texts ...string) {
	for _, s := range texts {
		l.bytes = append(l.bytes, s...)
	}
}

func (l *line) beginCell() {
	switch {
	case l.cells > 0:
		l.put(",")
	case l.json:
		l.put("{")
	}
	if l.json {
		l.put(`"`, l.columns[l.cells], `":`)
	}
	l.cells++
}

func (l *line) text(texts ...string) *line {
	for _, s := range texts {
		l.beginCell()
		if l.json || strings.Contains(s, ",") {
			l.put(`"`, s, `"`)
		} else {
			l.put(s)
		}
	}
	return l
}

func (l *line) int(numbers ...int64) *line {
	for _, n := range numbers {
		l.beginCell()
		l.bytes = strconv.AppendInt(l.bytes, n, 10)
	}
	return l
}

func (l *line) time(t time.Time) *line { return l.text(t.Format("2006-01-02T15:04:05.000Z07:00")) }

// end returns the row, which is good until the next begins.
func (l *line) end() []byte {
	if l.json {
		l.put("}")
	}
	l.put("\n")
	row := l.bytes
	l.bytes, l.cells = l.bytes[:0], 0
	return row
}
