package codec

// memo holds the checksums of the targets that a digester has read.
//
// In a stream, a small target is read again for each value, since its memory may have
// been used again. A large one is more likely shared, and would make the work quadratic.
// The memo keeps those alive, so it keeps only the recent ones and those that came again.
type memo struct {
	current       map[ref]uint32 // of this value
	recent, older map[ref]uint32
	shared        map[ref]uint32
	read, kept    int // bytes in all, and of the recent targets
}

const (
	largeTarget = 16 << 10 // with all that it leads to
	recentBytes = 1 << 20
	maxShared   = 4096
)

func (m *memo) find(to ref) (sum uint32, known bool) {
	for _, sums := range [...]map[ref]uint32{m.current, m.shared} {
		if sum, known := sums[to]; known {
			return sum, true
		}
	}
	sum, known = m.recent[to]
	if !known {
		sum, known = m.older[to]
	}
	if known && len(m.shared) < maxShared {
		put(&m.shared, to, sum)
	}
	return sum, known
}

// sum returns the checksum of a target. If that is not known, read gives it, with the
// bytes that it has read.
func (m *memo) sum(to ref, read func() (sum uint32, bytes int)) uint32 {
	if sum, known := m.find(to); known {
		return sum
	}
	put(&m.current, to, 0) // for a cycle to find
	before := m.read
	sum, bytes := read()
	m.read += bytes + 16 // however few they are, it takes some work
	m.current[to] = sum
	if cost := m.read - before; cost >= largeTarget {
		put(&m.recent, to, sum)
		m.kept += cost
	}
	return sum
}

// next moves on to the stream's next value.
func (m *memo) next() {
	if len(m.current) > 64 { // clearing takes as long as the map has ever been
		m.current = nil
	}
	clear(m.current)
	if m.kept > recentBytes {
		m.recent, m.older, m.kept = nil, m.recent, 0
	}
}
