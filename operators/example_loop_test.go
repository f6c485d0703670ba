package operators_test

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// An autoscaler asks for one more server when the load is too high for those it
// has, and waits until the cluster says that it is up.
func ExampleLoop() {
	p := stage.NewPipeline()
	load := source.Indexed(p, []int{80, 150, 160, 170, 250, 240}, []event.Index{0, 10, 20, 40, 50, 70})

	type plan struct {
		Servers int
		Waiting bool
	}
	scaler := operators.Part[plan, int, int, string]{ // state, input, receives, sends
		Initial: plan{Servers: 1},
		OnInput: func(s *plan, load event.Event[int], send func(string) error) error {
			if s.Waiting || load.Value <= 100*s.Servers {
				return nil
			}
			s.Waiting = true
			return send("add a server")
		},
		OnMessage: func(s *plan, up event.Event[int], _ func(string) error) error {
			*s = plan{Servers: up.Value}
			return nil
		},
	}
	cluster := operators.Part[int, int, string, int]{
		Initial: 1,
		OnMessage: func(servers *int, _ event.Event[string], send func(int) error) error {
			*servers++
			return send(*servers)
		},
	}
	requests, servers := operators.Loop(load, scaler, cluster, 10)

	asked := sink.Collect(requests)
	printAll(p, servers)
	fmt.Println("asked at", asked.Index())
	// Output:
	// 20: 2
	// 60: 3
	// asked at [10 50]
}

func ExampleLoopLimit() {
	p := stage.NewPipeline()
	answer := func(_ *struct{}, e event.Event[string], send func(string) error) error { return send(e.Value) }
	parrot := operators.Part[struct{}, string, string, string]{OnInput: answer, OnMessage: answer}
	said, _ := operators.Loop(source.Indexed(p, []string{"hello", "bye"}, []event.Index{0, 1000}), parrot, parrot, 1, operators.LoopLimit(10))
	sink.Discard(said)
	mustRun(p)
	// Output:
	// Loop(1, LoopLimit(10)): at index 6: it feeds itself: more than 10 messages have arrived since the last input event: let a part stop answering, or raise LoopLimit
}

func ExampleControl() {
	p := stage.NewPipeline()
	feed := make(chan float64)
	readings := source.Values(p, feed, nil)

	limit := operators.NewSetting(80.0) // limit.Set(70) changes it, from any goroutine
	paired := operators.Control(readings, limit)
	hot := operators.Map(paired, func(v event.Pair[float64, float64]) bool { return v.A > v.B })

	shown := make(chan bool)
	sink.Func(hot, func(e event.Event[bool]) error {
		fmt.Println("too hot:", e.Value)
		shown <- true
		return nil
	})
	go func() {
		defer close(feed)
		feed <- 75
		<-shown
		limit.Set(70)
		feed <- 75
		<-shown
	}()
	mustRun(p)
	// Output:
	// too hot: false
	// too hot: true
}
