package catalogue

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

var recordReducers = group{"Records", "These take records of any type. [Records](../records.md) shows them at work.", []entry{
	{
		name: "MaxBy", formula: "the record with the highest field; by ties, and then the earliest",
		warmup: "0", peers: peers{"", "idxmax()", ""},
		subjects: list(one(window.MaxBy(math.Abs))),
		race:     unrivalled,
	},
	{
		name: "MinBy", formula: "the record with the lowest field",
		warmup: "0", peers: peers{"", "idxmin()", ""},
		subjects: list(one(window.MinBy(math.Abs))),
		race:     unrivalled,
	},
	{
		name: "TopBy", formula: "the n records with the highest field, from the highest down",
		warmup: "0", cost: "O(n)", peers: peers{"", "nlargest()", ""},
		subjects: list(sliced(closes(window.TopBy(3, math.Abs)), endsOf)),
		race:     unrivalled,
	},
	{
		name: "BottomBy", formula: "the n records with the lowest field, from the lowest up",
		warmup: "0", cost: "O(n)", peers: peers{"", "nsmallest()", ""},
		subjects: list(sliced(closes(window.BottomBy(3, math.Abs)), endsOf)),
		race:     unrivalled,
	},
	{
		name: "Only", formula: "f of the samples that meet the condition",
		warmup: inheritedWarmup + "its function's", policy: inherited, cost: "its function's",
		subjects: list(one(window.Only(window.ExpandingMean(), func(x float64) bool { return math.IsNaN(x) || math.Float64bits(x)%7 != 3 }))),
		race:     unrivalled,
	},
	{
		name: "IntSum", formula: "Σx of integers, exactly",
		warmup: "0", policy: counts,
		subjects: list(picking("c", func(event.Bar) int { return 1 }, window.IntSum[int]())),
		race:     unrivalled,
	},
}}

func endsOf(values []float64) event.Row {
	if len(values) == 0 {
		return event.Row{math.NaN(), math.NaN()}
	}
	return event.Row{values[0], values[len(values)-1]}
}
