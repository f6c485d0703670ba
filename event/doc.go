// Package event holds the data that travels through a pipeline.
//
// An [Event] is a value at an [Index]. An index is a row number, a tick count
// or a time; its [Kind] says which. Along a stream, indexes never decrease and
// often repeat. Events travel in runs, each a [Batch].
//
// [Pair], [Tagged], [Keyed], [Row] and [Bar] are the values that operators
// make. A [Quote] is the top of an order book.
package event
