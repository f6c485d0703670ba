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
// Since the state is fresh, a rolling function sees no further back than its bar:
// RollingSum(5*time.Minute) in bars of ten seconds sums ten seconds. For the last
// five minutes every ten seconds, use [Sliding]. For the events around each event
// of another stream, use [WindowJoin].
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
// after its first event, and end if it expires. With a fill, a bar that is flushed
// at the end has every key, as the others do. With [Workers] it reduces different
// keys on different cores, and gives the same bits in the same order.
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
	accepts := buckets.accepts
	if shape.keyed {
		accepts |= forKeys | forWorkers
	}
	if shape.forming {
		accepts &^= forStamp
	}
	o := configure(accepts, opts)
	o.refuse(f.Check(event.Unknown))
	g := buckets.check(o)
	empty := filler(f, o)
	spec := stage.Spec{Name: o.name(shape.name, buckets.name, f.String()), Params: f.Signature(), Err: o.err}
	if g != nil {
		spec.Params += " " + g.String()
	}
	spec.Describe = func(out *stage.Info, in []stage.Info) error {
		data := in[0]
		if buckets.clock != nil {
			data = in[1]
		}
		if err := describeBars(out, data, buckets, g, o); err != nil {
			return err
		}
		if shape.forming {
			out.Bars = data.Bars
		}
		err := errors.Join(o.fits(out.Kind), describeFunc(f)(out, []stage.Info{data}))
		if err != nil && data.Kind == event.Positional {
			// The bars have ticks, but the user knows the stream as positional.
			return errors.Join(o.fits(data.Kind), f.Check(data.Kind))
		}
		return err
	}

	if closes, even := g.(evenGrid); even && buckets.overlap > 0 {
		return cutSliding(from, spec, newSlidingCutter(shape, f, o, buckets.overlap, closes))
	}
	idle := shortest(o.expiry)
	if buckets.gap > 0 {
		idle = buckets.gap - 1
	}
	book := newBarBook(shape, f, o, empty, idle)
	switch {
	case buckets.clock != nil:
		cutByClock(from, spec, buckets.clock, book)
	case buckets.grid != nil:
		cutByGrid(from, spec, g, book)
	case buckets.gap > 0:
		cutBySession(from, spec, buckets.gap, book)
	default:
		cutByTotal(from, spec, buckets, book)
	}
	return book.out.Stream()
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
	out.StartStamped = o.stampStart
	switch {
	case buckets.overlap > 0:
		out.Bars = fmt.Sprintf("the last %d, %v", buckets.overlap, g)
	case data.StartStamped: // its bars may reach beyond these
		out.Bars = fmt.Sprintf("%v of %s", g, data.Bars)
	case g != nil && o.includeEnd:
		out.Bars = g.String() + " with the end"
	case g != nil:
		out.Bars = g.String()
	case buckets.clock != nil, buckets.gap > 0:
		out.Bars = buckets.name
	case data.Bars != "":
		out.Bars = buckets.name + " of " + data.Bars
	}
	return nil
}
