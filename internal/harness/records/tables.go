package main

import (
	"strconv"
	"time"

	"github.com/braid/braid/source"
)

// table describes one kind of record. Each side reads every column into the same struct.
type table[T any] struct {
	name    string
	columns []string
	// generate makes up about n rows. Their times rise strictly, so that no answer depends on a tie.
	generate func(n int, seed uint64, emit func(T))
	time     func(*T) time.Time
	write    func(*line, *T)
	parse    func(*cells, *T)                // for the plain loop
	decode   func(*source.Record) (T, error) // for source.CSVFunc and source.JSONLFunc
}

// cells is a row of encoding/csv, which keeps the error of a cell that cannot be parsed.
type cells struct {
	text []string
	err  error
}

func (c *cells) int(i int) int64 {
	n, err := strconv.ParseInt(c.text[i], 10, 64)
	if err != nil {
		c.err = err
	}
	return n
}

func (c *cells) time(i int) time.Time {
	t, err := time.Parse(time.RFC3339, c.text[i])
	if err != nil {
		c.err = err
	}
	return t
}

type order struct {
	Time     time.Time `csv:"time" json:"time"`
	ID       string    `csv:"order_id" json:"order_id"`
	Customer string    `csv:"customer" json:"customer"`
	Product  string    `csv:"product" json:"product"`
	Country  string    `csv:"country" json:"country"`
	Status   string    `csv:"status" json:"status"`
	Quantity int64     `csv:"quantity" json:"quantity"`
	Cents    int64     `csv:"cents" json:"cents"`
}

var orders = &table[order]{
	name:     "orders",
	columns:  []string{"time", "order_id", "customer", "product", "country", "status", "quantity", "cents"},
	generate: makeOrders,
	time:     func(o *order) time.Time { return o.Time },
	write: func(l *line, o *order) {
		l.time(o.Time).text(o.ID, o.Customer, o.Product, o.Country, o.Status).int(o.Quantity, o.Cents)
	},
	parse: func(c *cells, o *order) {
		*o = order{c.time(0), c.text[1], c.text[2], c.text[3], c.text[4], c.text[5], c.int(6), c.int(7)}
	},
	decode: func(r *source.Record) (order, error) {
		return order{
			r.Time("time"), r.Text("order_id"), r.Text("customer"), r.Text("product"),
			r.Text("country"), r.Text("status"), r.Int("quantity"), r.Int("cents"),
		}, nil
	},
}

type payment struct {
	Time     time.Time `csv:"time" json:"time"`
	ID       string    `csv:"payment_id" json:"payment_id"`
	Order    string    `csv:"order_id" json:"order_id"`
	Provider string    `csv:"provider" json:"provider"`
	Currency string    `csv:"currency" json:"currency"`
	Cents    int64     `csv:"cents" json:"cents"`
}

var payments = &table[payment]{
	name:     "payments",
	columns:  []string{"time", "payment_id", "order_id", "provider", "currency", "cents"},
	generate: makePayments,
	time:     func(p *payment) time.Time { return p.Time },
	write:    func(l *line, p *payment) { l.time(p.Time).text(p.ID, p.Order, p.Provider, p.Currency).int(p.Cents) },
	parse: func(c *cells, p *payment) {
		*p = payment{c.time(0), c.text[1], c.text[2], c.text[3], c.text[4], c.int(5)}
	},
	decode: func(r *source.Record) (payment, error) {
		return payment{r.Time("time"), r.Text("payment_id"), r.Text("order_id"), r.Text("provider"), r.Text("currency"), r.Int("cents")}, nil
	},
}

type customer struct {
	Time    time.Time `csv:"time" json:"time"`
	ID      string    `csv:"customer" json:"customer"`
	Email   string    `csv:"email" json:"email"`
	Segment string    `csv:"segment" json:"segment"`
	City    string    `csv:"city" json:"city"`
}

var customers = &table[customer]{
	name:     "customers",
	columns:  []string{"time", "customer", "email", "segment", "city"},
	generate: makeCustomers,
	time:     func(c *customer) time.Time { return c.Time },
	write:    func(l *line, c *customer) { l.time(c.Time).text(c.ID, c.Email, c.Segment, c.City) },
	parse:    func(c *cells, v *customer) { *v = customer{c.time(0), c.text[1], c.text[2], c.text[3], c.text[4]} },
	decode: func(r *source.Record) (customer, error) {
		return customer{r.Time("time"), r.Text("customer"), r.Text("email"), r.Text("segment"), r.Text("city")}, nil
	},
}

// A click has its time in milliseconds since 1970, where the other records have RFC 3339.
type click struct {
	Millis   int64  `csv:"timestamp" json:"timestamp"`
	ID       string `csv:"click_id" json:"click_id"`
	Visitor  string `csv:"visitor" json:"visitor"`
	Page     string `csv:"page" json:"page"`
	Referrer string `csv:"referrer" json:"referrer"`
	Device   string `csv:"device" json:"device"`
	Scroll   int64  `csv:"scroll" json:"scroll"`
}

var clicks = &table[click]{
	name:     "clicks",
	columns:  []string{"timestamp", "click_id", "visitor", "page", "referrer", "device", "scroll"},
	generate: makeClicks,
	time:     func(c *click) time.Time { return time.UnixMilli(c.Millis) },
	write: func(l *line, c *click) {
		l.int(c.Millis).text(c.ID, c.Visitor, c.Page, c.Referrer, c.Device).int(c.Scroll)
	},
	parse: func(c *cells, v *click) {
		*v = click{c.int(0), c.text[1], c.text[2], c.text[3], c.text[4], c.text[5], c.int(6)}
	},
	decode: func(r *source.Record) (click, error) {
		return click{
			r.Int("timestamp"), r.Text("click_id"), r.Text("visitor"), r.Text("page"),
			r.Text("referrer"), r.Text("device"), r.Int("scroll"),
		}, nil
	},
}

// A request is a line of an access log. Some agents hold a comma, so CSV quotes them.
type request struct {
	Time   time.Time `csv:"time" json:"time"`
	Client string    `csv:"client" json:"client"`
	Verb   string    `csv:"verb" json:"verb"`
	Path   string    `csv:"path" json:"path"`
	Status int64     `csv:"status" json:"status"`
	Bytes  int64     `csv:"bytes" json:"bytes"`
	Agent  string    `csv:"agent" json:"agent"`
}

var requests = &table[request]{
	name:     "requests",
	columns:  []string{"time", "client", "verb", "path", "status", "bytes", "agent"},
	generate: makeRequests,
	time:     func(r *request) time.Time { return r.Time },
	write: func(l *line, r *request) {
		l.time(r.Time).text(r.Client, r.Verb, r.Path).int(r.Status, r.Bytes).text(r.Agent)
	},
	parse: func(c *cells, r *request) {
		*r = request{c.time(0), c.text[1], c.text[2], c.text[3], c.int(4), c.int(5), c.text[6]}
	},
	decode: func(r *source.Record) (request, error) {
		return request{r.Time("time"), r.Text("client"), r.Text("verb"), r.Text("path"), r.Int("status"), r.Int("bytes"), r.Text("agent")}, nil
	},
}
