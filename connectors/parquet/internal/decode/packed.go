package decode

import (
	"encoding/binary"
	"fmt"
	"math"
)

// padding is the capacity that a page's bytes have beyond their length, so that
// [packed] can load a whole word at its last byte.
const padding = 16

// packed reads integers of width bits each, lowest bit first.
type packed struct {
	data  []byte // with padding
	width uint
	bit   uint64 // the next to read
}

// takePacked cuts count integers off the front of data, or what there is of them:
// some writers leave out the unused end of a page's last group.
func takePacked(data *[]byte, count int64, width uint) packed {
	head, _ := take(data, min((count*int64(width)+7)/8, int64(len(*data))))
	return packed{data: head, width: width}
}

func unpack[T int32 | int64](p *packed, dst []T) error {
	bit, width := p.bit, uint64(p.width)
	p.bit += uint64(len(dst)) * width
	if p.bit > 8*uint64(len(p.data)) {
		return errShortPage
	}
	data, mask := p.data[:len(p.data)+padding], uint64(1)<<width-1
	for i := range dst {
		word := binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8)
		if width > 56 { // it may reach into a ninth byte
			word |= uint64(data[bit/8+8]) << (64 - bit%8)
		}
		dst[i] = T(word & mask)
		bit += width
	}
	return nil
}

// runs reads the encoding RLE, in which each run is either one integer repeated
// or several packed. It holds levels, booleans and places in a dictionary.
type runs struct {
	data  []byte // after the current run
	width uint

	left     int64 // of the current run
	repeats  bool
	repeated int32
	packed   packed
}

func (r *runs) nextRun() error {
	header, err := takeUvarint(&r.data)
	if err != nil {
		return err
	}
	if header > math.MaxUint32 || r.width > 32 {
		return fmt.Errorf("a run has %d values of %d bits", header/2, r.width)
	}
	r.left, r.repeats = int64(header/2), header%2 == 0
	if !r.repeats {
		r.left *= 8
		r.packed = takePacked(&r.data, r.left, r.width)
		return nil
	}
	var word [4]byte
	value, err := take(&r.data, int64(r.width+7)/8)
	copy(word[:], value)
	r.repeated = int32(binary.LittleEndian.Uint32(word[:]) & (1<<r.width - 1)) // some writers spell true as 0xff
	return err
}

func (r *runs) read(dst []int32) error {
	for len(dst) > 0 {
		if r.left == 0 {
			if err := r.nextRun(); err != nil {
				return err
			}
			continue
		}
		part := dst[:min(int64(len(dst)), r.left)]
		dst, r.left = dst[len(part):], r.left-int64(len(part))
		if r.repeats {
			for i := range part {
				part[i] = r.repeated
			}
		} else if err := unpack(&r.packed, part); err != nil {
			return err
		}
	}
	return nil
}

// skipOnes passes over the next n integers if they are in a repeated run of 1, as
// the levels of rows with no null mostly are.
func (r *runs) skipOnes(n int) bool {
	if !r.repeats || r.repeated != 1 || r.left < int64(n) {
		return false
	}
	r.left -= int64(n)
	return true
}
