package operators

import (
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

const (
	defaultMaxKeys   = 2_000_000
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
	return bounding("MaxTimers", forTimers, n, func(o *options) { o.maxTimers = min(n, keyed.Most) })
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

// newKeyTable returns a table with the limit and expiry that the options give.
func newKeyTable[K comparable, S any](o *options) *keyed.Table[K, S] {
	return keyed.NewTable[K, S](o.maxKeys, shortest(o.expiry))
}

// checkHeld refuses a number of held events that is over the limit.
func (o *options) checkHeld(n int) error {
	if n <= o.maxHeld {
		return nil
	}
	return fmt.Errorf("it would hold more than the limit of %d events: raise operators.MaxHeld, or shorten its window", o.maxHeld)
}

// notBars describes an output whose indexes are not those of its input, which
// may be bars. Bars stamped at their start stay marked, since they hold the future.
func notBars(out *stage.Info) {
	if !out.StartStamped {
		out.Bars = ""
	}
}
