// Package sink takes events out of a pipeline.
//
// [Collect] keeps them in memory. [Func], [Each] and [Batches] call your function.
// [Chan], [Values] and [Seq] hand them to a goroutine of yours, and [Broadcast]
// to any number that come and go. [Latest] keeps a table for them to read. [CSV] and [JSONL] write files, and [Plot] draws one.
//
// A slow sink slows the pipeline. Only the result of Run says whether a sink got
// its whole stream. To name a sink, give it [stage.Stream.ReadBy].
//
// With checkpoints, [Collect], a file with [Append], files that roll, as with [RollHourly], and the destination
// of [Transactions] get each event exactly once. Functions, channels and writers get it once across a
// suspend, and may get it again after a kill. A file that is replaced, and a plot, cannot resume.
package sink
