package source

import "github.com/braid/braid/internal/checkpoints/codec"

// sampledPlace returns the place after some rows as the first release of checkpoints
// saved it, with the checksum of only a sample of them.
func sampledPlace[T, I any](values []T, index []I, rows int) slicePlace {
	return slicePlace{rows, sampleSum(values, rows) ^ sampleSum(index, min(rows, len(index)))<<1, true}
}

// sampleSum is a checksum of about a thousand of the first n items, the last among
// them. It is 0 for values that may hold a map or a pointer.
func sampleSum[T any](items []T, n int) uint32 {
	if !codec.Plain[T]() {
		return 0
	}
	var sample []T
	for i := n - 1; i >= 0; i -= n/1024 + 1 {
		sample = append(sample, items[i])
	}
	return codec.ReleasedSum(&sample)
}
