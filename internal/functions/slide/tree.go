package slide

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
