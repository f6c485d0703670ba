package slide

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/checkpoints/codec"
)

// recent holds the samples of a window, in the order of their arrival.
type recent[T any] struct {
	values []T
	index  []event.Index // of each value, for a span
	oldest int           // the values before it have left
	slid   bool          // whether any has left
}

func (r *recent[T]) samples() []T { return r.values[r.oldest:] }

// push adds v, and returns the samples that leave for it. Those stay valid
// until the next push.
func (r *recent[T]) push(s *Shape, at event.Index, v T) (left []T) {
	if n := len(r.values); 2*r.oldest >= n && r.oldest > 0 {
		r.values = drop(r.values, r.oldest)
		if s.Count == 0 {
			r.index = drop(r.index, r.oldest)
		}
		r.oldest = 0
	}
	from := r.oldest
	r.values = append(r.values, v)
	if s.Count == 0 {
		r.index = append(r.index, at)
		r.oldest = s.expire(r.index, r.oldest, at)
	} else if len(r.values)-r.oldest > s.Count {
		r.oldest++
	}
	r.slid = r.slid || r.oldest > 0
	return r.values[from:r.oldest]
}

// savedSamples is the saved form of a window that keeps its samples.
type savedSamples[T any] struct {
	values []T           `checkpoint:"values"` // oldest first
	index  []event.Index `checkpoint:"index"`  // of each value, for a span
	slid   bool          `checkpoint:"slid"`
}

// SaveState implements [codec.Custom].
func (r *recent[T]) SaveState(e *codec.Encoder) {
	saved := savedSamples[T]{slid: r.slid}
	if len(r.samples()) > 0 {
		saved.values = r.samples()
	}
	if len(r.index) > 0 {
		saved.index = r.index[r.oldest:]
	}
	codec.Put(e, &saved)
}

// LoadState implements [codec.Custom].
func (r *recent[T]) LoadState(d *codec.Decoder) {
	var saved savedSamples[T]
	codec.Get(d, &saved)
	*r = recent[T]{values: saved.values, index: saved.index, slid: saved.slid}
	if len(r.index) > 0 && len(r.index) != len(r.values) {
		d.Fail(errMisfit)
	}
}

// CheckState implements [codec.Checker].
func (r *recent[T]) CheckState() error { return codec.Check[T]() }
