package decode

import (
	"fmt"
	"math"
)

// deltas reads the encoding DELTA_BINARY_PACKED. After the first integer come
// blocks, each with its least step and then miniblocks of what the steps have
// above that, packed at a width of their own.
//
// Sums are kept in 64 bits and wrap, whatever the column's type. So it reads the
// 33-bit steps that DuckDB writes for a 32-bit column, as well as the wrapped
// 32-bit steps that the format asks for.
type deltas struct {
	data                []byte // after the current miniblock
	miniblocks, perMini int64
	total               int64 // the integers not yet read
	last                int64
	begun               bool // the first integer has been read

	least  int64
	widths []byte // of the block's miniblocks that are still to come
	left   int64  // of the current miniblock
	steps  packed
}

func newDeltas(data []byte) (*deltas, error) {
	var header [4]uint64
	for i := range header {
		var err error
		if header[i], err = takeUvarint(&data); err != nil {
			return nil, err
		}
	}
	block, miniblocks, total := header[0], header[1], header[2]
	if max(block, total) > math.MaxInt32 || miniblocks == 0 || miniblocks > block || block%(8*miniblocks) != 0 {
		return nil, fmt.Errorf("%d deltas come in blocks of %d, with %d miniblocks", total, block, miniblocks)
	}
	return &deltas{
		data: data, miniblocks: int64(miniblocks), perMini: int64(block / miniblocks),
		total: int64(total), last: unzigzag(header[3]),
	}, nil
}

func unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }

func (d *deltas) nextMiniblock() error {
	if len(d.widths) == 0 {
		least, err := takeUvarint(&d.data)
		if err != nil {
			return err
		}
		d.least = unzigzag(least)
		if d.widths, err = take(&d.data, d.miniblocks); err != nil {
			return err
		}
	}
	width := uint(d.widths[0])
	if width > 64 {
		return fmt.Errorf("a delta has %d bits", width)
	}
	d.widths, d.left = d.widths[1:], d.perMini
	d.steps = takePacked(&d.data, d.perMini, width)
	return nil
}

func (d *deltas) read(dst []int64) error {
	if int64(len(dst)) > d.total {
		return errShortPage
	}
	d.total -= int64(len(dst))
	if !d.begun && len(dst) > 0 {
		dst[0], d.begun = d.last, true
		dst = dst[1:]
	}
	for len(dst) > 0 {
		if d.left == 0 {
			if err := d.nextMiniblock(); err != nil {
				return err
			}
		}
		part := dst[:min(int64(len(dst)), d.left)]
		dst, d.left = dst[len(part):], d.left-int64(len(part))
		if err := unpack(&d.steps, part); err != nil {
			return err
		}
		last, least := d.last, d.least
		for i, step := range part {
			last += least + step
			part[i] = last
		}
		d.last = last
	}
	return nil
}

// takeDeltas cuts a series of deltas off the front of data.
func takeDeltas(data *[]byte) (*deltas, error) {
	d, err := newDeltas(*data)
	if err != nil {
		return nil, err
	}
	ahead := *d
	for left := d.total - 1; left > 0; left -= d.perMini {
		if err := ahead.nextMiniblock(); err != nil {
			return nil, err
		}
	}
	*data = ahead.data
	return d, nil
}
