package main

import (
	"github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

const (
	slideStep  = barWidth * manyKeys / 10 // about 10 events of each key
	sessionGap = barWidth * manyKeys / 99 // a little over the mean gap between a key's events
)

// sortedBars is how a peer's keyed bars of one value are compared.
const sortedBars = `r.select("time", key_number, "value").sort("time", "key")`

// timeJobs are the operators of time and keys that polars has too.
var timeJobs = []job{
	versusPolars("sliding", "Sliding means over 30 steps, 1,000 keys", `sliding_mean(keyed(), 30, BAR * KEYS // 10)`, sortedBars,
		keyedBars(operators.Sliding(30*slideStep, slideStep), window.ExpandingMean(), float, operators.DropPartial())).atLeast(1),
	versusPolars("sessions", "Sessions' means, 1,000 keys", `session_mean(keyed(), BAR * KEYS // 99)`, sortedBars,
		keyedBars(operators.Sessions(sessionGap), window.ExpandingMean(), float)).atLeast(1),
}
