package slide

import "math"

// heap holds keys with the lowest on top, and knows where each sample is. A node
// has four children, which halves the levels that a key moves through.
type heap struct {
	keys  []key   // followed by at least three of noKey, so that children come in fours
	slots []int32 // the place in the window's ring of the sample behind each key
	side  int32   // added to twice a key's place, in a [places]
}

// places says for each slot of a window's ring which heap holds its key, and where.
type places []int32

const (
	fanOut = 4
	noKey  = key(math.MaxInt64)
)

func (h *heap) put(where places, i int, k key, slot int32) {
	h.keys[i], h.slots[i], where[slot] = k, slot, int32(2*i)+h.side
}

// up puts a key at the place i, or above it.
func (h *heap) up(where places, i int, k key, slot int32) {
	for i > 0 {
		parent := int(uint(i-1) / fanOut)
		if h.keys[parent] <= k {
			break
		}
		h.put(where, i, h.keys[parent], h.slots[parent])
		i = parent
	}
	h.put(where, i, k, slot)
}

// down puts a key at the place i, or below it. It finds the lowest child by
// arithmetic, since a branch on that cannot be predicted.
func (h *heap) down(where places, i int, k key, slot int32) {
	for first := fanOut*i + 1; first < len(h.slots); first = fanOut*i + 1 {
		c := (*[fanOut]key)(h.keys[first:])
		left, right := min(c[0], c[1]), min(c[2], c[3])
		lowest := min(left, right)
		if k <= lowest {
			break
		}
		a, b := bit(c[1] < c[0]), 2+bit(c[3] < c[2])
		child := first + a + (b-a)&-bit(right < left)
		h.put(where, i, lowest, h.slots[child])
		i = child
	}
	h.put(where, i, k, slot)
}

func (h *heap) push(where places, k key, slot int32) {
	h.slots = append(h.slots, slot)
	for len(h.keys) < len(h.slots)+fanOut-1 {
		h.keys = append(h.keys, noKey)
	}
	h.up(where, len(h.slots)-1, k, slot)
}

// pop removes the top key.
func (h *heap) pop(where places) (key, int32) {
	last := len(h.slots) - 1
	top, topSlot, k, slot := h.keys[0], h.slots[0], h.keys[last], h.slots[last]
	h.keys[last], h.slots = noKey, h.slots[:last]
	if last > 0 {
		h.down(where, 0, k, slot)
	}
	return top, topSlot
}
