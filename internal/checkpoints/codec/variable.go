package codec

import (
	"reflect"
	"slices"
	"sync"
)

// Variable is all that one stage remembers, as a user's state.
type Variable struct {
	pointer any
	initial func() *Initial
}

// Successor is a state of braid's whose saved form has taken the place of others.
type Successor interface {
	// LoadEarlier loads a form that was saved under another layout.
	LoadEarlier(d *Decoder)
}

// NewVariable returns the Variable that a pointer leads to. It is surveyed at its first use,
// which must come before the run changes it.
func NewVariable(pointer any) *Variable {
	return &Variable{pointer, sync.OnceValue(func() *Initial { return Survey(pointer) })}
}

// Check reports why it could not be saved.
func (v *Variable) Check() error { return CheckState(v.pointer, v.initial()) }

// Layout describes its saved form.
func (v *Variable) Layout() string { return Layout(reflect.TypeOf(v.pointer).Elem()) }

// Fits reports why it could not load what was saved with a layout, as far as that tells.
func (v *Variable) Fits(saved string, with *Evolution) error {
	if _, succeeds := v.pointer.(Successor); succeeds {
		return nil
	}
	return with.Fits(saved, reflect.TypeOf(v.pointer).Elem())
}

// Append saves it onto the end of buf.
func (v *Variable) Append(buf []byte) ([]byte, error) {
	return AppendState(buf, v.pointer, v.initial())
}

// Load loads what was saved with a layout.
func (v *Variable) Load(layout string, data []byte, with *Evolution) error {
	if successor, ok := v.pointer.(Successor); ok && layout != v.Layout() {
		return with.Decode(data, successor.LoadEarlier)
	}
	return with.UnmarshalState(data, v.pointer, v.initial())
}

// Footprint tells whether it has changed; see the function of that name.
func (v *Variable) Footprint() uint32 { return Footprint(v.pointer) }

// Pointer returns the pointer that it was made of.
func (v *Variable) Pointer() any { return v.pointer }

// HasLock reports whether a user's type holds a lock, which shows that other goroutines
// use its values.
func HasLock(t reflect.Type) bool {
	return slices.ContainsFunc(planFor(t).reach(), func(p *plan) bool { return (p.locked || p.isLock()) && !p.own })
}

// Immutable reports whether a function that is given a value of a type can change only its copy.
func Immutable(t reflect.Type) bool { return planFor(t).flat }
