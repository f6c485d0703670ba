package codec

import (
	"fmt"
	"unsafe"
)

// maxDepth bounds the nesting of pointers, slices and maps, so that neither a
// slice that holds itself nor damaged data can exhaust the stack.
const maxDepth = 100_000

// walk is what saving and loading both keep track of.
type walk struct {
	err     error
	depth   int
	targets targets
	initial *Initial // of the user's state that is under way, or nil
}

// Fail records an error, unless it is nil or there is one already.
func (w *walk) Fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Err returns the first error.
func (w *walk) Err() error { return w.err }

// descend reports whether the walk may go one level down. If so, the caller
// calls ascend afterwards.
func (w *walk) descend() bool {
	if w.depth == maxDepth {
		w.Fail(fmt.Errorf("the value is nested more than %d deep", maxDepth))
	}
	if w.err != nil {
		return false
	}
	w.depth++
	return true
}

func (w *walk) ascend() { w.depth-- }

// target is a value that a pointer leads to.
type target struct {
	at   unsafe.Pointer
	plan *plan
}

// targets numbers the values that pointers have led to within the current Put
// or Get. Most have a few, for which a search beats a map.
type targets struct {
	all []target
	scope
}

type scope struct {
	first int            // where the current Put's targets begin in all
	index map[target]int // made once it has many
}

const fewTargets = 16

func (t *targets) open() (outer scope) {
	outer, t.scope = t.scope, scope{first: len(t.all)}
	return outer
}

func (t *targets) close(outer scope) { t.all, t.scope = t.all[:t.first], outer }

func (t *targets) current() []target { return t.all[t.first:] }

func (t *targets) find(wanted target) (number int, found bool) {
	if t.index != nil {
		number, found = t.index[wanted]
		return number, found
	}
	for i, known := range t.current() {
		if known == wanted {
			return i, true
		}
	}
	return 0, false
}

func (t *targets) add(next target) {
	t.all = append(t.all, next)
	current := t.current()
	switch {
	case t.index != nil:
		t.index[next] = len(current) - 1
	case len(current) > fewTargets:
		t.index = map[target]int{}
		for i, known := range current {
			t.index[known] = i
		}
	}
}
