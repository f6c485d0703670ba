package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

// sliding counts each page's clicks of the last five minutes, every 30 seconds.
var sliding = job{
	id:     "sliding",
	tables: []anyTable{clicks},
	braid: func(w *wiring) {
		byPage := operators.KeyBy(clicks.stream(w), func(c click) (string, int) { return c.Page, 1 })
		w.counts(operators.ResampleByKey(byPage, operators.Sliding(5*time.Minute, 30*time.Second), window.Count[int](), operators.FlushAll()))
	},
	loop: func(l *loop) {
		const step, steps = 30 * second, 10
		type counts struct {
			total int64
			panes [steps]int64
		}
		pages := map[string]*counts{}
		var end int64
		slide := func() {
			oldest := (end/step + 1) % steps
			for page, c := range pages {
				l.add(at(end).text(page).num(c.total))
				c.total -= c.panes[oldest]
				c.panes[oldest] = 0
				if c.total == 0 {
					delete(pages, page)
				}
			}
			end += step
		}
		in := clicks.open(l)
		for c := in.next(); c != nil; c = in.next() {
			for c.Millis >= end {
				if slide(); len(pages) == 0 {
					end = closeOf(c.Millis, step)
				}
			}
			page := pages[c.Page]
			if page == nil {
				page = new(counts)
				pages[c.Page] = page
			}
			page.total++
			page.panes[end/step%steps]++
		}
		for len(pages) > 0 {
			slide()
		}
	},
	duckdb: `SELECT pane + to_seconds(30 * step), page, sum(n)::BIGINT
		FROM (SELECT time_bucket(INTERVAL 30 SECOND, ts) AS pane, page, count(*) AS n FROM clicks GROUP BY ALL), range(1, 11) steps(step)
		GROUP BY ALL`,
	flink: `SELECT window_end, page, COUNT(*) FROM TABLE(HOP(TABLE clicks, DESCRIPTOR(ts), INTERVAL '30' SECOND, INTERVAL '5' MINUTE))
		GROUP BY window_start, window_end, page`,
}

// sessions counts each visitor's clicks until there has been none for 30 seconds.
var sessions = job{
	id:     "sessions",
	tables: []anyTable{clicks},
	braid: func(w *wiring) {
		byVisitor := operators.KeyBy(clicks.stream(w), func(c click) (string, int) { return c.Visitor, 1 })
		w.counts(operators.ResampleByKey(byVisitor, operators.Sessions(30*time.Second), window.Count[int]()))
	},
	loop: func(l *loop) {
		const gap = 30 * second
		type session struct {
			visitor     string
			end, clicks int64
		}
		// Each click queues the end that it gave its session. A later click makes that void.
		type deadline struct {
			end int64
			of  *session
		}
		open := map[string]*session{}
		var deadlines queue[deadline]
		closeUntil := func(t int64) {
			for d := deadlines.first(); d != nil && d.end <= t; d = deadlines.first() {
				if s := d.of; s.end == d.end {
					l.add(at(s.end).text(s.visitor).num(s.clicks))
					delete(open, s.visitor)
				}
				deadlines.pop()
			}
		}
		var now int64
		in := clicks.open(l)
		for c := in.next(); c != nil; c = in.next() {
			now = c.Millis
			closeUntil(now)
			s := open[c.Visitor]
			if s == nil {
				s = &session{visitor: c.Visitor}
				open[c.Visitor] = s
			}
			s.clicks++
			s.end = now + gap
			deadlines.push(deadline{s.end, s})
		}
		closeUntil(now + gap)
	},
	duckdb: `SELECT ts + INTERVAL 30 SECOND, visitor, n - lag(n, 1, 0) OVER (PARTITION BY visitor ORDER BY n)
		FROM (SELECT ts, visitor, row_number() OVER w AS n, lead(ts) OVER w AS later FROM clicks WINDOW w AS (PARTITION BY visitor ORDER BY ts))
		WHERE later IS NULL OR later >= ts + INTERVAL 30 SECOND`,
	// Flink joins sessions that touch, so its gap is a millisecond shorter.
	flink: `SELECT window_end + INTERVAL '0.001' SECOND, visitor, COUNT(*)
		FROM TABLE(SESSION(TABLE clicks PARTITION BY visitor, DESCRIPTOR(ts), INTERVAL '29.999' SECOND))
		GROUP BY window_start, window_end, visitor`,
}

// topPages ranks the ten pages with the most clicks in each minute.
var topPages = job{
	id:     "top",
	tables: []anyTable{clicks},
	braid: func(w *wiring) {
		byPage := operators.KeyBy(clicks.stream(w), func(c click) (string, int) { return c.Page, 1 })
		counts := operators.ResampleByKey(byPage, operators.Every(time.Minute), window.Count[int]())
		each(operators.TopAcross(counts, 10, operators.Ties(strings.Compare)), func(h hash, top []event.Keyed[string, float64]) {
			for i, c := range top {
				w.add(h.num(int64(i + 1)).text(c.Key).num(int64(c.Value)))
			}
		})
	},
	loop: func(l *loop) {
		var counts tally[int64]
		var end int64
		flush := func() {
			slices.SortFunc(counts.rows, func(a, b event.Keyed[string, int64]) int {
				if a.Value != b.Value {
					return cmp.Compare(b.Value, a.Value)
				}
				return strings.Compare(a.Key, b.Key)
			})
			for i, c := range counts.rows[:min(10, len(counts.rows))] {
				l.add(at(end).num(int64(i + 1)).text(c.Key).num(c.Value))
			}
			counts.reset()
		}
		in := clicks.open(l)
		for c := in.next(); c != nil; c = in.next() {
			if c.Millis >= end {
				flush()
				end = closeOf(c.Millis, minute)
			}
			*counts.of(c.Page)++
		}
		flush()
	},
	duckdb: `SELECT bar, row_number() OVER (PARTITION BY bar ORDER BY n DESC, page) AS place, page, n
		FROM (SELECT time_bucket(INTERVAL 1 MINUTE, ts) + INTERVAL 1 MINUTE AS bar, page, count(*) AS n FROM clicks GROUP BY ALL)
		QUALIFY place <= 10`,
	flink: `SELECT window_end, place, page, n FROM (
			SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY n DESC, page) AS place FROM (
				SELECT window_start, window_end, page, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
				GROUP BY window_start, window_end, page))
		WHERE place <= 10`,
}
