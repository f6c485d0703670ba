package stage_test

import (
	"context"
	"expvar"
	"fmt"
	"log"
	"log/slog"
	"strings"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func ExamplePipeline_Explain() {
	p := stage.NewPipeline()
	btc := prices(p).Named("btc")
	eth := source.Chan(p, make(chan event.Event[float64])).Named("eth")
	both := operators.CombineLatest2(btc, eth)
	sink.Discard(both.ReadBy("database"))

	go func() {
		for s := both.Stats(); s.State != stage.Waiting || s.In == 0; s = both.Stats() {
			time.Sleep(time.Millisecond)
		}
		who, _, _ := strings.Cut(p.Explain(), ",") // the rest says for how long
		fmt.Println(who)
		p.Drain()
	}()
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: CombineLatest waits for input 1 (source "eth")
}

func ExamplePipeline_Snapshot() {
	p := stage.NewPipeline()
	sink.Discard(operators.Keep(prices(p).Named("btc"), func(v float64) bool { return v > 10 }))
	if err := p.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	for _, s := range p.Snapshot() {
		fmt.Printf("%s: %s, %d in, %d out\n", s.Name, s.State, s.In, s.Out)
	}
	// Output:
	// Indexed "btc": finished, 0 in, 5 out
	// Keep: finished, 5 in, 2 out
	// Discard: finished, 2 in, 0 out
}

func ExampleSnapshot() {
	p := stage.NewPipeline()
	sink.Discard(prices(p))

	expvar.Publish("pipeline", expvar.Func(func() any { return p.Snapshot() }))
	slog.Info("pipeline", "why", p.Explain(), "stages", p.Snapshot())
}

func ExamplePipeline_Mermaid() {
	p := stage.NewPipeline()
	sink.Discard(operators.Apply(prices(p).Named("btc"), window.RollingMean(20)))
	fmt.Print(p.Mermaid())
	// Output:
	// flowchart TD
	//   s0(["btc = Indexed"])
	//   s1["Apply(RollingMean(20))"]
	//   s2(["Discard"])
	//   s0 -->|"float64"| s1
	//   s1 -->|"float64"| s2
}

func ExamplePipeline_DOT() {
	p := stage.NewPipeline()
	sink.Discard(prices(p).ReadBy("database"))
	fmt.Print(p.DOT())
	// Output:
	// digraph pipeline {
	//   s0 [shape=box, style=rounded, label="Indexed"];
	//   s1 [shape=box, style=rounded, label="database = Discard"];
	//   s0 -> s1 [label="float64"];
	// }
}
