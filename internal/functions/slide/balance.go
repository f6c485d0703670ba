package slide

import "slices"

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
