package docs

import (
	"context"
	"fmt"
	"path"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func lookUpRoute(_ context.Context, url string) (string, error) { return path.Dir(url), nil }

func readme(ctx context.Context, paths []string, times []time.Time) error {
	p := stage.NewPipeline()
	requests := source.Timed(p, paths, times) // or source.Chan, source.Lines, source.CSV, ...

	// Look each one up, eight calls at a time. Results keep their order.
	routes := operators.MapContext(requests, lookUpRoute, operators.Workers(8))

	// Count the requests to each route, minute by minute.
	keyed := operators.KeyBy(routes, func(route string) (string, int) { return route, 1 })
	counts := operators.ResampleByKey(keyed, operators.Every(time.Minute), window.Count[int]())

	sink.Func(counts, func(e event.Event[event.Keyed[string, float64]]) error {
		_, err := fmt.Println(e.Index.Time().Format(time.Kitchen), e.Value.Key, e.Value.Value)
		return err
	})
	return p.Run(ctx) // returns the first error, once every goroutine has ended
}

func Example_readme() {
	at := func(second int) time.Time { return time.Date(2026, 1, 1, 9, 0, second, 0, time.UTC) }
	paths := []string{"/users/1", "/orders/7", "/users/2", "/users/1"}
	fmt.Println(readme(context.Background(), paths, []time.Time{at(5), at(20), at(41), at(75)}))
	// Output:
	// 9:01AM /users 2
	// 9:01AM /orders 1
	// 9:02AM /users 1
	// <nil>
}
