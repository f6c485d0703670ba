// Package keyed is the engine of the keyed operators: a state for each key, in a
// [Table], and [Timers] that belong to keys.
//
// Nothing here follows the order of a hash. Keys are listed by their events and
// timers by their indexes, so what an operator emits is the same in every run.
//
// Both keep their records in pages and link them by number. A million keys are
// then a few thousand allocations, with no links for the collector to follow.
package keyed
