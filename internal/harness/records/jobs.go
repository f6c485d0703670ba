package main

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

// job is one question, written once for each side. Every side gives the same rows, with the time first.
type job struct {
	id     string
	tables []anyTable
	braid  func(*wiring)
	loop   func(*loop)
	// The queries see each table under its name, with its time as ts.
	duckdb, flink string
}

// Jobs on one table stand together, so that it is made once in memory.
var jobs = []job{filter, tumbling, sliding, sessions, topPages, aggregates, largest, running, dedup, lookup, join}

// The plain loops count time in milliseconds.
const (
	second = int64(time.Second / time.Millisecond)
	minute = 60 * second
)

// closeOf returns the end of the bucket that holds a time.
func closeOf(t, width int64) int64 { return t - t%width + width }

// each ends braid's side of a job.
func each[T any](s stage.Stream[T], f func(h hash, v T)) {
	sink.Func(s, func(e event.Event[T]) error {
		f(atIndex(e.Index), e.Value)
		return nil
	})
}

// counts ends a job whose results are a count for each key.
func (w *wiring) counts(s stage.Stream[event.Keyed[string, float64]]) {
	each(s, func(h hash, c event.Keyed[string, float64]) { w.add(h.text(c.Key).num(int64(c.Value))) })
}

// tally keeps a state for each key within a bucket. The states lie in one slice, which the next bucket reuses.
type tally[S any] struct {
	places map[string]int
	rows   []event.Keyed[string, S]
}

func (t *tally[S]) of(key string) *S {
	i, ok := t.places[key]
	if !ok {
		if t.places == nil {
			t.places = map[string]int{}
		}
		i = len(t.rows)
		t.places[key] = i
		t.rows = append(t.rows, event.Keyed[string, S]{Key: key})
	}
	return &t.rows[i].Value
}

func (t *tally[S]) reset() {
	clear(t.places)
	t.rows = t.rows[:0]
}

// queue is first in, first out, and reuses its memory.
type queue[T any] struct {
	items []T
	head  int
}

func (q *queue[T]) push(v T) {
	if len(q.items) == cap(q.items) && q.head > len(q.items)/2 {
		q.items, q.head = q.items[:copy(q.items, q.items[q.head:])], 0
	}
	q.items = append(q.items, v)
}

// first returns nil if the queue is empty.
func (q *queue[T]) first() *T {
	if q.head == len(q.items) {
		return nil
	}
	return &q.items[q.head]
}

func (q *queue[T]) pop() { q.head++ }
