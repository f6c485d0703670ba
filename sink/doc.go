// Package sink takes events out of a pipeline.
//
// [Collect] keeps them in memory. [Func] and [Batches] call your function.
// [Chan], [Values] and [Seq] hand them to a goroutine of yours, and [Broadcast]
// to any number that come and go. Other sinks write CSV or JSON Lines, or draw a plot.
//
// A slow sink slows the pipeline. Only the result of Run says whether a sink got
// its whole stream. To name a sink, give it [stage.Stream.ReadBy].
package sink
