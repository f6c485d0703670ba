package stage_test

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/stage"
)

func shortLogs(p *stage.Pipeline, names []string, logs [][]event.Event[string]) stage.Stream[string] {
	config := stage.SourceConfig{Name: "Logs", Kind: event.Ticks, Stored: true}
	return stage.Partitioned(p, config, func(_ context.Context, all *stage.Partitions[int, string]) error {
		next := all.Restored()
		for i, part := range all.Open(names...) {
			for offset := next[names[i]]; offset < len(logs[i]); offset++ {
				part.Add(offset+1, 0, logs[i][offset])
			}
		}
		return nil
	})
}

func ExamplePartitioned() {
	p := stage.NewPipeline()
	got := sink.Collect(shortLogs(p, []string{"west", "east"}, [][]event.Event[string]{
		{{Index: 1, Value: "w1"}, {Index: 5, Value: "w5"}},
		{{Index: 3, Value: "e3"}, {Index: 5, Value: "e5"}},
	}))
	err := p.Run(context.Background())
	fmt.Println(err, got.Values())
	// Output: <nil> [w1 e3 e5 w5]
}
