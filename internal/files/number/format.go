package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// Append appends the shortest decimal that reads back as v, or NaN, Inf or
// -Inf. It uses an exponent below 1e-4 and from 1e16, as Python does, so that
// no reader takes a large float for an integer that overflows.
func Append(dst []byte, v float64) []byte {
	abs := math.Abs(v)
	if !(abs >= 1e-4 && abs < 1<<52) {
		return AppendSized(dst, v, 64)
	}
	if v < 0 {
		dst = append(dst, '-')
	}
	n, places := shortest(abs)

	// Lay out 24 digits, then copy the two parts in blocks of a fixed size.
	const width = 24
	var text [2 * width]byte
	high, low := Eight(uint32(n/1e8%1e8)), Eight(uint32(n%1e8))
	binary.LittleEndian.PutUint64(text[0:], zeros+(n/1e16)<<56)
	binary.LittleEndian.PutUint64(text[8:], high)
	binary.LittleEndian.PutUint64(text[16:], low)
	trailing := bits.LeadingZeros64(low^zeros) / 8
	if trailing == 8 {
		trailing += bits.LeadingZeros64(high^zeros) / 8
	}
	point := width - places
	first := width - 16 // n has 16 or 17 digits
	if n >= 1e16 {
		first--
	}
	first = min(first, point-1)

	at := len(dst)
	dst = slices.Grow(dst, 2*width)[:at+2*width]
	*(*[16]byte)(dst[at:]) = [16]byte(text[first:])
	at += point - first
	if places <= trailing {
		return dst[:at]
	}
	dst[at] = '.'
	*(*[width]byte)(dst[at+1:]) = [width]byte(text[point:])
	return dst[:at+1+places-trailing]
}

// AppendSized is [Append] for a float of 32 or 64 bits.
func AppendSized(dst []byte, v float64, size int) []byte {
	switch abs := math.Abs(v); {
	case math.IsInf(v, 1):
		return append(dst, "Inf"...) // a spreadsheet takes +Inf for a formula
	case abs == 0 || abs >= 1e-4 && abs < 1e16:
		return strconv.AppendFloat(dst, v, 'f', -1, size)
	}
	return strconv.AppendFloat(dst, v, 'e', -1, size)
}

// shortest returns the decimal n / 10^places that has the fewest digits before
// its trailing zeros among those that round to v, and is the nearest to v among
// these. v is in [1e-4, 2^52).
//
// It scales v so that the gap between two floats is at least 1 and below 10.
// The gap around v then holds an integer, and at most one multiple of ten. In
// this range all of that is exact in 128 bits, and no end of the gap is an
// integer. Below a power of two the gap is narrower, but such a v is itself a
// multiple of ten when scaled.
func shortest(v float64) (n uint64, places int) {
	b := math.Float64bits(v)
	mantissa, halvings := b&(1<<52-1)|1<<52, 1075-int(b>>52)
	places = halvings*78913>>18 + 1 // 78913 / 2^18 is log10(2)
	half := pow5[places]            // half the gap, in units of 2^-shift
	shift := uint(halvings-places+1) & 63

	hi, lo := bits.Mul64(2*mantissa, half)
	n = hi<<(64-shift) | lo>>shift
	rest := lo & (1<<shift - 1)

	top := n + (rest+half)>>shift
	bottom := n + uint64(int64(rest-half)>>shift) // just outside the gap
	n += (rest + 1<<(shift-1) - 1 + n&1) >> shift // to nearest, ties to even
	if ten := top / 10 * 10; ten > bottom {
		n = ten
	}
	return n, places
}

// AppendInt is strconv.AppendInt in base ten, only faster.
func AppendInt(dst []byte, n int64) []byte {
	if n < 1e8 || n >= 1e16 {
		return strconv.AppendInt(dst, n, 10)
	}
	high := Eight(uint32(n / 1e8))
	leading := bits.TrailingZeros64(high^zeros) / 8
	dst = binary.LittleEndian.AppendUint64(dst, high>>(8*leading))
	return binary.LittleEndian.AppendUint64(dst[:len(dst)-leading], Eight(uint32(n%1e8)))
}

const zeros = 0x3030303030303030

// Eight returns the eight digits of n, which is below 1e8, as text in
// little-endian order.
func Eight(n uint32) uint64 {
	// Halve the digits of every lane three times, dividing by multiplication.
	x := uint64(n/10000) | uint64(n%10000)<<32
	q := x * 10486 >> 20 & 0x0000007f0000007f
	x = q | (x-100*q)<<16
	q = x * 103 >> 10 & 0x000f000f000f000f
	return q | (x-10*q)<<8 | zeros
}
