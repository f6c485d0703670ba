package lines

// Chunk is a run of whole lines that were read together. Chunks can be compared.
type Chunk struct{ k *chunk }

// Lines returns the chunk's lines, each ending in \n. Any goroutine may read them.
func (c Chunk) Lines() string { return c.k.lines }

// HasNUL reports whether some line holds a zero byte.
func (c Chunk) HasNUL() bool { return c.k.nuls }

// Chunk returns the chunk of the line that Next last returned.
func (c *Cursor) Chunk() Chunk { return Chunk{c.chunk} }

// Offset returns where in the lines of its chunk the cursor stands.
func (c *Cursor) Offset() int { return len(c.chunk.lines) - len(c.rest) }

// Take is Next for a line of a known length, in the same chunk, that has no zero byte.
// The line is good only until the chunk is given to [Cursor.Recycle], unless that is pinned.
func (c *Cursor) Take(length int) string {
	line := c.rest[:length]
	c.rest = c.rest[length+1:]
	c.Line++
	return line
}

// After returns the chunk that follows another, without moving. It never waits for a
// pipe or a growing file. If reading fails, Next says why when it gets there.
func (c *Cursor) After(chunk Chunk) (next Chunk, ok bool) {
	if chunk.k.next == nil && c.text.stored {
		chunk.k.next, _ = c.text.read(true)
	}
	return Chunk{chunk.k.next}, chunk.k.next != nil
}

// Enter moves from the end of a chunk to the start of the next, if that needs no wait.
func (c *Cursor) Enter() {
	if c.rest == "" {
		c.enter()
	}
}

func (c *Cursor) enter() {
	if _, ok := c.After(c.Chunk()); ok {
		_ = c.nextChunk() // which only fails to read
	}
}

// Pin keeps the chunk's text as it is for good, as Next does for every line that it returns.
func (c Chunk) Pin() { c.k.pinned = true }

// Recycle lets later chunks use the memory of one that every cursor has left, unless it is pinned.
// A file would otherwise make as much garbage as it has bytes.
func (c *Cursor) Recycle(chunk Chunk) {
	k := chunk.k
	if k.pinned || !c.text.stored {
		return
	}
	for _, memory := range k.memory {
		if cap(memory) == chunkSize {
			c.text.spare = append(c.text.spare, memory[:0])
		}
	}
	k.raw, k.lines, k.memory = "", "", [2][]byte{}
}
