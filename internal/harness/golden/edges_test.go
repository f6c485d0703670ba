package golden

import (
	"context"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/sink"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// job wires the first run of a case or the one that resumes it. It may return a
// function to call once the run is over.
type job func(p *stage.Pipeline, first bool, say func(any)) (after func())

// edges are the cases of sources and sinks. Their output is only what follows the
// checkpoint.
var edges = map[string]job{
	"slice":    from(func(p *stage.Pipeline, _ bool) floats { return source.Slice(p, numbers()) }),
	"indexed":  from(func(p *stage.Pipeline, _ bool) floats { return source.Indexed(p, numbers(), each(tick)) }),
	"timed":    from(func(p *stage.Pipeline, _ bool) floats { return source.Timed(p, numbers(), each(instant)) }),
	"seconds":  from(func(p *stage.Pipeline, _ bool) floats { return source.Seconds(p, numbers(), numbers()) }),
	"pointers": from(pointers),
	"seq": from(func(p *stage.Pipeline, _ bool) floats {
		return source.Seq(p, event.Batch[float64]{Index: each(tick), Values: numbers()}.All())
	}),
	"ticker": from(func(p *stage.Pipeline, _ bool) stage.Stream[event.Index] {
		at := func(t time.Time) event.Index { return event.Index(t.Unix()) }
		return operators.Take(operators.Map(source.Ticker(p, 3*second), at), 30)
	}),
	"chan": from(func(p *stage.Pipeline, first bool) floats {
		return source.Chan(p, half(first, func(i int) sample { return sample{Index: tick(i), Value: float64(i)} }))
	}),
	"values": from(func(p *stage.Pipeline, first bool) stage.Stream[int] {
		swapped := func(i int) event.Index { return event.Index(i ^ 1) }
		return source.Values(p, half(first, func(i int) int { return i }), swapped, source.Lateness(event.Index(5)))
	}),
	"push": from(push),

	"each":      into(eachSink),
	"batches":   into(batches),
	"chan-sink": into(func(s floats, say func(any)) func() { return receive(sink.Chan(s), say) }),
	"values-sink": into(func(s floats, say func(any)) func() {
		return receive(sink.Values(s), say)
	}),
	"seq-sink":  into(seqSink),
	"broadcast": into(broadcast),
	"guest":     guest,
}

func each[T any](f func(int) T) (all []T) {
	for i := range events {
		all = append(all, f(i))
	}
	return all
}

func numbers() []float64      { return each(func(i int) float64 { return float64(i) }) }
func tick(i int) event.Index  { return event.Index(2 * i) }
func instant(i int) time.Time { return time.Unix(int64(i), 0) }
func slowly()                 { time.Sleep(900 * time.Millisecond) }

// from reads a source slowly, so that the checkpoint finds it midway.
func from[T any](open func(p *stage.Pipeline, first bool) stage.Stream[T]) job {
	return func(p *stage.Pipeline, first bool, say func(any)) func() {
		s := open(p, first)
		sink.Func(s.Buffered(2), func(e event.Event[T]) error {
			slowly()
			say(e)
			return nil
		})
		return nil
	}
}

func pointers(p *stage.Pipeline, _ bool) stage.Stream[int] {
	s := source.Slice(p, each(func(i int) *int { return &i }))
	return operators.Map(s.Buffered(2), func(i *int) int { return *i })
}

// half returns a channel with the first half of the messages, or a closed one with
// the second.
func half[M any](first bool, message func(int) M) chan M {
	ch := make(chan M, events)
	for i := range events {
		if first == (i < events/2) {
			ch <- message(i)
		}
	}
	if !first {
		close(ch)
	}
	return ch
}

func push(p *stage.Pipeline, first bool) floats {
	return operators.Apply(source.Push(p, func(_ context.Context, emit func(event.Index, float64) error) error {
		for i := 0; first || i < 5; i++ {
			time.Sleep(1100 * time.Millisecond)
			if err := emit(0, 1); err != nil {
				return err
			}
		}
		return nil
	}), sum)
}

// into gives a sink a slice.
func into(write func(s floats, say func(any)) func()) job {
	return func(p *stage.Pipeline, _ bool, say func(any)) func() {
		s := operators.MapContext(source.Slice(p, numbers()), func(_ context.Context, x float64) (float64, error) {
			time.Sleep(650 * time.Millisecond)
			return x, nil
		})
		sink.Discard(s)
		return write(s, say)
	}
}

func eachSink(s floats, say func(any)) func() {
	sink.Each(s, 1, func(_ context.Context, e sample) error {
		slowly()
		say(e)
		return nil
	})
	return nil
}

func batches(s floats, say func(any)) func() {
	sink.Batches(s, 6, 0, func(_ context.Context, batch []sample) error {
		say(batch)
		return nil
	})
	return nil
}

// inBackground starts f, and returns a function that waits for it.
func inBackground(f func()) (wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	return func() { <-done }
}

func receive[M any](ch <-chan M, say func(any)) func() {
	return inBackground(func() {
		for m := range ch {
			slowly()
			say(m)
		}
	})
}

func seqSink(s floats, say func(any)) func() {
	all := sink.Seq(s)
	return inBackground(func() {
		for e, err := range all {
			slowly()
			say(e)
			if err != nil {
				say(err)
			}
		}
	})
}

func broadcast(s floats, say func(any)) func() {
	return receive(sink.Broadcast(s).Subscribe(context.Background(), events).Events(), say)
}

func guest(p *stage.Pipeline, _ bool, say func(any)) func() {
	seen := map[float64]int{}
	p.JoinCheckpoints("seen", stage.Remember(&seen), stage.Commit{})
	sink.Func(source.Slice(p, numbers()).Buffered(2), func(e sample) error {
		slowly()
		seen[e.Value]++
		return nil
	})
	return func() { say(seen) }
}
