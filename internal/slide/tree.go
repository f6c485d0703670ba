package slide

import "slices"

// The most keys in a node. Every node but the root has over a quarter as many.
const (
	leafKeys   = 256
	branchKeys = 32
)

// node is a node of a B+ tree that counts its samples.
type node struct {
	keys     []float64 // ascending: a leaf's samples, or the highest under each child
	children []child   // empty in a leaf
	deficit  float64   // Σ(top - x) over the samples, if known
	known    bool
}

type child struct {
	*node
	n int // the samples under it
}

func (t *node) leaf() bool   { return len(t.children) == 0 }
func (t *node) top() float64 { return t.keys[len(t.keys)-1] }

func (t *node) limit() int {
	if t.leaf() {
		return leafKeys
	}
	return branchKeys
}

func (t *node) count() int {
	if t.leaf() {
		return len(t.keys)
	}
	return total(t.children)
}

func total(children []child) (n int) {
	for _, c := range children {
		n += c.n
	}
	return n
}

// route returns the first child that holds a sample of at least v, or the last.
func (t *node) route(v float64) int { return search(t.keys[:len(t.keys)-1], v) }

// from returns the sample of rank i and those after it in the same leaf.
func (t *node) from(i int) []float64 {
	for !t.leaf() {
		c := t.children
		for ; i >= c[0].n; c = c[1:] {
			i -= c[0].n
		}
		t = c[0].node
	}
	return t.keys[i:]
}

func (t *node) below(v float64) (n int) {
	for !t.leaf() {
		i := t.route(v)
		n += total(t.children[:i])
		t = t.children[i].node
	}
	return n + search(t.keys, v)
}

// shortfall is [Sorted.shortfall]. It adds only terms that are not negative,
// and recomputes a changed node's deficit from its parts, so nothing drifts.
func (t *node) shortfall(top, gap float64) (sum float64) {
	for i, k := range t.keys {
		short := top - k - gap
		switch {
		case t.leaf() && short < 0:
			return sum
		case t.leaf():
			sum += short
		case short < 0:
			return sum + t.children[i].shortfall(top, gap)
		default:
			c := t.children[i]
			if !c.known {
				c.deficit, c.known = c.shortfall(k, 0), true
			}
			sum += float64(float64(c.n)*short) + c.deficit
		}
	}
	return sum
}

func (s *Sorted) insertUnder(t *node, v float64) {
	t.known = false
	if t.leaf() {
		t.keys = insert(t.keys, v)
		return
	}
	i := t.route(v)
	c := &t.children[i]
	s.insertUnder(c.node, v)
	c.n++
	t.keys[i] = c.top()
	if len(c.keys) > c.limit() {
		s.split(t, i)
	}
}

func (s *Sorted) removeUnder(t *node, v float64) {
	t.known = false
	if t.leaf() {
		t.keys = remove(t.keys, v)
		return
	}
	i := t.route(v)
	c := &t.children[i]
	s.removeUnder(c.node, v)
	c.n--
	t.keys[i] = c.top()
	if len(c.keys) <= c.limit()/4 {
		s.merge(t, min(i, len(t.children)-2))
	}
}

// split moves the upper half of t's child i to a new child after it.
func (s *Sorted) split(t *node, i int) {
	lower, upper := t.children[i].node, s.newNode()
	half := len(lower.keys) / 2
	upper.keys = append(slices.Grow(upper.keys, lower.limit()+1), lower.keys[half:]...)
	lower.keys = lower.keys[:half]
	if !lower.leaf() {
		upper.children = append(upper.children, lower.children[half:]...)
		lower.children = slices.Delete(lower.children, half, len(lower.children))
	}
	lower.known = false
	t.keys = slices.Insert(t.keys, i, lower.top())
	t.children = slices.Insert(t.children, i+1, child{upper, upper.count()})
	t.children[i].n = lower.count()
}

// merge joins t's children i and i+1, and splits the result if it is too large.
func (s *Sorted) merge(t *node, i int) {
	lower, upper := &t.children[i], t.children[i+1]
	lower.keys = append(lower.keys, upper.keys...)
	lower.children = append(lower.children, upper.children...)
	lower.n += upper.n
	lower.known = false
	t.keys = slices.Delete(t.keys, i, i+1)
	t.children = slices.Delete(t.children, i+1, i+2)
	s.recycle(upper.node)
	if len(lower.keys) > lower.limit() {
		s.split(t, i)
	}
}

// newNode returns an empty node.
func (s *Sorted) newNode() *node {
	last := len(s.spare) - 1
	if last < 0 {
		return new(node)
	}
	t := s.spare[last]
	s.spare = slices.Delete(s.spare, last, last+1)
	return t
}

// recycle keeps a node that has left the tree, unless the tree has shrunk far.
func (s *Sorted) recycle(t *node) {
	clear(t.children)
	*t = node{keys: t.keys[:0], children: t.children[:0]}
	s.spare = append(s.spare, t)
	if enough := 8 + s.n/leafKeys; len(s.spare) > enough {
		s.spare = slices.Delete(s.spare, enough, len(s.spare))
	}
}
