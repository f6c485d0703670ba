package codec

import "hash/crc32"

// ReleasedSum returns the checksum of a value's saved form as the first release of
// checkpoints wrote it, with each zone under its bare name. Its checkpoints hold such
// sums. The value must be [Plain].
func ReleasedSum(v any) uint32 {
	e := Encoder{asReleased: true}
	Put(&e, v)
	return crc32.ChecksumIEEE(e.buf)
}
