package main

import (
	"time"

	"github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

// filter finds the requests that failed on the server, other than reads of less than 10 kB.
var filter = job{
	id:     "filter",
	tables: []anyTable{requests},
	braid: func(w *wiring) {
		failed := operators.Keep(requests.stream(w), func(r request) bool {
			return r.Status >= 500 && (r.Verb != "GET" || r.Bytes >= 10000)
		})
		each(failed, func(h hash, r request) { w.add(h.text(r.Client).text(r.Path).num(r.Status).text(r.Agent)) })
	},
	loop: func(l *loop) {
		in := requests.open(l)
		for r := in.next(); r != nil; r = in.next() {
			if r.Status >= 500 && (r.Verb != "GET" || r.Bytes >= 10000) {
				l.add(at(r.Time.UnixMilli()).text(r.Client).text(r.Path).num(r.Status).text(r.Agent))
			}
		}
	},
	duckdb: `SELECT ts, client, path, status, agent FROM requests WHERE status >= 500 AND (verb <> 'GET' OR bytes >= 10000)`,
	flink:  "SELECT ts, client, path, status, agent FROM requests WHERE status >= 500 AND (verb <> 'GET' OR `bytes` >= 10000)",
}

// tumbling counts the requests for each path in each minute.
var tumbling = job{
	id:     "tumbling",
	tables: []anyTable{requests},
	braid: func(w *wiring) {
		byPath := operators.KeyBy(requests.stream(w), func(r request) (string, int) { return r.Path, 1 })
		w.counts(operators.ResampleByKey(byPath, operators.Every(time.Minute), window.Count[int]()))
	},
	loop: func(l *loop) {
		var counts tally[int64]
		var end int64
		flush := func() {
			for _, c := range counts.rows {
				l.add(at(end).text(c.Key).num(c.Value))
			}
			counts.reset()
		}
		in := requests.open(l)
		for r := in.next(); r != nil; r = in.next() {
			if t := r.Time.UnixMilli(); t >= end {
				flush()
				end = closeOf(t, minute)
			}
			*counts.of(r.Path)++
		}
		flush()
	},
	duckdb: `SELECT time_bucket(INTERVAL 1 MINUTE, ts) + INTERVAL 1 MINUTE, path, count(*) FROM requests GROUP BY ALL`,
	flink: `SELECT window_end, path, COUNT(*) FROM TABLE(TUMBLE(TABLE requests, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
		GROUP BY window_start, window_end, path`,
}
