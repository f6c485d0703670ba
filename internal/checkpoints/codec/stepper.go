package codec

import (
	"maps"
	"sync"
	"unsafe"
)

// The state of a user's window function may lie anywhere in one of braid's own, where
// no path is kept. So its outline goes by its type.

var (
	outlines sync.Map   // of a *plan to its blended *outline
	blending sync.Mutex // held while one is replaced
)

// stepperOf returns what is known of the initial states of a user's window function.
func stepperOf(p *plan) *outline {
	if p.sealed() {
		return nil
	}
	if in, known := outlines.Load(p); known {
		return in.(*outline)
	}
	return &outline{blended: true}
}

// noteStepper adds a fresh state to what is known of its type.
func noteStepper(p *plan, at unsafe.Pointer) {
	if p.sealed() {
		return
	}
	fresh := survey(p, at)
	blending.Lock()
	defer blending.Unlock()
	before := stepperOf(p)
	in := &outline{blended: true, settings: fresh.settings, held: fresh.held, types: maps.Clone(before.types)}
	for place, s := range before.settings {
		if now, known := in.settings[place]; !known || now.empty {
			put(&in.settings, place, s)
		}
	}
	for place, t := range before.held {
		if in.held[place] == nil {
			put(&in.held, place, t)
		}
	}
	for _, t := range fresh.types {
		if t != nil {
			in.learn(t)
		}
	}
	outlines.Store(p, in)
}
