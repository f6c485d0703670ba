package slab

import (
	"strings"
	"unsafe"
)

// A text that is kept keeps its whole slab alive, so slabs are small, and a text
// that would fill much of one is allocated alone.
const textBytes, longText = 128, 48

// Texts copies short texts into slabs that a few of them share. The zero value is ready to use.
type Texts struct {
	slab *[textBytes]byte
	free int // bytes at its end
}

// Clone is [strings.Clone].
func (t *Texts) Clone(s string) string {
	if s == "" || len(s) > longText {
		return strings.Clone(s)
	}
	if len(s) > t.free {
		t.slab, t.free = new([textBytes]byte), textBytes
	}
	room := t.slab[textBytes-t.free:]
	t.free -= copy(room, s)
	return unsafe.String(&room[0], len(s))
}
