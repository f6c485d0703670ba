package keyed

import (
	"slices"
	"sync/atomic"
)

// Groups sorts the rows of a batch by their slots, so that each key's rows can be
// worked on together, and different keys at once. The zero value is empty.
type Groups struct {
	groups []Group
	// Rows lists the rows group by group, each in its own order, once they are sorted.
	Rows []int32
	// Places is the inverse: where each row stands in Rows.
	Places []int32

	numbers []int32 // for each ID, the number of its group from 1, or 0
	claimed atomic.Int64
}

// Group is the rows of one slot: those in Rows[From:To].
type Group struct {
	ID       ID
	From, To int32
}

// Len returns the number of groups.
func (g *Groups) Len() int { return len(g.groups) }

// Reset makes way for another batch.
func (g *Groups) Reset() {
	for _, group := range g.groups {
		g.numbers[group.ID] = 0
	}
	g.groups, g.Places = g.groups[:0], g.Places[:0]
}

// Add adds the next row.
func (g *Groups) Add(id ID) {
	for int(id) >= len(g.numbers) {
		g.numbers = append(g.numbers, 0)
	}
	if g.numbers[id] == 0 {
		g.groups = append(g.groups, Group{ID: id})
		g.numbers[id] = int32(len(g.groups))
	}
	// Until the sort, To counts a group's rows and Places holds each row's group.
	number := g.numbers[id] - 1
	g.groups[number].To++
	g.Places = append(g.Places, number)
}

// Sort sets Rows and Places, by counting.
func (g *Groups) Sort() {
	var start int32
	for i := range g.groups {
		group := &g.groups[i]
		size := group.To
		group.From, group.To = start, start
		start += size
	}
	g.Rows = slices.Grow(g.Rows[:0], len(g.Places))[:len(g.Places)]
	for row, number := range g.Places {
		group := &g.groups[number]
		g.Rows[group.To], g.Places[row] = int32(row), group.To
		group.To++
	}
	g.claimed.Store(0)
}

// Claim returns some groups that no call has returned since the sort, or none if
// all are taken. The given number of workers may call it at once. Each gets many
// turns, so that one which starts late or has heavy keys holds up no other.
func (g *Groups) Claim(workers int) []Group {
	const turns = 32
	total := int64(len(g.groups))
	n := max(total/turns/int64(workers), 1)
	end := g.claimed.Add(n)
	return g.groups[min(end-n, total):min(end, total)]
}
