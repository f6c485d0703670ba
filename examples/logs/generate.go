package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// generate returns twenty minutes of a shop's access log. Users come and go, and
// from the eighth minute to the eleventh the checkout is slow and often fails.
func generate() string {
	const layout = "2006-01-02T15:04:05.000Z"
	r := rand.New(rand.NewPCG(1, 2))
	pages := []string{"/", "/", "/search", "/search", "/search", "/item", "/item", "/item", "/item", "/checkout"}
	start := time.Date(2024, 3, 14, 9, 0, 0, 0, time.UTC)
	var lines []string
	for id, since := 0, time.Duration(0); since < 20*time.Minute; id++ {
		route, user := pages[r.IntN(len(pages))], int(since/(30*time.Second))+r.IntN(6)
		lines = append(lines, fmt.Sprintf("%s request r%d user-%d %s\n", start.Add(since).Format(layout), id, user, route))

		latency, risk := time.Duration(1+r.ExpFloat64()*40)*time.Millisecond, 0.005
		if route == "/checkout" && since >= 8*time.Minute && since < 11*time.Minute {
			latency, risk = 30*latency, 0.3
		}
		status := 200
		if r.Float64() < risk {
			status = 503
		}
		if r.Float64() > risk/5 {
			lines = append(lines, fmt.Sprintf("%s response r%d %d\n", start.Add(since+latency).Format(layout), id, status))
		}
		since += time.Duration(r.IntN(200)) * time.Millisecond
	}
	slices.Sort(lines) // each begins with its time
	return strings.Join(lines, "")
}
