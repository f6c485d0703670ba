package sink_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// The answer to every commit is lost, and still each row is written once.
func ExampleTransactions() {
	var table []string
	var record string

	p := stage.NewPipeline()
	sink.Transactions(source.Slice(p, []string{"a", "b", "c"}), sink.Destination[string]{
		Open: func(context.Context) (string, error) { return record, nil },
		Write: func(_ context.Context, rows []event.Event[string], from, to string) error {
			if record != from {
				return sink.Retry(errors.New("the record has changed"))
			}
			for _, row := range rows {
				table = append(table, row.Value)
			}
			record = to
			return sink.Retry(errors.New("the connection was lost"))
		},
	})
	fmt.Println(p.Run(context.Background()), table)
	// Output: <nil> [a b c]
}
