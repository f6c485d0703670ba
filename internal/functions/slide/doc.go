// Package slide keeps sliding windows for package window.
//
// # Aggregates
//
// Sums, moments and extrema never subtract a sample that leaves, so it leaves
// no trace. The samples are cut into blocks. A window is a tail of the previous
// block followed by all of the current one:
//
//	previous  a b c d | e f      current
//	window        c d   e f
//
// The current block has one running aggregate. When its first sample is about
// to leave, one backward pass turns it into the aggregates of all its tails,
// and a new block begins. Each output is then one tail joined with the running
// aggregate, which is amortised O(1). Blocks follow the samples, never the
// calls that bring them, so the rounding is the same however the input is cut.
//
// The first sample of the current block is the pivot. It lies in every window
// until the next block begins, so moments taken about it cancel little, and are
// exactly 0 in a constant window.
//
// A [Kernel] holds the arithmetic of one statistic, and [Aggregate] slides it. A
// kernel may add a loop over part of a block (a scan), and for short windows a
// routine over many whole blocks (a sweep). All give the bits of single steps.
//
// # Order statistics
//
// [Ordered] keeps the window's samples in a [Sorted], a counted B+ tree that is
// one sorted array while the window is small. [Ranks] and [Deviations] need no
// order in a short window, and go over its samples for each result. [Quantiles]
// needs only the two samples at one rank, and keeps a long count window in two heaps.
//
// # Saved form
//
// An aggregate saves its cells as they are, since the samples behind the tails
// are gone. An order statistic saves its samples, oldest first.
//
// # The same bits everywhere
//
// Every product that feeds a sum is written float64(a*b), which forbids a fused
// multiply-add. The assembly rounds exactly as the Go code beside it does. It
// runs where the processor has AVX2, and the build tag purego leaves it out.
package slide
