package decode

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The library's own reader of pages is not used. It decodes a page whole, and a
// page of a few bytes can hold billions of values; and it misreads some deltas.

// MaxPage bounds the bytes of a page, which is held whole once decompressed.
const MaxPage = 512 << 20

// page is a page of one column, decompressed but not decoded. Its slices are
// good until the next page is read, and have [padding].
type page struct {
	rows       int // for a dictionary, its values
	dictionary bool
	encoding   format.Encoding
	levels     []byte // which rows are null, in [runs]; empty if the column has no nulls
	values     []byte
}

// pages reads the pages of one column, row group after row group.
type pages struct {
	file   io.ReaderAt
	size   int64
	column *pq.Column
	groups []format.RowGroup // not yet begun
	// skip is how many rows are still to be passed over. Whole groups and pages
	// of them are never read.
	skip int64

	codec   format.CompressionCodec
	at, end int64 // what is left of the group's part of the file
	left    int64 // the group's rows that are in no page so far

	headers       *bufio.Reader
	stored, plain []byte
}

// next returns the next page. The file must have rows left.
func (p *pages) next() (page, error) {
	for {
		for p.left == 0 {
			if err := p.nextGroup(); err != nil {
				return page{}, err
			}
		}
		h, err := p.header()
		if err != nil {
			return page{}, err
		}
		start := p.at
		p.at += int64(h.CompressedPageSize)
		next, err := describePage(h)
		switch {
		case h.Type == format.IndexPage:
			continue
		case err != nil:
			return page{}, err
		case next.dictionary:
			return p.fill(next, h, start)
		}
		rows := int64(next.rows)
		if rows > p.left {
			return page{}, fmt.Errorf("its row group has %d rows too many", rows-p.left)
		}
		p.left -= rows
		if rows > p.skip {
			return p.fill(next, h, start)
		}
		p.skip -= rows
	}
}

func (p *pages) nextGroup() error {
	group := &p.groups[0]
	p.groups = p.groups[1:]
	if group.NumRows <= p.skip {
		p.skip -= group.NumRows
		return nil
	}
	chunk := &group.Columns[p.column.Index()]
	if chunk.FilePath != "" {
		return unsupported("its rows are in other files, such as %q: read those", chunk.FilePath)
	}
	p.at = chunk.MetaData.DataPageOffset
	if chunk.MetaData.DictionaryPageOffset != 0 {
		p.at = chunk.MetaData.DictionaryPageOffset
	}
	p.end = min(p.at+chunk.MetaData.TotalCompressedSize, p.size)
	p.codec, p.left = chunk.MetaData.Codec, group.NumRows
	return nil
}

// header reads a page's header, and leaves p.at at its body.
func (p *pages) header() (*format.PageHeader, error) {
	if p.at < 0 || p.at >= p.end {
		return nil, fmt.Errorf("its row group lacks %d rows", p.left)
	}
	if p.headers == nil {
		p.headers = bufio.NewReaderSize(nil, 512)
	}
	rest := io.NewSectionReader(p.file, p.at, p.end-p.at)
	p.headers.Reset(rest)
	h := new(format.PageHeader)
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(p.headers)).Decode(h); err != nil {
		return nil, err
	}
	read, _ := rest.Seek(0, io.SeekCurrent) // cannot fail
	p.at += read - int64(p.headers.Buffered())
	if h.UncompressedPageSize < 0 || h.CompressedPageSize < 0 || int64(h.CompressedPageSize) > p.end-p.at {
		return nil, errors.New("a page does not fit in its row group")
	}
	return h, nil
}

func describePage(h *format.PageHeader) (next page, err error) {
	switch v1, v2, dictionary := h.DataPageHeader, h.DataPageHeaderV2, h.DictionaryPageHeader; {
	case h.Type == format.DataPage && v1.Valid:
		next = page{rows: int(v1.V.NumValues), encoding: v1.V.Encoding}
	case h.Type == format.DataPageV2 && v2.Valid:
		next = page{rows: int(v2.V.NumValues), encoding: v2.V.Encoding}
	case h.Type == format.DictionaryPage && dictionary.Valid:
		next = page{rows: int(dictionary.V.NumValues), encoding: format.Plain, dictionary: true}
	default:
		return next, errors.New("a page's header does not suit its type")
	}
	if next.rows < 0 {
		return next, fmt.Errorf("a page claims %d values", next.rows)
	}
	return next, nil
}

// fill reads the body that begins at start into a page.
func (p *pages) fill(next page, h *format.PageHeader, start int64) (_ page, err error) {
	size := int(h.UncompressedPageSize)
	if most := max(size, int(h.CompressedPageSize)); most > MaxPage {
		return page{}, unsupported("a page of %d bytes is over the limit of %d MiB: write it with smaller pages or row groups", most, MaxPage>>20)
	}
	p.stored = padded(p.stored, int(h.CompressedPageSize))
	if _, err := p.file.ReadAt(p.stored, start); err != nil {
		return page{}, err
	}
	if h.CRC != 0 && uint32(h.CRC) != crc32.ChecksumIEEE(p.stored) {
		return page{}, errors.New("a page does not match its checksum")
	}
	if h.Type == format.DataPageV2 {
		return p.splitV2(next, &h.DataPageHeaderV2.V, size)
	}
	next.values, err = p.decompress(p.stored, size)
	if err != nil || next.dictionary || p.column.MaxDefinitionLevel() == 0 {
		return next, err
	}
	if levels := h.DataPageHeader.V.DefinitionLevelEncoding; levels != format.RLE {
		return page{}, unsupported("nulls in the encoding %v cannot be read: write it again with a newer program", levels)
	}
	next.levels, err = takePrefixed(&next.values)
	return next, err
}

// splitV2 parts a page of version 2, whose levels are not compressed.
func (p *pages) splitV2(next page, h *format.DataPageHeaderV2, size int) (_ page, err error) {
	next.values = p.stored
	if _, err = take(&next.values, int64(h.RepetitionLevelsByteLength)); err != nil {
		return page{}, err
	}
	if next.levels, err = take(&next.values, int64(h.DefinitionLevelsByteLength)); err != nil {
		return page{}, err
	}
	if !h.IsCompressed.Valid || h.IsCompressed.V {
		levelBytes := len(p.stored) - len(next.values)
		next.values, err = p.decompress(next.values, max(size-levelBytes, 0))
	}
	return next, err
}

func (p *pages) decompress(stored []byte, size int) (_ []byte, err error) {
	if p.codec == format.Uncompressed || len(stored) == 0 {
		return stored, nil
	}
	p.plain = padded(p.plain, size)
	size, err = decompress(p.codec, p.plain, stored)
	return p.plain[:size], err
}

// padded returns n bytes with [padding], in buf if they fit.
func padded(buf []byte, n int) []byte { return slices.Grow(buf[:0], n+padding)[:n] }

// take cuts n bytes off the front of data.
func take(data *[]byte, n int64) ([]byte, error) {
	if n < 0 || n > int64(len(*data)) {
		return nil, errShortPage
	}
	head := (*data)[:n]
	*data = (*data)[n:]
	return head, nil
}

// takePrefixed is [take] for bytes that follow their length.
func takePrefixed(data *[]byte) ([]byte, error) {
	length, err := take(data, 4)
	if err != nil {
		return nil, err
	}
	return take(data, int64(binary.LittleEndian.Uint32(length)))
}

// takeUvarint is [take] for an unsigned varint.
func takeUvarint(data *[]byte) (uint64, error) {
	v, n := binary.Uvarint(*data)
	if n <= 0 {
		return 0, errShortPage
	}
	*data = (*data)[n:]
	return v, nil
}
