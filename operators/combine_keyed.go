package operators

import (
	"errors"
	"math"
	"strconv"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// Field is a keyed stream with the field of a struct S that it fills. Make one with [Into].
type Field[K comparable, S any] struct {
	stream stage.Stream[event.Keyed[K, S]] // with only that field set
	copy   func(to, from *S)
	clear  func(*S)
}

// Into says which field of a struct a stream fills, for [CombineByKey].
func Into[K comparable, V, S any](s stage.Stream[event.Keyed[K, V]], field func(*S) *V) Field[K, S] {
	none, _ := nan.Value[V]()
	scratch := new(S)
	spec := stage.Spec{Name: "Into", Err: errIf(field == nil, errNilFunc), Describe: sameColumns}
	return Field[K, S]{
		stream: mapped(s, spec, func(v event.Keyed[K, V]) event.Keyed[K, S] {
			*field(scratch) = v.Value
			return event.Keyed[K, S]{Key: v.Key, Value: *scratch}
		}),
		copy:  func(to, from *S) { *field(to) = *field(from) },
		clear: func(s *S) { *field(s) = none },
	}
}

// CombineByKey is [CombineLatest] for keyed streams of any types. It emits one struct for each key and distinct
// index, with the latest value of that key from each part in its field. It starts when the key has had one from every part.
//
// With [OnAny] it starts at once. A field that has no value is NaN, or zero if its type has none. With [MaxAge], a
// value that is older than that counts as none, so MaxAge(0) joins bars. With [OnFirst] it is an [AsOfByKey] of
// several streams. It takes up to 64 parts, and also [MaxKeys], [ExpireAfter] and [Workers].
func CombineByKey[K comparable, S any](parts []Field[K, S], opts ...Option) stage.Stream[event.Keyed[K, S]] {
	o := configure(forCombine|forFirst|forAge|forKeys, opts)
	if o.onFirst && len(parts) > 0 { // at one index, the events of the others come before its own
		parts = append(append([]Field[K, S](nil), parts[1:]...), parts[0])
	}
	streams := make([]stage.Stream[event.Keyed[K, S]], len(parts))
	for i := range parts {
		streams[i] = parts[i].stream
	}
	tagged := mapped(Merge(streams...), stage.Spec{Name: "ByKey", Describe: sameColumns}, func(v event.Tagged[event.Keyed[K, S]]) event.Keyed[K, event.Tagged[S]] {
		return event.Keyed[K, event.Tagged[S]]{Key: v.Value.Key, Value: event.Tagged[S]{Source: v.Source, Value: v.Value.Value}}
	})
	spec, config := combiningByKey(len(parts), o)
	e := keyed.New(spec, config, func() keyed.Rule[latestFields[S], S] { return combineRule(parts, o) })
	keyed.Input(e, tagged)
	out := keyed.Output[K, S](e)
	e.Run()
	return out
}

// OnFirst makes [CombineByKey] emit for each event of its first part and for no other, with the latest values of the
// other parts at or before its index.
func OnFirst() Option { return flag("OnFirst", forFirst, func(o *options) { o.onFirst = true }) }

func combiningByKey(parts int, o *options) (stage.Spec, keyed.Config) {
	o.refuse(errIf(parts > 64, errors.New("it takes at most 64 parts")))
	config := o.engine()
	config.Idle, config.MaxTimers, config.EventStates = shortest(o.expiry, o.maxAge), keyed.Most, true
	return stage.Spec{Name: o.name("CombineByKey", strconv.Itoa(parts)), Err: o.err, Describe: func(out *stage.Info, in []stage.Info) error {
		out.Columns = in[0].Columns
		if out.Kind == event.Positional {
			return errors.New("it needs an index to tell which value is the latest, but the streams are positional")
		}
		return o.fits(out.Kind)
	}}, config
}

// latestFields is the state of a key.
type latestFields[S any] struct {
	value S             `checkpoint:"value"`
	seen  uint64        `checkpoint:"seen"` // a bit for each part that has a value
	at    []event.Index `checkpoint:"at"`   // of each part's, if they age
}

func combineRule[K comparable, S any](parts []Field[K, S], o *options) keyed.Rule[latestFields[S], S] {
	type key = keyed.Key[latestFields[S], S]
	all, scratch := uint64(math.MaxUint64)>>(64-min(len(parts), 64)), new(S)
	// current leaves the key's struct in scratch, and reports whether it has all its fields.
	current := func(k *key) (whole bool) {
		s, fresh := k.State(), k.State().seen
		*scratch = s.value
		for i := range parts {
			if fresh>>i&1 == 0 || o.maxAge != nil && offset.Between(s.at[i], k.Now()) > uint64(o.maxAge.N) {
				parts[i].clear(scratch)
				fresh &^= 1 << i
			}
		}
		return fresh == all
	}
	incoming := new(S)
	return keyed.Rule[latestFields[S], S]{
		OnEvent: keyed.Each(func(k *key, v event.Tagged[S]) {
			s, part := k.State(), v.Source
			if *incoming = v.Value; o.onFirst && part == len(parts)-1 {
				current(k)
				parts[part].copy(scratch, incoming)
				k.Reply(*scratch)
				if s.seen == 0 {
					k.Forget()
				}
				return
			}
			parts[part].copy(&s.value, incoming)
			s.seen |= 1 << part
			if o.maxAge != nil {
				if s.at == nil {
					s.at = make([]event.Index, len(parts))
				}
				s.at[part] = k.Now()
			}
			if !o.onFirst {
				k.SetTimer(k.Now())
			}
		}),
		OnTimer: func(k *key) {
			if current(k) || o.onAny {
				k.Emit(*scratch)
			}
		},
	}
}
