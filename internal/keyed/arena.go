package keyed

import "math"

// ID numbers a slot or a timer. 0 stands for none.
type ID int32

// Most is how many keys or timers an ID can number.
const Most = math.MaxInt32 - 1

const pageSize = 64

// numbers hands out the IDs of records that lie in pages.
type numbers struct {
	free []ID
	top  ID // the highest so far
}

// take returns an ID that is not in use.
func (n *numbers) take() (id ID) {
	if last := len(n.free) - 1; last >= 0 {
		id, n.free = n.free[last], n.free[:last]
		return id
	}
	n.top++
	return n.top
}

// timerArena holds timers by number.
type timerArena struct {
	numbers numbers
	pages   []*[pageSize]timer
}

func (a *timerArena) at(id ID) *timer { return &a.pages[uint32(id)/pageSize][uint32(id)%pageSize] }

// take returns the number of a timer that is zero.
func (a *timerArena) take() ID {
	id := a.numbers.take()
	if int(id)/pageSize == len(a.pages) {
		a.pages = append(a.pages, new([pageSize]timer))
	}
	return id
}

func (a *timerArena) release(id ID) {
	*a.at(id) = timer{}
	a.numbers.free = append(a.numbers.free, id)
}
