package operators_test

import (
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func ExampleKeyBy() {
	p := stage.NewPipeline()
	lines := source.Slice(p, []string{"hall=on", "roof=off"})
	printAll(p, operators.KeyBy(lines, func(line string) (string, bool) {
		lamp, state, _ := strings.Cut(line, "=")
		return lamp, state == "on"
	}))
	// Output:
	// 0: {Key:hall Value:true}
	// 1: {Key:roof Value:false}
}

type quote = event.Keyed[string, float64]

// quotes has A at 1, 3 and 9, and B at 2.
func quotes(p *stage.Pipeline) stage.Stream[quote] {
	return source.Indexed(p, []quote{{Key: "A", Value: 10}, {Key: "B", Value: 50}, {Key: "A", Value: 12}, {Key: "A", Value: 11}},
		[]event.Index{1, 2, 3, 9})
}

func ExampleApplyByKey() {
	p := stage.NewPipeline()
	printAll(p, operators.ApplyByKey(quotes(p), window.Diff(1)))
	// Output:
	// 1: {Key:A Value:NaN}
	// 2: {Key:B Value:NaN}
	// 3: {Key:A Value:2}
	// 9: {Key:A Value:-1}
}

func ExampleExpireAfter() {
	p := stage.NewPipeline()
	printAll(p, operators.ApplyByKey(quotes(p), window.Count[float64](), operators.ExpireAfter(5)))
	// Output:
	// 1: {Key:A Value:1}
	// 2: {Key:B Value:1}
	// 3: {Key:A Value:2}
	// 9: {Key:A Value:1}
}

func ExampleScanByKey() {
	p := stage.NewPipeline()
	firsts := operators.ScanByKey(quotes(p), nil, func(seen *bool, e event.Event[float64]) (float64, bool) {
		first := !*seen
		*seen = true
		return e.Value, first
	})
	printAll(p, firsts)
	// Output:
	// 1: {Key:A Value:10}
	// 2: {Key:B Value:50}
}

func ExampleResampleByKey() {
	p := stage.NewPipeline()
	printAll(p, operators.ResampleByKey(quotes(p), operators.Every(5), window.ExpandingMean()))
	// Output:
	// 5: {Key:A Value:11}
	// 5: {Key:B Value:50}
	// 10: {Key:A Value:11}
}

func ExampleResampleFormingByKey() {
	p := stage.NewPipeline()
	printAll(p, operators.ResampleFormingByKey(quotes(p), operators.ByCount(3), window.ExpandingMax(), operators.DropPartial()))
	// Output:
	// 1: {Key:A Value:{Value:10 Forming:true}}
	// 2: {Key:B Value:{Value:50 Forming:true}}
	// 3: {Key:A Value:{Value:12 Forming:true}}
	// 9: {Key:A Value:{Value:12 Forming:false}}
}

func ExampleAsOfByKey() {
	p := stage.NewPipeline()
	orders := source.Indexed(p, []event.Keyed[string, string]{{Key: "B", Value: "buy"}, {Key: "C", Value: "sell"}}, []event.Index{4, 5})
	printAll(p, operators.AsOfByKey(orders, quotes(p)))
	// Output:
	// 4: {Key:B Value:{Left:buy Right:50 Found:true Age:2}}
	// 5: {Key:C Value:{Left:sell Right:NaN Found:false Age:0}}
}

func ExampleSilence() {
	p := stage.NewPipeline()
	printAll(p, operators.Silence(quotes(p), 5, []string{"C"}))
	// Output:
	// 6: {Key:C Value:{Silent:true Since:1}}
	// 7: {Key:B Value:{Silent:true Since:2}}
	// 8: {Key:A Value:{Silent:true Since:3}}
	// 9: {Key:A Value:{Silent:false Since:3}}
}
