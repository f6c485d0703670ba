package main

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

// aggregates gives five figures for each product in each minute.
var aggregates = job{
	id:     "aggregates",
	tables: []anyTable{orders},
	braid: func(w *wiring) {
		figures := window.Table(
			window.Named("orders", window.Size[order]()),
			window.Named("units", window.Of(window.ExpandingSum(), func(o order) float64 { return float64(o.Quantity) })),
			window.Named("revenue", window.Of(window.IntSum[int64](), func(o order) int64 { return o.Cents })),
			window.Named("largest", window.Of(window.ExpandingMax(), func(o order) float64 { return float64(o.Cents) })),
			window.Named("refunds", window.Only(window.Size[order](), func(o order) bool { return o.Status == "refunded" })),
		)
		byProduct := operators.KeyBy(orders.stream(w), func(o order) (string, order) { return o.Product, o })
		each(operators.ResampleByKey(byProduct, operators.Every(time.Minute), figures), func(h hash, bar event.Keyed[string, event.Row]) {
			h = h.text(bar.Key)
			for _, x := range bar.Value {
				h = h.num(int64(x))
			}
			w.add(h)
		})
	},
	loop: func(l *loop) {
		type figures struct{ orders, units, revenue, largest, refunds int64 }
		var products tally[figures]
		var end int64
		flush := func() {
			for _, p := range products.rows {
				f := p.Value
				l.add(at(end).text(p.Key).num(f.orders).num(f.units).num(f.revenue).num(f.largest).num(f.refunds))
			}
			products.reset()
		}
		in := orders.open(l)
		for o := in.next(); o != nil; o = in.next() {
			if t := o.Time.UnixMilli(); t >= end {
				flush()
				end = closeOf(t, minute)
			}
			f := products.of(o.Product)
			f.orders++
			f.units += o.Quantity
			f.revenue += o.Cents
			f.largest = max(f.largest, o.Cents)
			if o.Status == "refunded" {
				f.refunds++
			}
		}
		flush()
	},
	duckdb: `SELECT time_bucket(INTERVAL 1 MINUTE, ts) + INTERVAL 1 MINUTE, product,
		count(*), sum(quantity)::BIGINT, sum(cents)::BIGINT, max(cents), count(*) FILTER (status = 'refunded') FROM orders GROUP BY ALL`,
	flink: `SELECT window_end, product, COUNT(*), SUM(quantity), SUM(cents), MAX(cents), COUNT(*) FILTER (WHERE status = 'refunded')
		FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end, product`,
}

// largest ranks the three largest orders of each country in each minute. The earlier wins a tie.
var largest = job{
	id:     "largest",
	tables: []anyTable{orders},
	braid: func(w *wiring) {
		byCountry := operators.KeyBy(orders.stream(w), func(o order) (string, order) { return o.Country, o })
		tops := operators.ResampleByKey(byCountry, operators.Every(time.Minute), window.TopBy(3, func(o order) int64 { return o.Cents }))
		each(tops, func(h hash, top event.Keyed[string, []order]) {
			for i, o := range top.Value {
				w.add(h.text(top.Key).num(int64(i + 1)).text(o.ID).num(o.Cents))
			}
		})
	},
	loop: func(l *loop) {
		type podium struct {
			n      int
			orders [3]order
		}
		var countries tally[podium]
		var end int64
		flush := func() {
			for _, c := range countries.rows {
				for i, o := range c.Value.orders[:c.Value.n] {
					l.add(at(end).text(c.Key).num(int64(i + 1)).text(o.ID).num(o.Cents))
				}
			}
			countries.reset()
		}
		in := orders.open(l)
		for o := in.next(); o != nil; o = in.next() {
			if t := o.Time.UnixMilli(); t >= end {
				flush()
				end = closeOf(t, minute)
			}
			p := countries.of(o.Country)
			place := p.n
			for place > 0 && p.orders[place-1].Cents < o.Cents {
				place--
			}
			if place < len(p.orders) {
				copy(p.orders[place+1:], p.orders[place:])
				p.orders[place] = *o
				p.n = min(p.n+1, len(p.orders))
			}
		}
		flush()
	},
	duckdb: `SELECT time_bucket(INTERVAL 1 MINUTE, ts) + INTERVAL 1 MINUTE AS bar, country,
		row_number() OVER (PARTITION BY bar, country ORDER BY cents DESC, ts) AS place, order_id, cents FROM orders QUALIFY place <= 3`,
	flink: `SELECT window_end, country, place, order_id, cents FROM (
			SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end, country ORDER BY cents DESC, ts) AS place
			FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE)))
		WHERE place <= 3`,
}

