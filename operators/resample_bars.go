package operators

import (
	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/keyed"
	"github.com/braid/braid/window"
)

// bar is the state of a key whose bars do not overlap.
type bar[In, Out any] struct {
	reducer window.Reducer[In, Out] `checkpoint:"reducer"` // nil while it has no events
	last    Out                     `checkpoint:"last"`    // the key's previous bar, for a fill
	total   total                   `checkpoint:"total"`
}

// bars is what the rules of such bars are made of.
type bars[In, Out, E any] struct {
	stage *resampler
	f     window.Func[In, Out]
	pack  packer[Out, E]
	empty func(last Out) Out // nil if empty buckets are skipped
	spare []window.Reducer[In, Out]
}

type barKey[In, Out, E any] = keyed.Key[bar[In, Out], E]

// rule completes a rule.
func (b *bars[In, Out, E]) rule(r keyed.Rule[bar[In, Out], E]) keyed.Rule[bar[In, Out], E] {
	r.LoadOver = keyed.Alike(func() bar[In, Out] { return bar[In, Out]{reducer: b.newReducer()} })
	return r
}

func (b *bars[In, Out, E]) newReducer() window.Reducer[In, Out] {
	n := len(b.spare)
	if n == 0 {
		r, _ := b.f.NewReducer() // the wiring has reported the error
		return r
	}
	r := b.spare[n-1]
	b.spare = b.spare[:n-1]
	return r
}

// open returns the reducer of the key's bar, and opens one if there is none.
func (b *bars[In, Out, E]) open(k *barKey[In, Out, E]) window.Reducer[In, Out] {
	s := k.State()
	if s.reducer == nil {
		s.reducer = b.newReducer()
	}
	return s.reducer
}

// add puts events in the key's bar, which stays open. It returns how many.
func (b *bars[In, Out, E]) add(k *barKey[In, Out, E], at []event.Index, in []In) int {
	reducer := k.State().reducer
	if reducer == nil {
		reducer = b.open(k)
	}
	if !b.stage.forming {
		reducer.Add(at, in)
		return len(in)
	}
	reducer.Add(at[:1], in[:1])
	k.Emit(b.pack(reducer.Result(), k.Now(), true))
	return 1
}

// quickly lets the engine itself add an event to an open bar, up to an index, unless that is to emit.
func (b *bars[In, Out, E]) quickly(h keyed.Handler[bar[In, Out], E], until event.Index) keyed.Handler[bar[In, Out], E] {
	if b.stage.forming {
		return h
	}
	return keyed.Absorbing(h, func(s *bar[In, Out], _ event.Index, at []event.Index, in []In) bool {
		if s.reducer == nil || at[0] > until {
			return false
		}
		s.reducer.Add(at, in)
		return true
	})
}

// finish ends the key's bar, and emits it unless it is to be dropped. It forgets the key,
// unless a fill needs that.
func (b *bars[In, Out, E]) finish(k *barKey[In, Out, E], stamp event.Index, drop bool) {
	s := k.State()
	reducer := s.reducer
	s.reducer = nil
	if !drop {
		s.last = reducer.Result()
		k.EmitAt(stamp, b.pack(s.last, stamp, false))
	}
	reducer.Reset()
	b.spare = append(b.spare, reducer)
	if b.empty == nil {
		k.Forget()
	}
}
