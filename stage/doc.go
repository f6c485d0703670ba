// Package stage runs pipelines. It owns the goroutines, channels, watermarks,
// cancellation and errors, so that an operator holds only its meaning.
//
// Wire sources, operators and sinks into a [Pipeline], then call
// [Pipeline.Run]. Each of them is a stage: one goroutine. A [Stream] is a
// stage's output, and any number of stages may read it. Each reader gets an
// edge of its own, a typed channel of batches that holds a bounded number of
// events.
//
// # Guarantees
//
//   - An event never waits for a batch to fill, and results never depend on
//     where batches were cut.
//   - A watermark W promises that no later event has an index below W. It passes
//     through stages that drop events.
//   - A slow reader slows its sources. A stream that nobody reads is discarded,
//     though the stage that makes it runs for as long as its inputs do.
//   - No graph deadlocks. When stages wait for each other in a loop, the
//     smallest full edge on the loop grows, up to [QueueLimit]. This covers waits
//     inside the pipeline: feed or read each channel of your own from its own
//     goroutine.
//   - The end of the input and [Pipeline.Drain] flush partial results.
//     Cancellation and errors do not.
//   - When all readers of a stage have finished early, it stops too. When all
//     sinks have, so does every live source.
//
// # Shapes
//
// Every built-in stage is written on one of these, and so is one of your own:
//
//   - [Source] brings events in.
//   - [Map] gives one output for each input, a batch at a time.
//   - [Workers] does the same with a function that may block.
//   - [Process] has one input and emits what it likes.
//   - [New] has any number of inputs and outputs.
//   - [Sink] takes events out.
//
// The batches that a stage is given are lent: it may keep their values, but not
// their slices, and it must not write to them.
package stage
