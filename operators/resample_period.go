package operators

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Period is a bar with its bounds. End is the index that it is stamped with.
type Period[T any] struct {
	// Start is that of the bucket. For sessions, and bars by count or threshold, it is the first event's index.
	Start, End event.Index
	Value      T
}

// ResamplePeriods is [Resample], with each bar's start beside its end. It takes no [ByClock] and no [StampStart].
func ResamplePeriods[In, Out any](s stage.Stream[In], buckets Buckets, f window.Func[In, Out], opts ...Option) stage.Stream[Period[Out]] {
	r := resamplePeriods(barShape{name: "ResamplePeriods", periods: true}, buckets, f, opts)
	in, out := keyed.PlainInput(r.engine, s), keyed.PlainOutput[Period[Out]](r.engine)
	r.run(in)
	return out
}

// ResamplePeriodsByKey is [ResamplePeriods] with a bar for each key.
func ResamplePeriodsByKey[K comparable, In, Out any](s stage.Stream[event.Keyed[K, In]], buckets Buckets, f window.Func[In, Out], opts ...Option) stage.Stream[event.Keyed[K, Period[Out]]] {
	r := resamplePeriods(barShape{name: "ResamplePeriodsByKey", keyed: true, periods: true}, buckets, f, opts)
	in, out := keyed.Input(r.engine, s), keyed.Output[K, Period[Out]](r.engine)
	r.run(in)
	return out
}

func resamplePeriods[In, Out any](shape barShape, buckets Buckets, f window.Func[In, Out], opts []Option) (r *resampler) {
	if buckets.clock != nil {
		buckets.err = errors.New("a bar of ByClock has no start until the first tick: use Resample")
	}
	if buckets.grid == nil && f.Check(event.Unknown) == nil {
		return resample(shape, buckets, withStart(f), opts, func(bar Period[Out], end event.Index, _ bool) Period[Out] {
			bar.End = end
			return bar
		})
	}
	r = resample(shape, buckets, f, opts, func(bar Out, end event.Index, _ bool) Period[Out] { return Period[Out]{r.startOf(end), end, bar} })
	return r
}

// startOf returns the start of the bar of a grid that has an end.
func (r *resampler) startOf(end event.Index) event.Index {
	if width := r.buckets.overlap; width > 0 {
		return offset.Clamp(end, -width)
	}
	start, _ := r.grid.around(end - 1)
	return start.at
}

// withStart returns f, whose reducers also note the index of their first sample.
func withStart[In, Out any](f window.Func[In, Out]) window.Func[In, Period[Out]] {
	fresh := func() *started[In, Out] {
		reducer, _ := f.NewReducer() // the caller has checked it
		return &started[In, Out]{reducer: reducer}
	}
	d := window.Definition[In, Period[Out]]{
		Name: f.Signature(), Columns: f.Columns(),
		New:     func() window.Stepper[In, Period[Out]] { return fresh() },
		Reducer: func() window.Reducer[In, Period[Out]] { return fresh() },
	}
	if f.Check(event.Ticks) != nil {
		d.Index = event.Times
	}
	return window.Define(d)
}

type started[In, Out any] struct {
	reducer window.Reducer[In, Out] `checkpoint:"reducer"`
	start   event.Index             `checkpoint:"start"`
	begun   bool                    `checkpoint:"begun"`
}

func (s *started[In, Out]) Add(at []event.Index, in []In) {
	if !s.begun && len(at) > 0 {
		s.start, s.begun = at[0], true
	}
	s.reducer.Add(at, in)
}

func (s *started[In, Out]) Step(at event.Index, v In) Period[Out] {
	s.Add([]event.Index{at}, []In{v})
	return s.Result()
}

func (s *started[In, Out]) Result() Period[Out] {
	return Period[Out]{Start: s.start, Value: s.reducer.Result()}
}

func (s *started[In, Out]) Reset() {
	s.reducer.Reset()
	s.start, s.begun = 0, false
}
