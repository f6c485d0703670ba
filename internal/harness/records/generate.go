package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// Events begin here, and come 200 a second.
var start = time.Date(2025, time.March, 3, 9, 0, 0, 0, time.UTC)

// dice makes up the values of one table.
type dice struct {
	*rand.Rand
	now time.Time
}

func newDice(seed, table uint64) *dice { return &dice{rand.New(rand.NewPCG(seed, table)), start} }

func (d *dice) tick() time.Time {
	d.now = d.now.Add(time.Duration(1+d.IntN(9)) * time.Millisecond)
	return d.now
}

func (d *dice) oneOf(texts ...string) string { return texts[d.IntN(len(texts))] }

// skewed draws from n names by Zipf's law.
func (d *dice) skewed(n int, format string) func() string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf(format, i)
	}
	zipf := rand.NewZipf(d.Rand, 1.1, 2, uint64(n-1))
	return func() string { return names[zipf.Uint64()] }
}

// id is a text that differs for each number, and does not sort as the numbers do.
func id(prefix string, number int) string {
	return prefix + strconv.FormatUint(uint64(number)*0x9e3779b97f4a7c15|1<<63, 16)
}

const customerFormat = "customer-%06d"

func customersFor(orders int) int { return orders/40 + 10 }

// makeOrders sends one order in 30 again within ten seconds. A few are by customers who are not on file.
func makeOrders(n int, seed uint64, emit func(order)) {
	d := newDice(seed, 1)
	buyer, product := d.skewed(customersFor(n), customerFormat), d.skewed(5000, "sku-%05d-standard")
	recent := make([]order, 1000)
	for i := range n {
		o := order{
			ID: id("ord-", i), Customer: buyer(), Product: product(),
			Country:  d.oneOf("US", "US", "US", "US", "DE", "DE", "GB", "GB", "FR", "JP", "BR", "IN", "CA", "AU", "NL", "SE"),
			Status:   d.oneOf("placed", "placed", "placed", "placed", "shipped", "shipped", "delivered", "refunded"),
			Quantity: 1 + d.Int64N(5), Cents: 99 + int64(d.ExpFloat64()*4000),
		}
		recent[i%len(recent)] = o
		if d.IntN(30) == 0 {
			o = recent[d.IntN(min(i+1, len(recent)))]
		}
		o.Time = d.tick()
		emit(o)
	}
}

// makePayments makes half as many payments as orders. Each is for an order of the
// last 40 seconds, so some come too late for the join. An order may have no payment, or several.
func makePayments(n int, seed uint64, emit func(payment)) {
	d := newDice(seed, 2)
	i := 0
	makeOrders(n, seed, func(o order) {
		if i++; i%2 == 1 {
			return
		}
		emit(payment{o.Time, id("pay-", n+i), id("ord-", i-1-d.IntN(min(i, 8000))),
			d.oneOf("credit-card", "credit-card", "bank-transfer", "mobile-wallet"), d.oneOf("USD", "EUR", "GBP"), 99 + d.Int64N(20000)})
	})
}

// makeCustomers lists all but one in 50 of the customers, before the first order.
func makeCustomers(n int, seed uint64, emit func(customer)) {
	d := newDice(seed, 3)
	count := customersFor(n)
	for i := range count {
		if i%50 == 49 {
			continue
		}
		emit(customer{
			start.Add(time.Duration(i-count) * time.Second), fmt.Sprintf(customerFormat, i), id("user.", i) + "@example.com",
			d.oneOf("consumer", "consumer", "small-business", "enterprise"), d.oneOf("Lisbon", "Osaka", "Toronto", "Hamburg", "Nairobi", "San Diego"),
		})
	}
}

func makeClicks(n int, seed uint64, emit func(click)) {
	d := newDice(seed, 4)
	visitor, page := d.skewed(n/10+10, "visitor-%07d"), d.skewed(2000, "/catalog/item/%d")
	for i := range n {
		emit(click{
			d.tick().UnixMilli(), id("clk-", i), visitor(), page(),
			d.oneOf("https://search.example/results", "https://news.example/front", "https://shop.example/", "newsletter-march"),
			d.oneOf("phone", "phone", "desktop", "tablet"), d.Int64N(101),
		})
	}
}

func makeRequests(n int, seed uint64, emit func(request)) {
	d := newDice(seed, 5)
	path := d.skewed(1000, "/api/v2/resources/%d")
	statuses := []int64{200, 200, 200, 200, 200, 200, 200, 200, 200, 200, 200, 200, 200, 201, 204, 304, 304, 404, 500, 503}
	for range n {
		emit(request{
			d.tick(), "10." + strconv.Itoa(d.IntN(256)) + "." + strconv.Itoa(d.IntN(256)) + "." + strconv.Itoa(d.IntN(256)),
			d.oneOf("GET", "GET", "GET", "GET", "POST", "PUT"), path(), statuses[d.IntN(len(statuses))], int64(d.ExpFloat64() * 20000),
			d.oneOf(
				"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/133.0",
				"Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:135.0) Gecko/20100101 Firefox/135.0",
				"shop-app/7.4.1 (Android 15; build 20250211)", "python-requests/2.32.3 CPython/3.13",
			),
		})
	}
}
