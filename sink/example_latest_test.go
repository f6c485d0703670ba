package sink_test

import (
	"context"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleLatest() {
	p := stage.NewPipeline()
	readings := source.Indexed(p,
		[]event.Keyed[string, float64]{{Key: "attic", Value: 9}, {Key: "hall", Value: 18}, {Key: "hall", Value: 19}},
		[]event.Index{0, 50, 70})
	table := sink.Latest(readings, sink.ExpireAfter(60), sink.MaxKeys(1000))
	if err := p.Run(context.Background()); err != nil {
		fmt.Println(err)
	}
	fmt.Println(table.Get("hall"))
	fmt.Println(table.Get("attic"))
	// Output:
	// {70 19} true
	// {0 0} false
}

func ExampleTable_Watch() {
	ctx, p := context.Background(), stage.NewPipeline()
	stock := make(chan event.Keyed[string, int])
	table := sink.Latest(source.Values(p, stock, nil))
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()

	rows, changes, err := table.Watch(ctx)
	fmt.Println(len(rows), "rows,", err)
	stock <- event.Keyed[string, int]{Key: "bolts", Value: 40}
	stock <- event.Keyed[string, int]{Key: "bolts", Value: 35}
	close(stock)
	for change, err := range changes {
		fmt.Println(change.Key, change.Event.Value, err)
	}
	fmt.Println(<-done)
	// Output:
	// 0 rows, <nil>
	// bolts 40 <nil>
	// bolts 35 <nil>
	// <nil>
}
