package keyed

import "math"

// ID numbers a slot or a timer. 0 stands for none.
type ID int32

// Most is how many keys or timers an ID can number.
const Most = math.MaxInt32 - 1

const pageSize = 64

// arena holds records by number. A record never moves, so a user's state may
// point into itself, as a strings.Builder does.
type arena[T any] struct {
	pages []*[pageSize]T
	free  []ID
	top   ID // the highest number given out
}

func (a *arena[T]) at(id ID) *T { return &a.pages[uint32(id)/pageSize][uint32(id)%pageSize] }

// take returns the number of a record that holds the zero value.
func (a *arena[T]) take() ID {
	if n := len(a.free); n > 0 {
		id := a.free[n-1]
		a.free = a.free[:n-1]
		return id
	}
	a.top++
	if int(a.top)/pageSize == len(a.pages) {
		a.pages = append(a.pages, new([pageSize]T))
	}
	return a.top
}

// release gives a record back.
func (a *arena[T]) release(id ID) {
	var zero T
	*a.at(id) = zero
	a.free = append(a.free, id)
}
