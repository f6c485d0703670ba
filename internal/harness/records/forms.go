package main

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// form is a way in which the records reach a job.
type form struct {
	name   string
	format format
	byFunc bool // braid reads with a decode function, not by the tags of a struct
}

var forms = []form{
	{"csv", inCSV, false}, {"jsonl", inJSONL, false}, {"memory", inMemory, false},
	{"csv-func", inCSV, true}, {"jsonl-func", inJSONL, true},
}

// wiring is what braid's side of a job is given.
type wiring struct {
	digest
	p    *stage.Pipeline
	data *data
	form form
}

func runBraid(j job, d *data, f form) (digest, error) {
	w := &wiring{p: stage.NewPipeline(), data: d, form: f}
	j.braid(w)
	err := w.p.Run(context.Background())
	return w.digest, err
}

func (t *table[T]) stream(w *wiring) stage.Stream[T] {
	switch f, path := w.form, w.data.path(t, w.form.format); {
	case f.format == inCSV && f.byFunc:
		return source.CSVFunc(w.p, path, t.decode)
	case f.format == inCSV:
		return source.CSVStructs[T](w.p, path)
	case f.format == inJSONL && f.byFunc:
		return source.JSONLFunc(w.p, path, t.decode)
	case f.format == inJSONL:
		return source.JSONLStructs[T](w.p, path)
	}
	h := t.heldIn(w.data)
	return source.Timed(w.p, h.values, h.times)
}

// loop is what the plain side of a job is given.
type loop struct {
	digest
	data   *data
	format format
	files  []*os.File
	err    error
}

func runLoop(j job, d *data, f form) (digest, error) {
	l := &loop{data: d, format: f.format}
	j.loop(l)
	for _, file := range l.files {
		l.fail(file.Close())
	}
	return l.digest, l.err
}

func (l *loop) fail(err error) {
	if !errors.Is(err, io.EOF) {
		l.err = errors.Join(l.err, err)
	}
}

// cursor gives a plain loop its records, and copies none that lie in memory.
type cursor[T any] struct {
	rest []T
	read func() *T
}

// next returns a record that is good until the next call, or nil at the end or at an error.
func (c *cursor[T]) next() *T {
	if len(c.rest) == 0 {
		return c.read()
	}
	v := &c.rest[0]
	c.rest = c.rest[1:]
	return v
}

const readBuffer = 256 << 10

func (t *table[T]) open(l *loop) cursor[T] {
	none := func() *T { return nil }
	if l.format == inMemory {
		return cursor[T]{t.heldIn(l.data).values, none}
	}
	file, err := os.Open(l.data.path(t, l.format))
	if err != nil {
		l.fail(err)
		return cursor[T]{read: none}
	}
	l.files = append(l.files, file)
	if l.format == inCSV {
		return cursor[T]{read: t.readCSV(l, file)}
	}
	return cursor[T]{read: readJSONL[T](l, file)}
}

func (t *table[T]) readCSV(l *loop, file io.Reader) func() *T {
	r := csv.NewReader(bufio.NewReaderSize(file, readBuffer))
	r.ReuseRecord = true
	_, err := r.Read() // the header
	l.fail(err)
	var c cells
	var v T
	return func() *T {
		if c.text, c.err = r.Read(); c.err == nil {
			t.parse(&c, &v)
		}
		if c.err != nil {
			l.fail(c.err)
			return nil
		}
		return &v
	}
}

func readJSONL[T any](l *loop, file io.Reader) func() *T {
	decoder := json.NewDecoder(bufio.NewReaderSize(file, readBuffer))
	var v, zero T
	return func() *T {
		v = zero
		if err := decoder.Decode(&v); err != nil {
			l.fail(err)
			return nil
		}
		return &v
	}
}
