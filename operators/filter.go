package operators

import (
	"context"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/offset"
	"github.com/braid/braid/stage"
)

// Filter keeps the events of data whose mask is neither 0 nor NaN, and ends with
// data.
//
// The mask may be on another clock. The n-th data event at an index takes the
// n-th mask event at that index if there is one, and otherwise the latest mask
// at or before it. With no mask yet it is dropped.
func Filter[T any](data stage.Stream[T], mask stage.Stream[float64]) stage.Stream[T] {
	s := stage.New(stage.Spec{Name: "Filter", Order: stage.WithFirst, Describe: sameColumns})
	dataIn, maskIn, out := stage.In(s, data), stage.In(s, mask), stage.Out[T](s)
	var latest float64
	s.Do(func(context.Context) error {
		d, m, ended := dataIn.Peek(), maskIn.Peek(), maskIn.Done()
		i, j := 0, 0
		for ; i < d.Len(); i++ {
			at := d.Index[i]
			for ; j < m.Len() && m.Index[j] < at; j++ {
				latest = m.Values[j]
			}
			if j < m.Len() && m.Index[j] == at {
				latest = m.Values[j]
				j++
			} else if !ended && m.Watermark <= at {
				break
			}
			if latest < 0 || latest > 0 {
				out.Emit(at, d.Values[i])
			}
		}
		dataIn.Skip(i)
		if n := offset.Below(m.Index, follow(dataIn, out)); n > j {
			latest, j = m.Values[n-1], n
		}
		maskIn.Skip(j)
		return nil
	}, nil)
	return out.Stream()
}

// follow gives out the watermark of the input whose indexes it carries, and
// returns it.
func follow[A, B any](in *stage.Input[A], out *stage.Output[B]) event.Index {
	mark := in.Peek().Watermark
	if !in.Done() {
		mark = in.Watermark()
	}
	out.SetWatermark(mark)
	return mark
}
