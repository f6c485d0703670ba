package keyed

import (
	"iter"
	"math/bits"
)

// changes is what a table knows of its keys since they were last saved. It is empty, and
// nothing is noted, until they have been.
type changes struct {
	changed []uint64   // a word for each page, with a bit for each slot that was used or freed
	records []recordID // for each slot, its latest record
}

// noteUse is for a slot that may have changed.
func (c *changes) noteUse(id ID) {
	if page := uint32(id) / pageSize; page < uint32(len(c.changed)) {
		c.changed[page] |= 1 << (uint32(id) % pageSize)
	}
}

// cover extends the notes to every page. Slots that had none count as changed.
func (t *table) cover() {
	for len(t.changed) < len(t.pages) {
		t.changed = append(t.changed, 1<<pageSize-1)
	}
	t.records = append(t.records, make([]recordID, len(t.pages)*pageSize-len(t.records))...)
}

// noteSaved says where a slot is saved as it is now.
func (t *table) noteSaved(id ID, record recordID) {
	if int(id) >= len(t.records) {
		t.cover()
	}
	t.changed[id/pageSize] &^= 1 << (id % pageSize)
	t.records[id] = record
}

// used iterates over the slots that were noted.
func (c *changes) used() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for page, word := range c.changed {
			for ; word != 0; word &= word - 1 {
				if !yield(ID(page*pageSize + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// holdsKey reports whether a slot is that of a key.
func (t *table) holdsKey(id ID) bool {
	return id != 0 && t.slotAt(id).id == id && t.slotAt(id).prev != detached
}
