package sink_test

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/braid/braid/event"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

func ExampleEach() {
	p := stage.NewPipeline()
	var uploaded atomic.Int64 // eight calls run at once
	sink.Each(source.Slice(p, []string{"one", "two", "three"}), 8, func(_ context.Context, e event.Event[string]) error {
		uploaded.Add(int64(len(e.Value)))
		return nil
	})
	fmt.Println(p.Run(context.Background()), uploaded.Load())
	// Output: <nil> 11
}
