package operators

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

// Resample reduces the events of each bucket to one bar.
//
//	index  20 .. 25 .. 29 30
//	s      1     2     9
//	Last         1        9
//
// A bar is stamped at its close, the first moment at which it is known, so it can
// be joined with any stream. It is emitted once the watermark gets there; the end
// of the input or a drain flushes the bar that is open.
//
// Any window function reduces a bar, with fresh state each time: the bar is its
// output at the last sample that is not NaN. The usual ones are [window.OHLC],
// [window.OHLCV], [window.VWAP], [window.First], [window.Last], [window.Count]
// and [window.ExpandingSum], with its kin for the mean, minimum and maximum.
//
// Bars that are resampled again fall into buckets (start, end], so that
// [window.MergeBars] gives what the ticks would have.
//
// It takes the options [Origin], [FillNaN], [FillCarry], [FillFlat], [FillLimit],
// [DropPartial], [IncludeEnd] and [StampStart], as far as they suit the buckets.
func Resample[In, Out any](s stage.Stream[In], buckets Buckets, f window.Func[In, Out], opts ...Option) stage.Stream[Out] {
	return resample(s, buckets, f, opts, barShape[In, struct{}, In, Out, Out]{
		name: "Resample", firstKey: oneKey[In],
		pack: func(_ struct{}, v Out, _ bool) Out { return v },
	})
}

// Update is a bar as it stands.
type Update[T any] struct {
	Value T
	// Forming is false for a bar's last update, which is what [Resample] emits.
	Forming bool
}

// ResampleForming is [Resample] for a live chart. Besides each finished bar, it
// emits the forming bar at every event that leaves it open, at that event's index.
func ResampleForming[In, Out any](s stage.Stream[In], buckets Buckets, f window.Func[In, Out], opts ...Option) stage.Stream[Update[Out]] {
	return resample(s, buckets, f, opts, barShape[In, struct{}, In, Out, Update[Out]]{
		name: "ResampleForming", firstKey: oneKey[In], forming: true,
		pack: func(_ struct{}, v Out, forming bool) Update[Out] { return Update[Out]{v, forming} },
	})
}

// ResampleByKey is [Resample] with a bar for each key. A key's empty bars begin
// after its first event, and end if it expires.
//
// With [ByCount] and [ByThreshold], each key has its own total. The bars that are
// open at the end take the index of the stream's last event, and that of a key
// which expires takes the index where its span ended.
func ResampleByKey[K comparable, In, Out any](s stage.Stream[event.Keyed[K, In]], buckets Buckets, f window.Func[In, Out], opts ...Option) stage.Stream[event.Keyed[K, Out]] {
	return resample(s, buckets, f, opts, barShape[event.Keyed[K, In], K, In, Out, event.Keyed[K, Out]]{
		name: "ResampleByKey", firstKey: ownKey[K, In], keyed: true,
		pack: func(key K, v Out, _ bool) event.Keyed[K, Out] { return event.Keyed[K, Out]{Key: key, Value: v} },
	})
}

// ResampleFormingByKey is [ResampleForming] with a bar for each key.
func ResampleFormingByKey[K comparable, In, Out any](s stage.Stream[event.Keyed[K, In]], buckets Buckets, f window.Func[In, Out], opts ...Option) stage.Stream[event.Keyed[K, Update[Out]]] {
	return resample(s, buckets, f, opts, barShape[event.Keyed[K, In], K, In, Out, event.Keyed[K, Update[Out]]]{
		name: "ResampleFormingByKey", firstKey: ownKey[K, In], keyed: true, forming: true,
		pack: func(key K, v Out, forming bool) event.Keyed[K, Update[Out]] {
			return event.Keyed[K, Update[Out]]{Key: key, Value: Update[Out]{v, forming}}
		},
	})
}

// barShape is how a kind of Resample gets samples In and keys K from its events
// T, and makes its events E from bars Out.
type barShape[T any, K comparable, In, Out, E any] struct {
	name           string
	keyed, forming bool
	// firstKey returns the key of the first event, and the samples of one or more
	// leading events of that key. It may put them in scratch.
	firstKey func(events []T, scratch *[1]In) (K, []In)
	pack     func(key K, bar Out, forming bool) E
}

func oneKey[In any](events []In, _ *[1]In) (struct{}, []In) { return struct{}{}, events }

func ownKey[K comparable, In any](events []event.Keyed[K, In], scratch *[1]In) (K, []In) {
	scratch[0] = events[0].Value
	return events[0].Key, scratch[:]
}

func resample[T any, K comparable, In, Out, E any](from stage.Stream[T], buckets Buckets, f window.Func[In, Out], opts []Option, shape barShape[T, K, In, Out, E]) stage.Stream[E] {
	accepts := buckets.accepts | scope(bit(shape.keyed))*forKeys
	if shape.forming {
		accepts &^= forStamp
	}
	o := configure(accepts, opts)
	o.refuse(errors.Join(buckets.err, f.Check(event.Unknown),
		errIf(buckets.name == "", errors.New("the buckets are empty: make them with a function such as operators.Every"))))
	var g grid
	if buckets.grid != nil && buckets.err == nil {
		var err error
		g, err = buckets.grid(o.origin)
		o.refuse(err)
	}
	b := newBarBook(shape, f, o)

	spec := stage.Spec{Name: o.name(shape.name, buckets.name, f.String()), Err: o.err}
	if buckets.clock != nil && !shape.forming {
		spec.Order = stage.WithFirst
	}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		data := in[bit(buckets.clock != nil)]
		if err := describeBars(out, data, buckets, g, o); err != nil {
			return err
		}
		if shape.forming {
			out.Bars = data.Bars
		}
		err := errors.Join(o.fits(out.Kind), describeFunc(f)(out, []stage.Info{data}))
		if err != nil && data.Kind == event.Positional { // then say so, and not that it has ticks
			return errors.Join(o.fits(data.Kind), f.Check(data.Kind))
		}
		return err
	}
	s := stage.New(spec)
	b.out = stage.Out[E](s)
	switch {
	case buckets.clock != nil:
		cutByClock(s, buckets.clock(s), stage.In(s, from), b)
	case buckets.grid != nil:
		cutByGrid(s, g, stage.In(s, from), b)
	default:
		cutByTotal(s, buckets, from, b)
	}
	return b.out.Stream()
}

func describeBars(out *stage.Info, data stage.Info, buckets Buckets, g grid, o *options) error {
	if data.StartStamped && !o.stampStart {
		return errors.New("its input is bars stamped at their start, and such a bar holds the future: stamp them at their close")
	}
	if buckets.fits != nil && buckets.fits(out.Kind) != nil {
		return buckets.fits(out.Kind)
	}
	if out.Kind == event.Positional {
		out.Kind = event.Ticks
	}
	switch out.StartStamped = o.stampStart; {
	case data.StartStamped: // its bars may reach beyond these
		out.Bars = fmt.Sprintf("%v of %s", g, data.Bars)
	case g != nil && o.includeEnd:
		out.Bars = g.String() + " with the end"
	case g != nil:
		out.Bars = g.String()
	case buckets.clock != nil:
		out.Bars = buckets.name
	case data.Bars != "":
		out.Bars = buckets.name + " of " + data.Bars
	}
	return nil
}
