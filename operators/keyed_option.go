package operators

import (
	"errors"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

const (
	defaultMaxTimers = 10_000_000
	defaultMaxHeld   = 1 << 24
)

// MaxKeys sets how many keys a keyed operator may hold at once. One more fails
// the run. The default is 2,000,000.
func MaxKeys(n int) Option {
	return bounding("MaxKeys", forKeyLimit, n, func(o *options) { o.maxKeys = n })
}

// MaxTimers sets how many timers [ProcessByKey] may hold at once, over all keys,
// and how many its timers may set for the very index at which they fire. One more
// fails the run. The default is 10,000,000.
func MaxTimers(n int) Option {
	return bounding("MaxTimers", forTimers, n, func(o *options) { o.maxTimers = n })
}

// MaxHeld sets how many events [JoinWithin], [WindowJoin] or [Sliding] bars may
// hold at once, over all keys. Events that have been merged into one partial
// result count as one. One more fails the run. The default is 16,777,216.
func MaxHeld(n int) Option {
	return bounding("MaxHeld", forHeld, n, func(o *options) { o.maxHeld = n })
}

// ExpireAfter makes a keyed operator forget a key that has had no event for more
// than a span of the index. If the key returns, it starts afresh.
func ExpireAfter[S event.Span](idle S) Option {
	span := offset.Of(idle)
	return distance("ExpireAfter", forExpiry, span, func(o *options) { o.expiry = &span })
}

// shortest returns the shortest of the spans that are not nil, or keyed.Never.
func shortest(spans ...*offset.Span) int64 {
	n := int64(keyed.Never)
	for _, span := range spans {
		if span != nil && (n == keyed.Never || span.N < n) {
			n = span.N
		}
	}
	return n
}

// engine returns the workers, limits and expiry that the options give a keyed engine.
func (o *options) engine() keyed.Config {
	return keyed.Config{Workers: o.workers, MaxKeys: o.maxKeys, MaxTimers: o.maxTimers, MaxHeld: o.maxHeld, Idle: shortest(o.expiry), FlushAll: o.flushAll}
}

// notBars describes an output whose indexes are not those of its input, which
// may be bars. Bars stamped at their start stay marked, since they hold the future.
func notBars(out *stage.Info) {
	if !out.StartStamped {
		out.Bars = ""
	}
}

// waiting describes an operator that waits for a span, with at most one timer for each key.
// Describe completes what is known of its output.
func waiting(operator string, span offset.Span, o *options, describe func(*stage.Info, []stage.Info) error) (stage.Spec, keyed.Config) {
	o.refuse(errIf(span.N <= 0, errors.New("the span must be positive")))
	spec := stage.Spec{Name: o.name(operator, span.String()), Err: o.err, Describe: func(out *stage.Info, in []stage.Info) error {
		return errors.Join(span.Fits(out.Kind), o.fits(out.Kind), describe(out, in))
	}}
	config := o.engine()
	config.MaxTimers = keyed.Most
	return spec, config
}

// ownIndexes is notBars as a Describe.
func ownIndexes(out *stage.Info, _ []stage.Info) error {
	notBars(out)
	return nil
}
