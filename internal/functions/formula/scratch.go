package formula

import "sync"

// Scratch hands out columns for the length of one run. It is borrowed, not kept
// in a state, since there may be a million states and only a few runs at a time.
type Scratch struct {
	columns []*[Longest]float64
	used    int
	length  int
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// Borrow returns scratch space for a run of n samples, at most [Longest].
func Borrow(n int) *Scratch {
	s := scratches.Get().(*Scratch)
	s.used, s.length = 0, n
	return s
}

// Column returns room for one number a sample. Its contents are arbitrary.
func (s *Scratch) Column() []float64 {
	if s.used == len(s.columns) {
		s.columns = append(s.columns, new([Longest]float64))
	}
	s.used++
	return s.columns[s.used-1][:s.length]
}

// Return gives the space back, with all its columns.
func (s *Scratch) Return() { scratches.Put(s) }

// Pool lends columns of any type. The states of one function share one. The
// zero value is ready for use.
type Pool[T any] struct{ pool sync.Pool }

// Get returns a column, whose contents are arbitrary.
func (p *Pool[T]) Get() *[Longest]T {
	if column, ok := p.pool.Get().(*[Longest]T); ok {
		return column
	}
	return new([Longest]T)
}

// Put gives a column back.
func (p *Pool[T]) Put(column *[Longest]T) { p.pool.Put(column) }
