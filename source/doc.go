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
//
// With checkpoints, stored data, a followed file and a ticker go on from their place.
// Channels and [Push] bring new events in each run, and a reader or a pipe is refused.
package source
