package slide

// Sorted is a multiset of numbers that are not NaN, with access by rank. The
// zero value is empty.
type Sorted struct {
	root  node
	n     int     // the samples under root
	zeros int     // further samples that are 0 and take no memory
	spare []*node // kept from merges, for the next splits
}

func (s *Sorted) len() int { return s.n + s.zeros }

// at returns the sample of rank i, from 0.
func (s *Sorted) at(i int) float64 {
	if s.zeros > 0 {
		switch negative := s.root.below(0); {
		case i >= negative+s.zeros:
			i -= s.zeros
		case i >= negative:
			return 0
		}
	}
	return s.root.from(i)[0]
}

// neighbours returns the samples of ranks i and i+1.
func (s *Sorted) neighbours(i int) (lo, hi float64) {
	if s.zeros == 0 {
		if run := s.root.from(i); len(run) > 1 {
			return run[0], run[1]
		}
	}
	return s.at(i), s.at(i + 1)
}

// below returns the number of samples that are less than v.
func (s *Sorted) below(v float64) int {
	if v > 0 {
		return s.root.below(v) + s.zeros
	}
	return s.root.below(v)
}

// shortfall returns how far, in total, the samples below top-gap are below it.
// The level comes in two parts because one float64 would round it.
func (s *Sorted) shortfall(top, gap float64) float64 {
	return s.root.shortfall(top, gap) + float64(float64(s.zeros)*max(top-gap, 0))
}

func (s *Sorted) insert(v float64) {
	s.n++
	s.insertUnder(&s.root, v)
	if len(s.root.keys) > s.root.limit() {
		only := s.newNode()
		*only, s.root = s.root, *only
		s.root.keys = append(s.root.keys, only.top())
		s.root.children = append(s.root.children, child{only, s.n})
		s.split(&s.root, 0)
	}
}

// remove takes out one sample that equals v. There must be one.
func (s *Sorted) remove(v float64) {
	s.n--
	s.removeUnder(&s.root, v)
	if len(s.root.children) == 1 {
		only := s.root.children[0].node
		*only, s.root = s.root, *only
		s.recycle(only)
	}
}

// replace is remove(old) and insert(v).
func (s *Sorted) replace(old, v float64) {
	if s.root.leaf() {
		replace(s.root.keys, old, v)
		return
	}
	s.remove(old)
	s.insert(v)
}