// account is what a customer has ordered so far.
type account struct{ Orders, Spent, Largest int64 }

func (a *account) add(cents int64) {
	a.Orders++
	a.Spent += cents
	a.Largest = max(a.Largest, cents)
}

// running gives the customer's account at each order.
var running = job{
	id:     "running",
	tables: []anyTable{orders},
	braid: func(w *wiring) {
		byCustomer := operators.KeyBy(orders.stream(w), func(o order) (string, int64) { return o.Customer, o.Cents })
		accounts := operators.ScanByKey(byCustomer, nil, func(a *account, e event.Event[int64]) (account, bool) {
			a.add(e.Value)
			return *a, true
		})
		each(accounts, func(h hash, a event.Keyed[string, account]) {
			w.add(h.text(a.Key).num(a.Value.Orders).num(a.Value.Spent).num(a.Value.Largest))
		})
	},
	loop: func(l *loop) {
		var accounts tally[account]
		in := orders.open(l)
		for o := in.next(); o != nil; o = in.next() {
			a := accounts.of(o.Customer)
			a.add(o.Cents)
			l.add(at(o.Time.UnixMilli()).text(o.Customer).num(a.Orders).num(a.Spent).num(a.Largest))
		}
	},
	duckdb: `SELECT ts, customer, count(*) OVER w, (sum(cents) OVER w)::BIGINT, max(cents) OVER w FROM orders
		WINDOW w AS (PARTITION BY customer ORDER BY ts ROWS UNBOUNDED PRECEDING)`,
	flink: `SELECT ts, customer, COUNT(*) OVER w, SUM(cents) OVER w, MAX(cents) OVER w FROM orders
		WINDOW w AS (PARTITION BY customer ORDER BY ts ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)`,
}

// dedup drops the orders that are sent again within a minute. None comes later than
// that, so the queries can keep the first of each id.
var dedup = job{
	id:     "dedup",
	tables: []anyTable{orders},
	braid: func(w *wiring) {
		byID := operators.KeyBy(orders.stream(w), func(o order) (string, order) { return o.ID, o })
		each(operators.Throttle(byID, time.Minute), func(h hash, o event.Keyed[string, order]) {
			w.add(h.text(o.Key).text(o.Value.Customer).num(o.Value.Cents))
		})
	},
	loop: func(l *loop) {
		type passed struct {
			at int64
			id string
		}
		seen := map[string]struct{}{}
		var recent queue[passed]
		in := orders.open(l)
		for o := in.next(); o != nil; o = in.next() {
			t := o.Time.UnixMilli()
			for p := recent.first(); p != nil && p.at <= t-minute; p = recent.first() {
				delete(seen, p.id)
				recent.pop()
			}
			if _, again := seen[o.ID]; !again {
				seen[o.ID] = struct{}{}
				recent.push(passed{t, o.ID})
				l.add(at(t).text(o.ID).text(o.Customer).num(o.Cents))
			}
		}
	},
	duckdb: `SELECT min(ts), order_id, arg_min(customer, ts), arg_min(cents, ts) FROM orders GROUP BY order_id`,
	flink: `SELECT ts, order_id, customer, cents FROM (
			SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY PROCTIME()) AS place FROM orders)
		WHERE place = 1`,
}
