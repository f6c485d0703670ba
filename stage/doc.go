// Package stage runs pipelines. It owns the goroutines, channels, watermarks,
// cancellation and errors, so that an operator holds only its meaning.
//
// Wire sources, operators and sinks into a [Pipeline], then call
// [Pipeline.Run]. Each of them is a stage, with a goroutine. A [Stream] is a
// stage's output, and any number of stages may read it. Each reader gets an
// edge of its own, a channel of batches that holds a bounded number of
// events: about what the reader gets through in a fraction of a second.
//
// # Guarantees
//
//   - An event never waits for a batch to fill, and results never depend on
//     where batches were cut.
//   - A watermark W promises that no later event has an index below W. It passes
//     through stages that drop events.
//   - A slow reader slows its sources. A stream that nobody reads is discarded,
//     though a function of yours that makes it runs for as long as its inputs do.
//     A join that nobody reads holds nobody back.
//   - No graph deadlocks. When stages wait for each other in a loop, the
//     smallest full edge on the loop grows, up to [QueueLimit]. This covers waits
//     inside the pipeline: feed or read each channel of your own from its own
//     goroutine.
//   - The end of the input and [Pipeline.Drain] flush partial results.
//     Cancellation and errors do not.
//   - When all readers of a stage have finished early, it stops too. When all
//     sinks have, so does every live source.
//   - With [Checkpoints], a run goes on after a suspend or a kill with the same
//     bits.
//
// # Shapes
//
// Every built-in stage is written on one of these, and so is one of your own:
//
//   - [Source] brings events in, and [Resumable] can go on from a position.
//   - [Map] gives one output for each input, a batch at a time, and [MapEach] a
//     value at a time. [Filter] passes some on.
//   - [Process] has one input and emits what it likes, and [ProcessEach] does so an
//     event at a time.
//   - [Calls] and [Workers] run a function that may block.
//   - [New] has any number of inputs and outputs.
//   - [Sink] and [SinkWorkers] take events out.
//
// Under checkpoints each must say what it remembers; see [Remember]. Package
// [github.com/braid/braid/stage/stagetest] tests a stage of your own.
//
// The batches that a stage is given are lent: it may keep their values, but not
// their slices, and it must not write to them.
package stage
