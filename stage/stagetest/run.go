package stagetest

import (
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// subject is the stages under test, with the indexes of their inputs.
type subject[T any] struct {
	inputs [][]event.Index
	wire   func(*stage.Pipeline) (stage.Stream[T], []inlet)
}

// run is one pipeline, running in the background.
type run[T any] struct {
	pipeline *stage.Pipeline
	inlets   []inlet
	done     chan struct{}
	results  results[T] // these two may be read once done is closed
	err      error
}

// play feeds a new run, and then ends its inputs or drains it.
func (s *subject[T]) play(ctx context.Context, sc script, drain bool) (results[T], error) {
	r := s.start(ctx)
	r.feed(sc.steps)
	if drain {
		r.pipeline.Drain()
	} else {
		r.end()
	}
	return r.wait()
}

func (s *subject[T]) start(ctx context.Context, opts ...stage.Option) *run[T] {
	// The runtime must not cut the batches itself, nor hold an input back.
	size := 1
	for _, index := range s.inputs {
		size += len(index)
	}
	opts = append(opts, stage.BatchSize(size), stage.Capacity(4*size))
	r := &run[T]{pipeline: stage.NewPipeline(opts...), done: make(chan struct{})}
	out, inlets := s.wire(r.pipeline)
	r.inlets = inlets
	stage.Sink(out, stage.Spec{Name: "Results", State: stage.Stateless()}, r.collect)
	go func() {
		defer close(r.done)
		r.err = r.pipeline.Run(ctx)
	}()
	return r
}

func (r *run[T]) collect(_ context.Context, in *stage.Reader[T]) error {
	r.results.kind, r.results.startStamped = in.Info().Kind, in.Info().StartStamped
	for {
		b, err := in.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for i, at := range b.Index {
			r.results.events = append(r.results.events, event.Event[T]{Index: at, Value: b.Values[i]})
		}
	}
}

// feed takes the steps one at a time. It passes over those of a source that has
// stopped, as one does when its reader has finished early.
func (r *run[T]) feed(steps []step) {
	for _, s := range steps {
		in := r.inlets[s.input]
		select {
		case in.steps <- s:
		case <-in.gone:
			continue
		case <-r.done:
			return
		}
		select {
		case <-in.sent:
			r.settle()
		case <-in.gone:
		}
	}
}

// settle gives the stages a moment to take what was sent, since an edge joins the
// small batches that wait on it. Only the variety of the runs depends on this.
func (r *run[T]) settle() {
	const most, enough = 2000, 4
	for polls, quiet := 0, 0; polls < most && quiet < enough; polls++ {
		runtime.Gosched()
		quiet++
		for _, s := range r.pipeline.Snapshot()[len(r.inlets):] {
			if s.State == stage.Working || s.State == stage.NotStarted {
				quiet = 0
			}
		}
	}
}

func (r *run[T]) end() {
	for _, in := range r.inlets {
		close(in.steps)
	}
}

func (r *run[T]) wait() (results[T], error) {
	<-r.done
	return r.results, r.err
}
