package operators

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// InterpolateByKey gives each key a value at every bound of some buckets, on the straight line between its samples
// before and after. A point is not known until the sample after it arrives. So it is stamped with that sample's
// index, and carries its own time.
//
//	index      1  2  3  4  5
//	s          10 .  .  .  50
//	Every(2)   .  .  .  .  20 at 2, 40 at 4
//
// Samples that are more than maxGap apart get no points between them. A sample right on a bound is that bound's point,
// and of several there the first is. NaN is no sample. The buckets are those of a width or a calendar.
// It takes [Origin], [FillLimit], [MaxKeys] and [Workers].
func InterpolateByKey[K comparable, S event.Span](s stage.Stream[event.Keyed[K, float64]], buckets Buckets, maxGap S, opts ...Option) stage.Stream[event.Keyed[K, event.Event[float64]]] {
	spec, config, rule := interpolating(buckets, offset.Of(maxGap), opts)
	return keyed.One(s, spec, config, rule)
}

// lastSample is a key's latest that is not NaN.
type lastSample struct {
	at    event.Index `checkpoint:"at"`
	value float64     `checkpoint:"value"`
	next  event.Index `checkpoint:"next"` // the first bound after it
	more  bool        `checkpoint:"more"` // there is one
}

func interpolating(buckets Buckets, maxGap offset.Span, opts []Option) (stage.Spec, keyed.Config, keyed.Rule[lastSample, event.Event[float64]]) {
	o := configure(buckets.accepts&(forOrigin|forLimit)|forKeyLimit|forWorkers, opts)
	g := buckets.check(o)
	o.refuse(errIf(maxGap.N <= 0, errors.New("the greatest gap must be positive")))
	spec := stage.Spec{Name: o.name("InterpolateByKey", buckets.name, maxGap.String()), Tuning: holidays, Pure: true}
	switch {
	case buckets.name != "" && (buckets.grid == nil || buckets.overlap > 0):
		o.refuse(errors.New("its buckets must be of a width or a calendar"))
	case g != nil:
		spec.Params = g.String()
	}
	spec.Err, spec.Describe = o.err, func(out *stage.Info, _ []stage.Info) error {
		notBars(out)
		return errors.Join(maxGap.Fits(out.Kind), buckets.fitsKind(out.Kind), o.fits(out.Kind))
	}
	config := o.engine()
	config.Windowed, config.Idle = true, maxGap.N

	type key = keyed.Key[lastSample, event.Event[float64]]
	return spec, config, keyed.Rule[lastSample, event.Event[float64]]{OnEvent: keyed.Each(func(k *key, v float64) {
		last, now := k.State(), k.Now()
		if math.IsNaN(v) {
			if k.IsNew() {
				k.Forget()
			}
			return
		}
		if k.IsNew() || offset.Between(last.at, now) > uint64(maxGap.N) {
			start, end := g.around(now)
			if last.next, last.more = end.at, end.fits; start.fits && start.at == now {
				last.next, last.more = now, true
			}
		} else if last.more && last.next < now && g.whole(offset.Between(last.next, now)) > uint64(o.fillLimit) {
			k.Blame(fmt.Errorf("its gap has more than %d points: check the width and the greatest gap, or raise operators.FillLimit", o.fillLimit))
			return
		}
		for last.more && last.next <= now {
			k.Reply(event.Event[float64]{Index: last.next, Value: last.towards(now, v)})
			_, end := g.around(last.next)
			last.next, last.more = end.at, end.fits
		}
		last.at, last.value = now, v
	})}
}

// towards returns the value at the next bound, on the way to a later sample.
func (s *lastSample) towards(at event.Index, v float64) float64 {
	if s.next == at || s.value == v {
		return v
	}
	share := float64(offset.Between(s.at, s.next)) / float64(offset.Between(s.at, at))
	if rise := v - s.value; !math.IsInf(rise, 0) {
		return s.value + float64(rise*share)
	}
	return float64(s.value*(1-share)) + float64(v*share)
}
