package decode

import (
	"bytes"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPageGetsOnlyTheRoomThatItsHeaderAsksFor(t *testing.T) {
	plain := bytes.Repeat([]byte("braid"), 1<<20)
	for _, codec := range []format.CompressionCodec{format.Snappy, format.Gzip, format.Brotli, format.Zstd, format.Lz4Raw} {
		stored, err := pq.LookupCompressionCodec(codec).Encode(nil, plain)
		require.NoError(t, err)
		p := pages{codec: codec}
		_, err = p.decompress(stored, 100)
		assert.Error(t, err, codec)
		assert.Less(t, cap(p.plain), 1000, codec)

		got, err := p.decompress(stored, len(plain))
		require.NoError(t, err, codec)
		assert.True(t, bytes.Equal(plain, got), codec)
	}
}
