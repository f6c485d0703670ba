package operators

import (
	"cmp"
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// interval is [t - before, t + after] around a left event at t.
type interval struct{ before, after offset.Span }

func newInterval[S event.Span](before, after S, o *options) interval {
	o.refuse(errIf(before < 0, errors.New("the span before cannot be negative")))
	o.refuse(errIf(after < 0, errors.New("the span after cannot be negative")))
	return interval{offset.Of(before), offset.Of(after)}
}

func (v interval) String() string { return v.before.String() + ", " + v.after.String() }

// engine describes a join over the interval, whose events are held until they can have no
// more partners. Describe completes what is known of its output.
func (v interval) engine(name string, o *options, describe func(*stage.Info, []stage.Info) error) (stage.Spec, keyed.Config) {
	spec := stage.Spec{Name: name, Err: o.err, Describe: func(out *stage.Info, in []stage.Info) error {
		err := describe(out, in)
		notBars(out)
		return errors.Join(cmp.Or(v.after.Fits(out.Kind), v.before.Fits(out.Kind)), o.fits(out.Kind), err)
	}}
	config := o.engine()
	config.Windowed, config.Hold = true, &[2]int64{v.after.N, v.before.N}
	return spec, config
}

// first returns the lowest index in the interval of a left event.
func (v interval) first(left event.Index) event.Index { return offset.Clamp(left, -v.before.N) }
