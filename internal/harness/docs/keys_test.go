package docs

import (
	"context"
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func Example_requestsToEachRoute() {
	type visit struct{ Route string }
	at := func(second int) time.Time { return time.Date(2026, 1, 1, 9, 0, second, 0, time.UTC) }
	p := stage.NewPipeline()
	requests := source.Timed(p, []visit{{"/users"}, {"/orders"}, {"/users"}, {"/users"}}, []time.Time{at(5), at(20), at(41), at(75)})

	byRoute := operators.KeyBy(requests, func(r visit) (string, int) { return r.Route, 1 })
	counts := operators.ResampleByKey(byRoute, operators.Every(time.Minute), window.Count[int]())

	sink.Func(counts, func(e event.Event[event.Keyed[string, float64]]) error {
		_, err := fmt.Println(e.Index.Time().Format(time.Kitchen), e.Value.Key, e.Value.Value)
		return err
	})
	fmt.Println(p.Run(context.Background()))
	// Output:
	// 9:01AM /users 2
	// 9:01AM /orders 1
	// 9:02AM /users 1
	// <nil>
}
