package vault

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCutAndEveryFlippedBitIsRefused(t *testing.T) {
	want := [][]byte{[]byte("first"), {}, []byte("third")}
	data := Append(nil, want)
	got, err := Decode(data)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	for i := range data {
		_, err := Decode(data[:i])
		assert.Error(t, err, i)
		for bit := range 8 {
			spoilt := bytes.Clone(data)
			spoilt[i] ^= 1 << bit
			_, err := Decode(spoilt)
			assert.Error(t, err, i)
		}
	}
}

// What is read, with its checksum made right, is written back the same.
func FuzzDecode(f *testing.F) {
	seed := Append(nil, [][]byte{[]byte("first"), {}})
	f.Add(seed[:len(seed)-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		data := binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.Checksum(body, castagnoli))
		if sections, err := Decode(data); err == nil {
			assert.Equal(t, data, Append(nil, sections))
		}
	})
}
