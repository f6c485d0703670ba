// Package keyed is the engine of every operator that keeps a state for each key.
//
// An operator gives it a [Rule]: what happens to one key on an event, a timer, a
// silence and the end. The engine does the rest: the table of keys, expiry, timers,
// held events, limits, cancellation, workers and saving. Most operators then call
// [One] or [Two]. One that cuts its input in a way of its own, as bars do, makes an
// [Engine] and calls its Feed and Tick from a step.
//
// # Time
//
// Handlers run in index order. What falls due at an index t comes after every event at t:
// first timers, in the order they were set, then held events, then idle keys. Nothing
// follows the order of a hash, so what an operator emits is the same in every run.
//
// # Workers
//
// The keys are shared out over shards, each a whole engine for one goroutine. With one
// worker there is one, which emits directly. With more, each logs what its handlers did,
// and a merge replays the logs in the order that one worker would have taken. So a
// handler must touch nothing but its key and the Rule that it came from.
//
// # Saving
//
// A checkpoint holds only the keys that a handler has been called for since the last; see
// ledger.go. So a handler must change no other key's state in a way that a restart needs.
//
// # Types
//
// Only rule.go, replies.go, wire.go, find.go, keysOf and the trails are generic. They check the types, and all below
// them moves memory by its address; see package untyped.
package keyed
