// Package poll lets a loop over a batch notice that its stage is to stop, so that a
// slow function of the user's does not keep a cancelled run waiting.
//
// A loop that ends early leaves its results unfinished. Nobody gets them: a stage that
// is to stop sends no more.
package poll

import (
	"context"
	"iter"
)

// Every is how many calls go by between two looks at the context. Looking at each
// would cost as much as a cheap function.
const Every = 16

// Live reports whether a loop is to go on with call i.
func Live(ctx context.Context, i int) bool { return i%Every != Every-1 || ctx.Err() == nil }

// Piece is how many events go to a function that takes many at once.
const Piece = 1024

// Pieces iterates over the ranges [from, to) that make up [0, n), until ctx ends.
func Pieces(ctx context.Context, n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < n && (from == 0 || ctx.Err() == nil); from += Piece {
			if !yield(from, min(from+Piece, n)) {
				return
			}
		}
	}
}
