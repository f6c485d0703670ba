package operators

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/base/untyped"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/stage"
)

// Quiet reports that a key has fallen silent, or has returned.
type Quiet struct {
	Silent bool
	// Since is the index of the key's last event before the silence or, if it
	// had none, the index from which it was expected.
	Since event.Index
}

// Silence watches every key of a stream. When one has had no event for more than
// a span, it emits once, at the index where that span ended, and once more at the
// key's next event. The watermark drives it, so it needs no event to notice.
//
// The keys in expect are watched even if they never appear, counting from the
// stream's first event or from the option [Origin]. Give that option to hear of a
// feed that never starts. With [ExpireAfter], the return of a key that has been
// forgotten is not reported. It also takes [MaxKeys] and [Workers].
//
// With checkpoints, expect may change between runs. A new key counts from where the run goes on.
//
// A key that is no longer expected stays watched, as one that has been heard does.
func Silence[K comparable, T any, S event.Span](s stage.Stream[event.Keyed[K, T]], after S, expect []K, opts ...Option) stage.Stream[event.Keyed[K, Quiet]] {
	o, span := configure(forKeys|forOrigin, opts), offset.Of(after)
	spec, config := waiting("Silence", span, o, ownIndexes)
	spec.Pure, spec.Tuning = true, releasedExpect
	w := &watch{origin: o.origin, expiry: config.Idle}
	config.Idle, config.From, config.Shared, config.Released = span.N, o.origin, w, w.released(span.N)

	type key = keyed.Key[hush, Quiet]
	e := keyed.New(spec, config, func() keyed.Rule[hush, Quiet] {
		return keyed.Rule[hush, Quiet]{
			OnIdle: func(k *key) {
				*k.State() = hush{silent: true, since: k.Last()}
				k.Emit(Quiet{Silent: true, Since: k.Last()})
				if w.expiry != keyed.Never {
					k.SetTimer(max(k.Now(), offset.Clamp(k.Last(), w.expiry)))
				}
			},
			OnEvent: keyed.Each(func(k *key, _ T) {
				if was := k.State(); was.silent {
					k.Reply(Quiet{Silent: false, Since: was.since})
					k.CancelTimers()
					*was = hush{}
				}
			}),
			OnTimer: func(k *key) { k.Forget() },
		}
	})
	in, out := keyed.Input(e, s), keyed.Output[K, Quiet](e)
	expect = slices.Clone(expect)
	w.run(e, in, func() untyped.Slice {
		var missing []event.Keyed[K, T]
		isNew := w.renew(len(expect), func(i int) any { return expect[i] })
		for i, key := range expect {
			if isNew(i) && keyed.Find[K, hush](e, key) == nil {
				missing = append(missing, event.Keyed[K, T]{Key: key})
			}
		}
		return untyped.SliceOf(untyped.TypeOf[event.Keyed[K, T]](), missing)
	})
	return out
}

// hush is the state of a key that [Silence] watches.
type hush struct {
	silent bool        `checkpoint:"silent"`
	since  event.Index `checkpoint:"since"`
}

// watch is what Silence has for all keys.
type watch struct {
	started bool `checkpoint:"started"`
	// expected has the sums of the keys that were expected, if keys expire. It tells one that has
	// been forgotten from one that a new program expects.
	expected []uint32 `checkpoint:"expected"`

	origin *event.Index `checkpoint:"-"`
	expiry int64        `checkpoint:"-"`
}

// renew notes the n keys that are expected now, and returns a test for those that may be new.
func (w *watch) renew(n int, key func(i int) any) (isNew func(i int) bool) {
	started, before := w.started, w.expected
	if w.expiry == keyed.Never {
		return func(int) bool { return true }
	}
	sums := make([]uint32, n)
	for i := range sums {
		sums[i] = crc32.ChecksumIEEE(fmt.Appendf(nil, "%#v", key(i)))
	}
	w.expected = append([]uint32{}, sums...)
	slices.Sort(w.expected)
	return func(i int) bool {
		_, known := slices.BinarySearch(before, sums[i])
		return !started || before != nil && !known // format 1 has no list
	}
}

// run gives each expected key that is missing a made-up event: at the origin, or else with the
// first real one, or where a later run goes on.
func (w *watch) run(e *keyed.Engine, in *keyed.Lane, missing func() untyped.Slice) {
	begun := false
	e.Do(func() error {
		from := w.origin
		if index, mark := in.Peek().Index, e.Stage.Watermark(); w.started && mark != math.MinInt64 {
			from = &mark
		} else if from == nil && len(index) > 0 {
			from = &index[0]
		}
		if !begun && from != nil {
			keys := missing()
			begun, w.started = true, true
			if err := e.Feed(untyped.Batch{Index: slices.Repeat([]event.Index{*from}, keys.Len()), Values: keys}); err != nil {
				return err
			}
		}
		// Unlike Engine.Step, this leaves what is due at the last watermark: an input that
		// has ended may yet grow.
		if err := e.Feed(in.Take()); err != nil {
			return err
		}
		return e.Reach(e.Stage.Watermark())
	}, nil)
}
