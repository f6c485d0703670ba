package stagetest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
)

// track is an Input that has been checked.
type track[T any] struct {
	Input[T]
	kind  event.Kind
	index []event.Index // row numbers, if it is positional
}

func newTrack[T any](in Input[T]) (*track[T], error) {
	t := &track[T]{Input: in, kind: event.Ticks, index: in.Index}
	switch {
	case in.Index == nil && in.Times && len(in.Values) > 0:
		return nil, errors.New("an Input of Times needs an Index")
	case in.Index != nil && len(in.Index) != len(in.Values):
		return nil, fmt.Errorf("the Input has %d values but %d indexes", len(in.Values), len(in.Index))
	case !slices.IsSorted(in.Index):
		return nil, errors.New("the Input's indexes are not in order")
	case in.Times:
		t.kind = event.Times
	case in.Index == nil:
		t.kind = event.Positional
		for i := range in.Values {
			t.index = append(t.index, event.Index(i))
		}
	}
	return t, nil
}

// inlet lets a run feed a source from outside. The source takes a step only when it
// has sent the one before, and ends when the channel is closed.
type inlet struct {
	steps chan step
	sent  chan struct{}
	gone  chan struct{} // closed when the source has returned
}

// wire adds a source that sends what its inlet is told.
func (t *track[T]) wire(p *stage.Pipeline, name string) (stage.Stream[T], inlet) {
	in := inlet{steps: make(chan step), sent: make(chan struct{}, 1), gone: make(chan struct{})}
	config := stage.SourceConfig{Name: name, Kind: t.kind, Columns: append([]string{}, t.Columns...), State: stage.Stateless()}
	return stage.Source(p, config, func(ctx context.Context, e *stage.Emitter[T]) error {
		defer close(in.gone)
		for {
			select {
			case <-ctx.Done():
				return nil
			case s, more := <-in.steps:
				if !more {
					return nil
				}
				if err := t.send(e, s); err != nil {
					return err
				}
				in.sent <- struct{}{}
			}
		}
	}), in
}

func (t *track[T]) send(e *stage.Emitter[T], s step) error {
	if s.start == s.end {
		e.Advance(s.mark)
		return nil
	}
	return e.EmitBatch(t.index[s.start:s.end], t.Values[s.start:s.end])
}
