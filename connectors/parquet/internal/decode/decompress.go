package decode

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// The library's own codecs are not used. They make as much room as the compressed
// bytes ask for, so one damaged length could take all memory.

var errLongPage = errors.New("a page holds more than its header says")

// zstdDecoder is safe for concurrent use, and has no goroutines.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// decompress fills dst, or its start, and returns how many bytes that took.
func decompress(codec format.CompressionCodec, dst, src []byte) (int, error) {
	switch codec {
	case format.Snappy:
		if n, err := snappy.DecodedLen(src); err == nil && n > len(dst) {
			return 0, errLongPage
		}
		plain, err := snappy.Decode(dst, src)
		return len(plain), err
	case format.Zstd:
		decoder, err := zstdDecoder()
		if err != nil {
			return 0, err
		}
		plain, err := decoder.DecodeAll(src, dst[:0])
		if len(plain) > len(dst) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
			return 0, errLongPage
		}
		return copy(dst, plain), err
	case format.Lz4Raw:
		n, err := lz4.UncompressBlock(src, dst)
		return max(n, 0), err
	case format.Gzip:
		r, err := gzip.NewReader(bytes.NewReader(src))
		if err != nil {
			return 0, err
		}
		return readAllInto(dst, r)
	case format.Brotli:
		return readAllInto(dst, brotli.NewReader(bytes.NewReader(src)))
	}
	return 0, unsupported("its compression, %v, cannot be read: write it again with Snappy, Zstandard, gzip, Brotli or LZ4_RAW", codec)
}

// readAllInto reads r to its end, where a checksum may stand.
func readAllInto(dst []byte, r io.Reader) (n int, err error) {
	var beyond [1]byte
	for err == nil && n <= len(dst) {
		room := dst[n:]
		if len(room) == 0 {
			room = beyond[:]
		}
		var more int
		more, err = r.Read(room)
		n += more
	}
	switch {
	case n > len(dst):
		return 0, errLongPage
	case errors.Is(err, io.EOF):
		return n, nil
	}
	return 0, err
}
