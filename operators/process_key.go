package operators

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators/internal/keyed"
)

// Key is one key of a [ProcessByKey], as a handler sees it. It is good until the
// handler returns.
type Key[K comparable, S, Out any] struct {
	Key K `checkpoint:"-"`
	// State is the zero value for a new key. Changes to it are kept.
	State S `checkpoint:",state"`

	processor *processor[K, S, Out] `checkpoint:"-"`
}

// Now returns the current index: that of the event or the timer, or in OnEnd the
// last watermark.
func (k *Key[K, S, Out]) Now() event.Index { return k.processor.now }

// Emit emits a value with this key, at the current index.
func (k *Key[K, S, Out]) Emit(v Out) {
	slot, p := k.slot(), k.processor
	p.out.Emit(p.now, event.Keyed[K, Out]{Key: slot.Key, Value: v})
}

// SetTimer asks for a call of OnTimer at an index. A key may have many timers,
// but has one for each index: to set it again changes nothing. An index before the
// current one fails the run once the handler returns.
func (k *Key[K, S, Out]) SetTimer(at event.Index) {
	slot, p := k.slot(), k.processor
	if p.misuse == nil {
		p.misuse = p.setTimer(slot.ID(), at)
	}
}

func (p *processor[K, S, Out]) setTimer(id keyed.ID, at event.Index) error {
	if p.onTimer == nil {
		return errors.New("it set a timer, but the handler OnTimer is nil")
	}
	if at < p.now {
		return fmt.Errorf("SetTimer(%s) lies in the past", p.out.Info().Kind.Format(at))
	}
	if !p.timers.Set(id, at) {
		return nil
	}
	if p.timers.Len() > p.maxTimers {
		return fmt.Errorf("its timer is one more than the limit of %d timers: raise operators.MaxTimers, or cancel those that are not needed", p.maxTimers)
	}
	if at == p.now && p.firing {
		p.echoes++
	}
	if p.echoes > p.maxTimers {
		return fmt.Errorf("timers have set more than %d timers for the index at which they fire: set them later, or raise operators.MaxTimers", p.maxTimers)
	}
	return nil
}

// CancelTimer removes the key's timer for an index, if it has one.
func (k *Key[K, S, Out]) CancelTimer(at event.Index) {
	slot := k.slot()
	k.processor.timers.Cancel(slot.ID(), at)
}

// Forget sets State to its zero value and cancels the key's timers. Unless the
// handler goes on to set either, the key takes no more memory.
func (k *Key[K, S, Out]) Forget() {
	slot, p := k.slot(), k.processor
	var zero S
	k.State = zero
	p.timers.CancelAll(slot.ID())
	p.forgotten = true
}

// slot returns the slot that holds k. A Key that was kept from an earlier call
// would act on some other key, so that is refused.
func (k *Key[K, S, Out]) slot() *keyed.Slot[K, Key[K, S, Out]] {
	p := k.processor
	if p == nil || p.current == nil || &p.current.State != k {
		panic("a Key was used outside the handler that it was given to")
	}
	return p.current
}
