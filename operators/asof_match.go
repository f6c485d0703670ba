package operators

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/nan"
	"github.com/braid/braid/internal/base/offset"
)

// Match is a left value with the right value that held at its index.
type Match[L, R any] struct {
	Left L
	// Right is NaN if nothing was found, or the zero value if an R has no NaN.
	// Before the first right event it is the value of [Initial], if that was given.
	Right R
	Found bool
	// Age is how far the right event lies behind the left one, if one was found.
	// On a stream of times, it converts to a [time.Duration].
	Age event.Index `index:"span"`
}

// StrictlyBefore makes [AsOf] and [AsOfByKey] pass over right events at the left
// event's own index.
func StrictlyBefore() Option {
	return flag("StrictlyBefore", forAsOf, func(o *options) { o.strict = true })
}

// MaxAge makes [AsOf] and [AsOfByKey] find nothing when the latest right event is
// more than a span old.
//
// [Across] and its kin then also take the keys whose latest event is at most that old.
// [CombineByKey] counts an older value as none.
func MaxAge[S event.Span](age S) Option {
	span := offset.Of(age)
	return distance("MaxAge", forAsOf|forAge, span, func(o *options) { o.maxAge = &span })
}

// Initial gives [AsOf] the right value to use before the first right event, and
// [AsOfByKey] the one before each key's first. Such a [Match] is not Found. The
// value must have the right stream's type: for floats, write 0.0 and not 0.
func Initial[R any](value R) Option {
	return flag("Initial", forAsOf, func(o *options) {
		// JSON is the same in every run, where fmt would show addresses. A value that
		// has no JSON is not compared.
		text, _ := json.Marshal(value)
		o.initial, o.initialText = &value, fmt.Sprintf("Initial(%s)", text)
	})
}

// NotPastEnd makes [AsOf] and [AsOfByKey] find nothing for the left events after
// the right stream's last watermark, once that stream has ended. So a price
// "five seconds later" is not taken from data that stop before then.
func NotPastEnd() Option {
	return flag("NotPastEnd", forAsOf, func(o *options) { o.notPastEnd = true })
}

// matcher makes the matches that the options ask for.
type matcher[L, R any] struct {
	none, initial R
	maxAge        uint64
}

func newMatcher[L, R any](o *options) matcher[L, R] {
	none, _ := nan.Value[R]()
	m := matcher[L, R]{none: none, initial: none, maxAge: math.MaxUint64}
	if o.maxAge != nil {
		m.maxAge = uint64(o.maxAge.N)
	}
	switch initial := o.initial.(type) {
	case nil:
	case *R:
		m.initial = *initial
	default:
		o.refuse(fmt.Errorf("the value of Initial has type %v, but the right values have type %v",
			reflect.TypeOf(initial).Elem(), reflect.TypeFor[R]()))
	}
	return m
}

// match joins a left event with the latest right one, which is nil if there has
// been none. Left events after end find nothing.
func (m *matcher[L, R]) match(into *Match[L, R], at event.Index, left *L, right *event.Event[R], end event.Index) {
	value := &m.none
	into.Found, into.Age = false, 0
	switch {
	case at > end:
	case right == nil:
		value = &m.initial
	case offset.Between(right.Index, at) <= m.maxAge:
		value, into.Found, into.Age = &right.Value, true, event.Index(min(offset.Between(right.Index, at), math.MaxInt64))
	}
	into.Left = *left
	into.Right = *value
}

// matchAll is match for left events that each see at least one event of right.
// It is the inner loop of [AsOf], where a call for each event would double the cost.
func (m *matcher[L, R]) matchAll(out []Match[L, R], left event.Batch[L], right event.Batch[R], seen []int32) {
	index, values, seen := left.Index[:len(out)], left.Values[:len(out)], seen[:len(out)]
	for i := range out {
		j := seen[i] - 1
		age := offset.Between(right.Index[j], index[i])
		if age > m.maxAge {
			out[i] = Match[L, R]{Left: values[i], Right: m.none}
			continue
		}
		to := &out[i]
		to.Left = values[i]
		to.Right = right.Values[j]
		to.Found, to.Age = true, event.Index(min(age, math.MaxInt64))
	}
}
