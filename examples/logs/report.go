package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

const (
	timeout    = 30 * time.Second // for a response
	sessionGap = 2 * time.Minute
)

var lastFiveMinutes = operators.Sliding(5*time.Minute, 10*time.Second)

// exchange is a request with its response, or with none, under their ID.
type exchange = event.Keyed[string, operators.Joined[entry, entry]]

// report turns a log into lines to print, in the order of their times.
func report(entries stage.Stream[entry]) stage.Stream[event.Tagged[string]] {
	requests, responses := operators.Partition(entries, func(e entry) bool { return e.Status == 0 })
	byID := func(e entry) (string, entry) { return e.ID, e }
	exchanges := operators.JoinWithin(operators.KeyBy(requests, byID), operators.KeyBy(responses, byID), 0, timeout, operators.Unmatched())
	answered, unanswered := operators.Partition(exchanges, func(x exchange) bool { return x.Value.Found })

	return operators.Merge(routes(answered), topRoutes(requests), users(requests), sessions(requests),
		operators.Map(unanswered, func(x exchange) string {
			return fmt.Sprintf("no response to %s, from %s for %s", x.Key, x.Value.Left.User, x.Value.Left.Route)
		}))
}

// call is how a request went.
type call struct {
	Latency time.Duration
	Failed  bool
}

func routes(answered stage.Stream[exchange]) stage.Stream[string] {
	calls := operators.KeyBy(answered, func(x exchange) (string, call) {
		return x.Value.Left.Route, call{time.Duration(x.Value.RightIndex - x.Value.LeftIndex), x.Value.Right.Status >= 500}
	})
	windows := operators.ResampleByKey(calls, lastFiveMinutes, window.Values[call]())
	return operators.Map(windows, func(w event.Keyed[string, []call]) string {
		var latencies []time.Duration
		failed := 0
		for _, c := range w.Value {
			latencies = append(latencies, c.Latency)
			if c.Failed {
				failed++
			}
		}
		slices.Sort(latencies)
		percentile := func(p int) time.Duration { return latencies[(p*len(latencies)+99)/100-1] } // by nearest rank
		return fmt.Sprintf("route %-9s p50 %-6v p99 %-6v errors %.1f%%",
			w.Key, percentile(50), percentile(99), 100*float64(failed)/float64(len(latencies)))
	})
}

func topRoutes(requests stage.Stream[entry]) stage.Stream[string] {
	names := operators.Map(requests, func(e entry) string { return e.Route })
	return operators.Map(operators.Resample(names, lastFiveMinutes, window.MostFrequent[string](3)), func(top []window.Frequency[string]) string {
		var shown []string
		for _, route := range top {
			shown = append(shown, fmt.Sprintf("%s (%d)", route.Value, route.Count))
		}
		return "top routes: " + strings.Join(shown, ", ")
	})
}

func users(requests stage.Stream[entry]) stage.Stream[string] {
	names := operators.Map(requests, func(e entry) string { return e.User })
	return operators.Map(operators.Resample(names, lastFiveMinutes, window.CountDistinct[string]()), func(n float64) string {
		return fmt.Sprintf("distinct users: %.0f", n)
	})
}

func sessions(requests stage.Stream[entry]) stage.Stream[string] {
	visits := operators.KeyBy(requests, func(e entry) (string, string) { return e.User, e.Route })
	sizes := operators.ResampleByKey(visits, operators.Sessions(sessionGap), window.Size[string](), operators.DropPartial())
	return operators.Map(sizes, func(s event.Keyed[string, float64]) string {
		return fmt.Sprintf("session of %s ended, requests: %.0f", s.Key, s.Value)
	})
}
