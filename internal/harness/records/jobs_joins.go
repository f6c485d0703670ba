package main

import (
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
)

// lookup gives each order the segment and city of its customer, if that is on file.
var lookup = job{
	id:     "lookup",
	tables: []anyTable{orders, customers},
	braid: func(w *wiring) {
		placed := operators.KeyBy(orders.stream(w), func(o order) (string, order) { return o.Customer, o })
		known := operators.KeyBy(customers.stream(w), func(c customer) (string, customer) { return c.ID, c })
		each(operators.AsOfByKey(placed, known), func(h hash, k event.Keyed[string, operators.Match[order, customer]]) {
			if m := &k.Value; m.Found {
				w.add(h.text(m.Left.ID).text(m.Right.Segment).text(m.Right.City).num(m.Left.Cents))
			}
		})
	},
	loop: func(l *loop) {
		known := map[string]*customer{}
		file := customers.open(l)
		for c := file.next(); c != nil; c = file.next() {
			known[c.ID] = new(*c)
		}
		in := orders.open(l)
		for o := in.next(); o != nil; o = in.next() {
			if c := known[o.Customer]; c != nil {
				l.add(at(o.Time.UnixMilli()).text(o.ID).text(c.Segment).text(c.City).num(o.Cents))
			}
		}
	},
	duckdb: `SELECT o.ts, order_id, segment, city, cents FROM orders o JOIN customers c USING (customer)`,
	flink:  `SELECT CAST(o.ts AS TIMESTAMP(3)), order_id, segment, city, cents FROM orders o JOIN customers c ON o.customer = c.customer`,
}

// join pairs each order with its payments of the next 30 seconds.
var join = job{
	id:     "join",
	tables: []anyTable{orders, payments},
	braid: func(w *wiring) {
		placed := operators.KeyBy(orders.stream(w), func(o order) (string, order) { return o.ID, o })
		paid := operators.KeyBy(payments.stream(w), func(p payment) (string, payment) { return p.Order, p })
		each(operators.JoinWithin(placed, paid, 0, 30*time.Second), func(h hash, k event.Keyed[string, operators.Joined[order, payment]]) {
			o, p := &k.Value.Left, &k.Value.Right
			w.add(h.text(k.Key).text(o.Customer).text(p.Provider).num(p.Cents - o.Cents))
		})
	},
	loop: func(l *loop) {
		// The orders of one id form a chain, from the newest back.
		type waiting struct {
			at, cents    int64
			id, customer string
			earlier      *waiting
		}
		newest := map[string]*waiting{}
		var recent queue[*waiting]
		placed, paid := orders.open(l), payments.open(l)
		o := placed.next()
		for p := paid.next(); p != nil; p = paid.next() {
			t := p.Time.UnixMilli()
			for ; o != nil && !o.Time.After(p.Time); o = placed.next() {
				w := &waiting{o.Time.UnixMilli(), o.Cents, o.ID, o.Customer, newest[o.ID]}
				newest[o.ID] = w
				recent.push(w)
			}
			oldest := t - 30*second
			for w := recent.first(); w != nil && (*w).at < oldest; w = recent.first() {
				if newest[(*w).id] == *w {
					delete(newest, (*w).id)
				}
				recent.pop()
			}
			for w := newest[p.Order]; w != nil && w.at >= oldest; w = w.earlier {
				l.add(at(t).text(w.id).text(w.customer).text(p.Provider).num(p.Cents - w.cents))
			}
		}
	},
	duckdb: `SELECT p.ts, o.order_id, customer, provider, p.cents - o.cents FROM orders o JOIN payments p
		ON o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL 30 SECOND`,
	flink: `SELECT p.ts, o.order_id, customer, provider, p.cents - o.cents FROM orders o JOIN payments p
		ON o.order_id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '30' SECOND`,
}
