package stage_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func stateFolder() string {
	dir, err := os.MkdirTemp("", "state")
	if err != nil {
		log.Fatal(err)
	}
	return dir
}

func printValue[T any](e event.Event[T]) error {
	_, err := fmt.Println(e.Value)
	return err
}

// The second start has the mean of the first one's readings too.
func ExampleCheckpoints() {
	dir := stateFolder()
	defer func() { _ = os.RemoveAll(dir) }()
	serve := func(ctx context.Context, readings <-chan float64) error {
		p := stage.NewPipeline(stage.Checkpoints(dir, 10*time.Second), stage.SuspendOnCancel(5*time.Second))
		mean := operators.Apply(source.Values(p, readings, nil), window.ExpandingMean())
		sink.Func(mean, printValue)
		return p.Run(ctx) // goes on from dir, if that holds a checkpoint
	}

	ctx, terminate := context.WithCancel(context.Background()) // a service uses signal.NotifyContext
	readings := make(chan float64)
	go func() {
		readings <- 10
		readings <- 20
		terminate()
	}()
	if err := serve(ctx, readings); err != nil {
		log.Fatal(err)
	}

	go func() {
		readings <- 60
		close(readings)
	}()
	if err := serve(context.Background(), readings); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 10
	// 15
	// 30
}

// Records emits each value that is higher than all before it.
func Records(s stage.Stream[int]) stage.Stream[int] {
	var state struct {
		best int
		seen bool
	}
	spec := stage.Spec{Name: "Records", State: stage.Remember(&state)}
	return stage.ProcessEach(s, spec, func(e event.Event[int], out *stage.Output[int]) error {
		if !state.seen || e.Value > state.best {
			state.best, state.seen = e.Value, true
			out.Emit(e.Index, e.Value)
		}
		return nil
	})
}

// Offsets stands for a queue: it reads messages from an offset, and acknowledges them.
func Offsets(p *stage.Pipeline, messages []int, acknowledge func(upTo int) error) stage.Stream[int] {
	config := stage.SourceConfig{Name: "Offsets", Kind: event.Ticks}
	return stage.Resumable(p, config, func(_ context.Context, e *stage.Emitter[int], place *stage.Place[int]) error {
		place.OnSaved(acknowledge)
		next, _ := place.Restored()
		for ; next < len(messages); next++ {
			if err := e.Emit(event.Index(next), messages[next]); err != nil {
				return err
			}
			place.Set(next + 1)
		}
		return nil
	})
}

func ExampleResumable() {
	dir := stateFolder()
	defer func() { _ = os.RemoveAll(dir) }()
	p := stage.NewPipeline(stage.Checkpoints(dir, time.Hour))
	messages := Offsets(p, []int{3, 1, 4, 1}, func(upTo int) error {
		fmt.Println("acknowledged", upTo)
		return nil
	})
	sink.Func(Records(messages), printValue)
	fmt.Println(p.Run(context.Background()))
	// Output:
	// 3
	// 4
	// acknowledged 4
	// <nil>
}

func ExampleLateEvents() {
	p := stage.NewPipeline()
	readings := source.Indexed(p, []string{"a", "b", "c"}, []event.Index{5, 2, 6})
	late := sink.Collect(stage.LateEvents(readings))
	onTime := sink.Collect(readings)
	fmt.Println(p.Run(context.Background()), onTime.Values(), late.Values(), late.Index())
	// Output: <nil> [a c] [{2 b}] [5]
}
