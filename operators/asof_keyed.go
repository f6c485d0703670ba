package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// AsOfByKey is [AsOf] between events of the same key. It holds the keys of right,
// and forgets one whose right value is too old for [ExpireAfter] or, unless there
// is an [Initial] value, for [MaxAge]. It also takes [MaxKeys] and [Workers].
func AsOfByKey[K comparable, L, R any](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]], opts ...Option) stage.Stream[event.Keyed[K, Match[L, R]]] {
	o := configure(forAsOf|forKeys, opts)
	m := newMatcher[L, R](o)
	var end event.Index // left events of this step after it find nothing
	rule := keyed.Latest[K](func(at event.Index, left *L, right *event.Event[R], into *Match[L, R]) {
		m.match(into, at, left, right, end)
	})
	spec := asOfSpec("AsOfByKey", pairOf[event.Keyed[K, L], event.Keyed[K, R]](), o)
	e := keyed.New(spec, asOfConfig(o), func() keyed.Rule[event.Event[R], Match[L, R]] { return rule })
	l, r, out := keyed.Input(e, left), keyed.Input(e, right), keyed.Output[K, Match[L, R]](e)
	feedAsOf(e, l, r, o, &end)
	return out
}

func asOfConfig(o *options) keyed.Config {
	config := o.engine()
	config.Visitor, config.RightFirst, config.EventStates, config.Released = true, !o.strict, true, releasedTable
	// A forgotten key would get the initial value, where a stale one must get none.
	if o.initial == nil {
		config.Idle = shortest(o.expiry, o.maxAge)
	}
	return config
}

func feedAsOf(e *keyed.Engine, left, right *keyed.Lane, o *options, end *event.Index) {
	e.Do(func() error {
		in := takeAsOf(left, right, o)
		e.SetWatermark(in.watermark)
		*end = in.end
		return e.FeedBoth(in.left, in.right)
	}, nil)
}
