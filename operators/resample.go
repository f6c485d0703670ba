package operators

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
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
// [DropPartial], [FlushAll], [IncludeEnd] and [StampStart], as far as they suit the buckets.
func Resample[In, Out any](s stage.Stream[In], buckets Buckets, f window.Func[In, Out], opts ...Option) stage.Stream[Out] {
	r := resample(barShape{name: "Resample"}, buckets, f, opts, finishedBar[Out])
	in, out := keyed.PlainInput(r.engine, s), keyed.PlainOutput[Out](r.engine)
	r.run(in)
	return out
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
	r := resample(barShape{name: "ResampleForming", forming: true}, buckets, f, opts, updateOf[Out])
	in, out := keyed.PlainInput(r.engine, s), keyed.PlainOutput[Update[Out]](r.engine)
	r.run(in)
	return out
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
	r := resample(barShape{name: "ResampleByKey", keyed: true}, buckets, f, opts, finishedBar[Out])
	in, out := keyed.Input(r.engine, s), keyed.Output[K, Out](r.engine)
	r.run(in)
	return out
}

// ResampleFormingByKey is [ResampleForming] with a bar for each key.
func ResampleFormingByKey[K comparable, In, Out any](s stage.Stream[event.Keyed[K, In]], buckets Buckets, f window.Func[In, Out], opts ...Option) stage.Stream[event.Keyed[K, Update[Out]]] {
	r := resample(barShape{name: "ResampleFormingByKey", keyed: true, forming: true}, buckets, f, opts, updateOf[Out])
	in, out := keyed.Input(r.engine, s), keyed.Output[K, Update[Out]](r.engine)
	r.run(in)
	return out
}

func finishedBar[Out any](bar Out, _ event.Index, _ bool) Out { return bar }

func updateOf[Out any](bar Out, _ event.Index, forming bool) Update[Out] {
	return Update[Out]{bar, forming}
}

// barShape tells the kinds of Resample apart.
type barShape struct {
	name                    string
	keyed, forming, periods bool
}

// resampler is the stage of a Resample. A cutter decides when bars end, and a rule reduces
// each key's events to them.
type resampler struct {
	barShape
	*options
	buckets Buckets
	grid    grid // nil unless the buckets have one
	engine  *keyed.Engine
	ticks   lane // of ByClock

	barClock
	weights []float64      // of the events that a step has fed, for ByThreshold
	expired []*event.Index // for each rule, the index of the last bar that it ended by expiry
}

// packer makes an event E of a bar and its index.
type packer[Out, E any] = func(bar Out, at event.Index, forming bool) E

// resample begins the stage.
func resample[In, Out, E any](shape barShape, buckets Buckets, f window.Func[In, Out], opts []Option, pack packer[Out, E]) *resampler {
	r := newResampler(shape, buckets, functionOf(f), opts)
	empty := filler(f, r.options)
	spec, config := r.spec(functionOf(f)), r.config()
	if buckets.overlap > 0 {
		r.engine = keyed.New(spec, config, func() keyed.Rule[keyed.Trail[In, Out], E] { return slidingRule(r, f, pack) })
		return r
	}
	r.engine = keyed.New(spec, config, func() keyed.Rule[bar[In, Out], E] {
		b := &bars[In, Out, E]{stage: r, f: f, pack: pack, empty: empty}
		switch {
		case buckets.gap > 0:
			return sessionRule(b)
		case buckets.threshold > 0:
			return totalRule(b)
		}
		return clockRule(b)
	})
	if buckets.clock != nil { // the stage ends with its first input
		r.ticks = buckets.clock(r.engine.Stage)
	}
	return r
}

func newResampler(shape barShape, buckets Buckets, f function, opts []Option) *resampler {
	accepts := buckets.accepts
	if shape.keyed {
		accepts |= forKeys
	}
	if shape.forming || shape.periods {
		accepts &^= forStamp
	}
	o := configure(accepts, opts)
	o.refuse(f.Check(event.Unknown))
	return &resampler{barShape: shape, options: o, buckets: buckets, grid: buckets.check(o), barClock: barClock{latest: math.MinInt64}}
}

func (r *resampler) config() keyed.Config {
	config := r.options.engine()
	config.Shared, config.Released = &r.barClock, r.released
	switch b := &r.buckets; {
	case b.overlap > 0:
		config.Windowed, config.Idle = true, keyed.Never
	case b.gap > 0:
		config.Windowed, config.Idle = true, b.gap-1
	}
	return config
}

// run finishes the wiring.
func (r *resampler) run(in *keyed.Lane) {
	switch b := &r.buckets; {
	case b.overlap > 0:
		r.cutSliding(in)
	case b.gap > 0:
		r.engine.Run()
	case b.clock != nil:
		r.cutByClock(in)
	case b.grid != nil:
		r.cutByGrid(in)
	default:
		r.cutByTotal(in)
	}
}

func (r *resampler) spec(f function) stage.Spec {
	o, buckets, g := r.options, r.buckets, r.grid
	spec := stage.Spec{Name: o.name(r.barShape.name, buckets.name, f.String()), Params: f.Signature(), Tuning: holidays, Err: o.err}
	if buckets.clock != nil && !r.forming {
		spec.Order = stage.WithFirst
	}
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
		if r.forming {
			out.Bars = data.Bars
		}
		err := errors.Join(o.fits(out.Kind), describeFunc(f)(out, []stage.Info{data}))
		if err != nil && data.Kind == event.Positional {
			// The bars have ticks, but the user knows the stream as positional.
			return errors.Join(o.fits(data.Kind), f.Check(data.Kind))
		}
		return err
	}
	return spec
}

func describeBars(out *stage.Info, data stage.Info, buckets Buckets, g grid, o *options) error {
	if data.StartStamped && !o.stampStart {
		return errors.New("its input is bars stamped at their start, and such a bar holds the future: stamp them at their close")
	}
	if err := buckets.fitsKind(out.Kind); err != nil {
		return err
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
