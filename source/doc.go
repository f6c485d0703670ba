// Package source brings events into a pipeline.
//
// Stored data comes from slices ([Slice], [Indexed], [Timed], [Seconds]), an
// iterator ([Seq]) and files, one or many ([CSV], [JSONL], [Lines]). Live data
// comes from channels ([Chan], [Values]), a function that pushes ([Push]), a
// [Ticker] and a file that is still growing ([Follow]). The same operators serve both.
//
// Indexes must not decrease: by default a step back fails the run. For feeds
// that are out of order, silent or too fast, see [Lateness], [IdleTimeout],
// [OnArrival] and [DropOldest].
package source
