package vault

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encoded(t testing.TB, sections [][]byte) []byte {
	var file bytes.Buffer
	size, err := Encode(&file, sections)
	require.NoError(t, err)
	require.EqualValues(t, file.Len(), size)
	return file.Bytes()
}

func TestEveryCutAndEveryFlippedBitIsRefused(t *testing.T) {
	want := [][]byte{[]byte("first"), {}, []byte("third")}
	data := encoded(t, want)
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
	seed := encoded(f, [][]byte{[]byte("first"), {}})
	f.Add(seed[:len(seed)-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		data := binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.Checksum(body, castagnoli))
		if sections, err := Decode(data); err == nil {
			assert.Equal(t, data, encoded(t, sections))
		}
	})
}
