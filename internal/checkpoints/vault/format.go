package vault

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
)

// Version is the format that Append writes.
//
//	magic     "braid checkpoint\n"
//	version   4 bytes
//	sections  each its length in 8 bytes, and then its bytes
//	checksum  4 bytes: the CRC-32C of all that comes before
//
// Numbers are little-endian. Version 1 differs only in what its sections hold.
const Version = 2

const magic = "braid checkpoint\n"

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("it is damaged or cut off")
)

// Append appends a checkpoint to buf, which is empty.
func Append(buf []byte, sections [][]byte) []byte {
	size := len(magic) + 4 + 4
	for _, section := range sections {
		size += 8 + len(section)
	}
	buf = binary.LittleEndian.AppendUint32(append(slices.Grow(buf, size), magic...), Version)
	for _, section := range sections {
		buf = append(binary.LittleEndian.AppendUint64(buf, uint64(len(section))), section...)
	}
	return binary.LittleEndian.AppendUint32(buf, crc32.Checksum(buf, castagnoli))
}

// Decode checks a checkpoint and returns its sections, which lie in data.
func Decode(data []byte) (sections [][]byte, err error) {
	const head, tail = len(magic) + 4, 4
	if !bytes.HasPrefix([]byte(magic), data[:min(len(data), len(magic))]) {
		return nil, errors.New("it is not a checkpoint of braid")
	}
	if len(data) < head+tail {
		return nil, fmt.Errorf("%w: it has only %d bytes", errDamaged, len(data))
	}
	if version := versionOf(data); version < 1 || version > Version {
		return nil, fmt.Errorf("its format is version %d and this release reads up to version %d: a newer release wrote it", version, Version)
	}
	end := len(data) - tail
	if crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, fmt.Errorf("%w: its checksum is wrong", errDamaged)
	}
	for rest := data[head:end]; len(rest) > 0; {
		if len(rest) < 8 || binary.LittleEndian.Uint64(rest) > uint64(len(rest)-8) {
			return nil, fmt.Errorf("%w: a section runs past its end", errDamaged)
		}
		next := 8 + int(binary.LittleEndian.Uint64(rest))
		sections = append(sections, rest[8:next:next])
		rest = rest[next:]
	}
	return sections, nil
}

func versionOf(data []byte) int { return int(binary.LittleEndian.Uint32(data[len(magic):])) }
