package keyed

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/braid/braid/internal/base/untyped"
)

// Most keys are a number or a short text, and calling the runtime to hash and compare those
// would be half the cost of a cheap operator. So they are taken as two words, and mixed by
// multiplying, as in wyhash. The secrets keep anyone from choosing keys that collide.

var secrets = [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64() | 1}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func hashPair(a, b uint64, length int) uint32 {
	return uint32(mix(mix(a^secrets[0], b^secrets[1])^uint64(length), secrets[2]) >> 16)
}

// isShort reports whether two words, which may overlap, cover a text.
func isShort(s string) bool { return uint(len(s)-8) <= 8 }

func wordAt(s string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:])
}

func halfAt(s string, i int) uint64 {
	return uint64(binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), i))[:]))
}

func hashWords(_ maphash.Seed, keys untyped.Field, hashes []uint32) {
	for i := range hashes {
		word := *(*uint64)(unsafe.Add(keys.First, uintptr(i)*keys.Stride))
		hashes[i] = hashPair(word, word, 0)
	}
}

func hashStrings(seed maphash.Seed, keys untyped.Field, hashes []uint32) {
	for i := range hashes {
		switch s := *(*string)(unsafe.Add(keys.First, uintptr(i)*keys.Stride)); {
		case isShort(s):
			hashes[i] = hashPair(wordAt(s, 0), wordAt(s, len(s)-8), len(s))
		case uint(len(s)-4) < 4:
			hashes[i] = hashPair(halfAt(s, 0), halfAt(s, len(s)-4), len(s))
		case len(s) < 4:
			var word uint64
			for j := range len(s) {
				word = word<<8 | uint64(s[j])
			}
			hashes[i] = hashPair(word, word, len(s))
		case len(s) <= 32:
			front := mix(wordAt(s, 0)^secrets[2], wordAt(s, 8)^secrets[0])
			hashes[i] = hashPair(wordAt(s, len(s)-16)^front, wordAt(s, len(s)-8), len(s))
		default:
			hashes[i] = uint32(maphash.String(seed, s))
		}
	}
}

// sameShort reports whether two texts are short and equal.
func sameShort(a, b string) bool {
	return len(a) == len(b) && isShort(a) && wordAt(a, 0)^wordAt(b, 0)|(wordAt(a, len(a)-8)^wordAt(b, len(a)-8)) == 0
}
