package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/operators/internal/keyed"
	"github.com/braid/braid/stage"
)

// AsOfByKey is [AsOf] between events of the same key. It holds the keys of right,
// and forgets one whose right value is too old for [ExpireAfter] or, unless there
// is an [Initial] value, for [MaxAge].
func AsOfByKey[K comparable, L, R any](left stage.Stream[event.Keyed[K, L]], right stage.Stream[event.Keyed[K, R]], opts ...Option) stage.Stream[event.Keyed[K, Match[L, R]]] {
	o := configure(forAsOf|forKeys, opts)
	idle := shortest(o.expiry)
	// A forgotten key would get the initial value, where a stale one must get none.
	if o.initial == nil {
		idle = shortest(o.expiry, o.maxAge)
	}
	latest := &latestByKey[K, L, R]{rule: newMatcher[L, R](o), keys: keyed.NewTable[K, event.Event[R]](o.maxKeys, idle)}
	spec := stage.Spec{Name: o.name("AsOfByKey"), Pure: true, State: stage.Remember(latest.keys)}
	return lookUp(left, right, spec, o, latest.join)
}

// latestByKey is the state of [AsOfByKey]: the last right event of each key.
type latestByKey[K comparable, L, R any] struct {
	rule matcher[L, R]
	keys *keyed.Table[K, event.Event[R]]
}

func (s *latestByKey[K, L, R]) join(in lookup[event.Keyed[K, L], event.Keyed[K, R]], out []event.Keyed[K, Match[L, R]]) error {
	stored := 0
	for i, v := range in.left.Values {
		if err := s.store(in.kind, in.right, stored, int(in.seen[i])); err != nil {
			return err
		}
		stored = int(in.seen[i])
		at := in.left.Index[i]
		s.keys.Expire(at)
		var held *event.Event[R]
		if slot := s.keys.Find(v.Key); slot != nil {
			held = &slot.State
		}
		out[i].Key, out[i].Value = v.Key, s.rule.match(event.Event[L]{Index: at, Value: v.Value}, held, in.end)
	}
	return s.store(in.kind, in.right, stored, in.right.Len())
}

// store remembers the events of right from one position up to another.
func (s *latestByKey[K, L, R]) store(kind event.Kind, right event.Batch[event.Keyed[K, R]], from, to int) error {
	for i := from; i < to; i++ {
		at, v := right.Index[i], right.Values[i]
		s.keys.Expire(at)
		slot, _, err := s.keys.Touch(v.Key, at)
		if err != nil {
			return atIndex(kind, at, err)
		}
		slot.State = event.Event[R]{Index: at, Value: v.Value}
	}
	return nil
}
