package parquet_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/braid/braid/connectors/parquet"
)

type valueRow struct {
	Value float64 `parquet:"value"`
}

// libraryFile returns a file of the values 1, 2 and 3, as the library writes it.
func libraryFile(t *testing.T, opts ...pq.WriterOption) []byte {
	var file bytes.Buffer
	require.NoError(t, pq.Write(&file, []valueRow{{1}, {2}, {3}}, opts...))
	return file.Bytes()
}

func readBytes(t *testing.T, data []byte) ([]float64, error) {
	path := tempFile(t)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	got, err := readColumn(t, parquet.File{Path: path}, "value")
	return got.Values(), err
}

func TestAKeyOfTheMetadataNeedsNoValue(t *testing.T) {
	// In Thrift, 0x18 and a length begin the next field that is a string.
	const key, value = "\x18\x04flag", "\x18\x05value"
	data := libraryFile(t, pq.KeyValueMetadata("flag", "value"))
	require.Equal(t, 1, bytes.Count(data, []byte(key+value)))
	data = bytes.Replace(data, []byte(key+value), []byte(key), 1)
	footerSize := data[len(data)-8:]
	binary.LittleEndian.PutUint32(footerSize, binary.LittleEndian.Uint32(footerSize)-uint32(len(value)))

	got, err := readBytes(t, data)
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 2, 3}, got)
}
