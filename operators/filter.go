package operators

import (
	"context"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// Filter keeps the events of data whose mask is neither 0 nor NaN, and ends with
// data.
//
// The mask may be on another clock. The n-th data event at an index takes the
// n-th mask event at that index if there is one, and otherwise the latest mask
// at or before it. With no mask yet it is dropped.
func Filter[T any](data stage.Stream[T], mask stage.Stream[float64]) stage.Stream[T] {
	f := &filter[T]{}
	s := stage.New(stage.Spec{Name: "Filter", Order: stage.WithFirst, Describe: sameColumns, Pure: true, EndIsSilence: true, State: stage.Remember(&f.latest)})
	f.data, f.mask, f.out = stage.In(s, data), stage.In(s, mask), stage.Out[T](s)
	s.Do(f.step, nil)
	return f.out.Stream()
}

// filter is the stage of [Filter].
type filter[T any] struct {
	data   *stage.Input[T]
	mask   *stage.Input[float64]
	out    *stage.Output[T]
	latest float64 // the last mask that was taken
}

func (f *filter[T]) step(context.Context) error {
	f.takeInLockstep()
	f.takeByIndex()
	// Of the masks before the next data event, only the last can matter.
	mask := f.mask.Peek()
	if n := offset.Below(mask.Index, follow(f.data, f.out)); n > 0 {
		f.latest = mask.Values[n-1]
		f.mask.Skip(n)
	}
	return nil
}

// takeInLockstep filters the data in hand for as long as each event has a mask of
// its own, as when the mask was computed from the data.
func (f *filter[T]) takeInLockstep() {
	data, mask := f.data.Peek(), f.mask.Peek()
	n := agreeing(data.Index[:min(data.Len(), mask.Len())], mask.Index)
	if n == 0 {
		return
	}
	index, values := f.out.Reserve(n)
	kept := 0
	// A mask is often a coin flip. So every event is written, and only counted if it
	// stays, which needs no branch.
	for i, m := range mask.Values[:n] {
		index[kept], values[kept] = data.Index[i], data.Values[i]
		kept += bit(isSet(m))
	}
	f.out.Commit(kept)
	f.latest = mask.Values[n-1]
	f.data.Skip(n)
	f.mask.Skip(n)
}

// takeByIndex filters the data in hand whose mask is known.
func (f *filter[T]) takeByIndex() {
	data, mask := f.data.Peek(), f.mask.Peek()
	i, j := 0, 0
	for ; i < data.Len(); i++ {
		at := data.Index[i]
		for ; j < mask.Len() && mask.Index[j] < at; j++ {
			f.latest = mask.Values[j]
		}
		if j < mask.Len() && mask.Index[j] == at {
			f.latest = mask.Values[j]
			j++
		} else if !f.mask.Done() && mask.Watermark <= at {
			break // a mask of its own may still come
		}
		if isSet(f.latest) {
			f.out.Emit(at, data.Values[i])
		}
	}
	f.data.Skip(i)
	f.mask.Skip(j)
}

// isSet reports whether a mask is neither 0 nor NaN.
func isSet(mask float64) bool { return math.Abs(mask) > 0 }

// follow is for an output that has the indexes of one input. It sets the output's
// watermark to that input's, whatever the other inputs have reached, and returns it.
func follow[A, B any](in *stage.Input[A], out *stage.Output[B]) event.Index {
	mark := in.Peek().Watermark
	if !in.Done() {
		mark = in.Watermark()
	}
	out.SetWatermark(mark)
	return mark
}
