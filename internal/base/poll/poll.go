// Package poll lets a loop over a batch notice that its stage is to stop, so that a
// slow function of the user's does not keep a cancelled run waiting.
//
// A loop that ends early leaves its results unfinished. Nobody gets them: a stage that
// is to stop sends no more.
//
// A look at the context also shows that the stage is getting on, so that one which is slow
// over a large batch does not pass for stuck.
package poll

import (
	"context"
	"iter"
	"sync/atomic"
)

// Context is the context of a stage's function.
type Context struct {
	context.Context
	// Asked says that somebody has looked at the stage since Moved was last called.
	// Reading the clock at every step would cost too much.
	Asked atomic.Bool
	Moved func()
}

// Of returns ctx as a Context, and what that wraps. A loop that looks at every event uses those
// two, which costs less than [Going].
func Of(ctx context.Context) (*Context, context.Context) {
	if c, ok := ctx.(*Context); ok {
		return c, c.Context
	}
	return &Context{Context: ctx}, ctx
}

// Answer notes that a loop has got on. Call it if Asked is set.
func (c *Context) Answer() {
	c.Asked.Store(false)
	c.Moved()
}

// Going notes that a loop has got on, and reports whether it is to go on.
func Going(ctx context.Context) bool {
	c, ok := ctx.(*Context)
	if ok {
		if c.Asked.Load() {
			c.Answer()
		}
		ctx = c.Context
	}
	return ctx.Err() == nil
}

// Every is how many calls go by between two looks at the context. Looking at each
// would cost as much as a cheap function.
const Every = 16

// Live reports whether a loop is to go on with call i.
func Live(ctx context.Context, i int) bool { return i%Every != Every-1 || Going(ctx) }

// Piece is how many events go to a function that takes many at once.
const Piece = 1024

// Pieces iterates over the ranges [from, to) that make up [0, n), until ctx ends.
func Pieces(ctx context.Context, n int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from := 0; from < n && (from == 0 || Going(ctx)); from += Piece {
			if !yield(from, min(from+Piece, n)) {
				return
			}
		}
	}
}
