package source

import (
	"reflect"

	"github.com/braid/braid/internal/checkpoints/codec"
)

// sampledPlace returns the place after some rows as the first release of checkpoints
// saved it, with the checksum of only a sample of them.
func sampledPlace(values, index list, rows int) slicePlace {
	return slicePlace{rows, sampleSum(values, rows) ^ sampleSum(index, min(rows, index.Len()))<<1, true}
}

// sampleSum is a checksum of about a thousand of the first n items, the last among
// them. It is 0 for values that may hold a map or a pointer.
func sampleSum(items list, n int) uint32 {
	if !items.plain() {
		return 0
	}
	t := items.Type().Reflect
	sample := reflect.New(reflect.SliceOf(t)).Elem()
	for i := n - 1; i >= 0; i -= n/1024 + 1 {
		sample.Set(reflect.Append(sample, reflect.NewAt(t, items.At(i)).Elem()))
	}
	return codec.ReleasedSum(sample.Addr().Interface())
}
