package keyed

import (
	"fmt"
	"hash/maphash"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/internal/base/untyped"
)

func hashesOf[K comparable](key func(i int) K) []uint32 {
	keys, hashes := make([]K, 1<<16), make([]uint32, 1<<16)
	for i := range keys {
		keys[i] = key(i)
	}
	keysOf[K]().hash(maphash.MakeSeed(), untyped.SliceOf(untyped.TypeOf[K](), keys).Field(0), hashes)
	return hashes
}

// The low bits choose a cell, and the high ones a shard.
func TestRegularKeysSpread(t *testing.T) {
	all := map[string][]uint32{
		"counted": hashesOf(func(i int) int { return i }),
		"strided": hashesOf(func(i int) uint64 { return uint64(i) << 40 }),
	}
	for _, format := range []string{"%x", "sensor-%d", "%016d", "%d-has-a-long-end-in-common"} {
		all[format] = hashesOf(func(i int) string { return fmt.Sprintf(format, i) })
	}
	for name, hashes := range all {
		low, high := map[uint32]bool{}, map[uint32]bool{}
		for _, hash := range hashes {
			low[hash&0xffff], high[hash>>16] = true, true
		}
		// Random hashes would take 63% of as many places.
		assert.Greater(t, min(len(low), len(high)), len(hashes)*55/100, name)
	}
}

func TestShortTextsDifferInAnyByte(t *testing.T) {
	for n := 8; n <= 16; n++ {
		text := strings.Repeat("a", n)
		assert.True(t, sameShort(text, strings.Clone(text)))
		assert.False(t, sameShort(text, text+"a"))
		for i := range n {
			assert.False(t, sameShort(text, text[:i]+"b"+text[i+1:]))
		}
	}
}
