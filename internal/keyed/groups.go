package keyed

import "slices"

// groups sorts the rows of a batch by their slots, so that each key's rows can be
// worked on together. The zero value is empty.
type groups struct {
	list []group
	// rows lists the rows group by group, each in its own order, once they are sorted.
	rows []int32
	// places is the inverse: where each row stands in rows.
	places []int32

	numbers []int32 // for each ID, the number of its group from 1, or 0
}

// group is the rows of one slot: those in rows[from:to].
type group struct {
	id       ID
	from, to int32
}

// reset makes way for another batch.
func (g *groups) reset() {
	for _, group := range g.list {
		g.numbers[group.id] = 0
	}
	g.list, g.places = g.list[:0], g.places[:0]
}

// add adds the next row.
func (g *groups) add(id ID) {
	for int(id) >= len(g.numbers) {
		g.numbers = append(g.numbers, 0)
	}
	if g.numbers[id] == 0 {
		g.list = append(g.list, group{id: id})
		g.numbers[id] = int32(len(g.list))
	}
	// Until the sort, "to" counts a group's rows and places holds each row's group.
	number := g.numbers[id] - 1
	g.list[number].to++
	g.places = append(g.places, number)
}

// sort sets rows and places, by counting.
func (g *groups) sort() {
	var start int32
	for i := range g.list {
		group := &g.list[i]
		size := group.to
		group.from, group.to = start, start
		start += size
	}
	g.rows = slices.Grow(g.rows[:0], len(g.places))[:len(g.places)]
	for row, number := range g.places {
		group := &g.list[number]
		g.rows[group.to], g.places[row] = int32(row), group.to
		group.to++
	}
}
