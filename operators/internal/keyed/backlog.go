package keyed

import (
	"iter"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/queue"
)

// Backlog holds the events of all keys in the order they came, and chains those
// of each key together. The zero value is empty.
type Backlog[T any] struct {
	events queue.FIFO[Held[T]]
	popped uint64
}

// Held is an event in a [Backlog].
type Held[T any] struct {
	At    event.Index
	Value T
	Owner ID
	next  uint64
}

// Chain is one key's part of a [Backlog]. The zero value is empty.
type Chain struct {
	first, last uint64 // events are numbered from 1, in the order they came
}

// Empty reports whether the key has no event in the backlog.
func (c Chain) Empty() bool { return c.first == 0 }

// Len returns the number of events.
func (b *Backlog[T]) Len() int { return b.events.Len() }

// Oldest returns the first event. There must be one.
func (b *Backlog[T]) Oldest() *Held[T] { return b.events.At(0) }

func (b *Backlog[T]) numbered(n uint64) *Held[T] { return b.events.At(int(n - b.popped - 1)) }

// Push adds an event, to the backlog and to its owner's chain.
func (b *Backlog[T]) Push(c *Chain, owner ID, at event.Index, v T) {
	b.events.Push(Held[T]{At: at, Value: v, Owner: owner})
	n := b.popped + uint64(b.Len())
	if c.Empty() {
		c.first = n
	} else {
		b.numbered(c.last).next = n
	}
	c.last = n
}

// Pop removes and returns the oldest event, given the chain of its owner.
func (b *Backlog[T]) Pop(c *Chain) Held[T] {
	oldest := b.events.Pop()
	b.popped++
	c.first = oldest.next
	return oldest
}

// Of iterates over the events of a chain, from the oldest.
func (b *Backlog[T]) Of(c Chain) iter.Seq[*Held[T]] {
	return func(yield func(*Held[T]) bool) {
		for n := c.first; n != 0; {
			held := b.numbered(n)
			if !yield(held) {
				return
			}
			n = held.next
		}
	}
}
