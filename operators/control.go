package operators

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
	"github.com/braid/braid/stage"
)

// Setting is a value that is changed from outside a running pipeline, such as a
// threshold. [Control] brings it in. Its methods are safe from any goroutine, and
// the zero Setting starts at the zero value.
type Setting[T any] struct {
	initial T
	changed atomic.Pointer[T] // nil until the first Set or Update

	mu      sync.Mutex  // held while it is changed
	settled atomic.Bool // a restore will not replace what it has been given
	updates []func(T) T // since it was made, until then
}

// NewSetting returns a setting that holds initial until it is first set.
func NewSetting[T any](initial T) *Setting[T] { return &Setting[T]{initial: initial} }

// Set replaces the value, also the one that a checkpoint holds. Stages share it, so do not
// change what it refers to.
func (s *Setting[T]) Set(value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed.Store(&value)
	s.settled.Store(true)
}

// Update replaces the value with what f makes of it, with no other change in between. If that
// comes before a checkpoint is restored, f is called again with the restored value, so it loses
// nothing that was saved. It must return a copy, and leave what it is given as it is.
func (s *Setting[T]) Update(f func(T) T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed.Store(new(f(s.Value())))
	if s.settled.Load() {
		s.updates = nil
	} else {
		s.updates = append(s.updates, f)
	}
}

// restore takes the value that a checkpoint holds, or nil.
func (s *Setting[T]) restore(saved *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case saved == nil:
	case s.settled.Load():
		s.changed.CompareAndSwap(nil, saved)
	default:
		for _, f := range s.updates {
			saved = new(f(*saved))
		}
		s.changed.Store(saved)
	}
}

// Value returns the current value. Before the run has started, that is not yet the restored one.
func (s *Setting[T]) Value() T {
	if changed := s.changed.Load(); changed != nil {
		return *changed
	}
	return s.initial
}

// Control pairs each value (A) with what a setting holds when the event passes
// (B), so its output depends on the wall clock. It never waits for the setting and
// ignores indexes, so it serves a [Replay] as it does a live feed. For changes that
// have indexes of their own, use [AsOf] with [Initial].
//
// A checkpoint holds the last value that was set. It is restored unless the new
// run has called Set already; to add to it, use [Setting.Update].
func Control[T, S any](s stage.Stream[T], setting *Setting[S]) stage.Stream[event.Pair[T, S]] {
	spec := stage.Spec{
		Name:  "Control",
		Err:   errIf(setting == nil, errors.New("its setting is nil")),
		Pure:  true,
		State: stage.Remember(newSavedSetting(setting)),
		Commit: stage.Commit{Rollback: func(context.Context) error { // which comes after any restore
			setting.settled.Store(true)
			return nil
		}},
		Describe: func(out *stage.Info, in []stage.Info) error {
			out.Columns = pairedColumns[T, S](in[0].Columns, nil)
			return nil
		},
	}
	return stage.Map(s, spec, func(_ context.Context, in event.Batch[T], out []event.Pair[T, S]) error {
		setting.settled.Store(true)
		current := setting.Value()
		for i, v := range in.Values {
			out[i] = event.Pair[T, S]{A: v, B: current}
		}
		return nil
	})
}

// savedSetting puts the last value that was set in a checkpoint.
type savedSetting[T any] struct {
	setting *Setting[T]
	value   *codec.States
	failed  bool
}

func newSavedSetting[T any](setting *Setting[T]) *savedSetting[T] {
	return &savedSetting[T]{setting: setting, value: codec.NewStates(codec.MakerOf(func() *T { return new(setting.initial) }))}
}

func (s *savedSetting[T]) CheckState() error { return s.value.Check() }

func (s *savedSetting[T]) SaveState(e *codec.Encoder) {
	s.value.Put(e, new(s.setting.changed.Load()))
}

func (s *savedSetting[T]) LoadState(d *codec.Decoder) {
	var changed *T
	s.value.Get(d, &changed)
	// After a failure, the stage loads what it had saved of the setting just before.
	if s.failed = s.failed || d.Err() != nil; !s.failed {
		s.setting.restore(changed)
	}
}
