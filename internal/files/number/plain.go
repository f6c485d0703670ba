package number

import (
	"math"
	"math/bits"
)

// pow5 holds every power of five that fits in 63 bits.
var pow5 = func() (p [28]uint64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = 5 * p[i-1]
	}
	return p
}()

// pow10 holds every power of ten that is exact as a float64.
var pow10 = func() (p [23]float64) {
	for i := range p {
		p[i] = math.Pow10(i)
	}
	return p
}()

// plain reads the usual case: an optional minus, then up to 19 significant
// digits with at most one decimal mark. A mark of 0 admits integers alone.
func plain(s string, mark byte) (float64, bool) {
	var sign uint64
	if s != "" && s[0] == '-' {
		s, sign = s[1:], 1<<63
	}
	n, whole := Digits(s, 0)
	count, places := whole, 0
	if whole < len(s) {
		if s[whole] != mark || mark == 0 {
			return 0, false
		}
		fraction := s[whole+1:]
		if places = len(fraction); n == 0 && whole == 1 {
			for count = 0; len(fraction) > 1 && fraction[0] == '0'; {
				fraction = fraction[1:]
			}
		}
		var read int
		if n, read = Digits(fraction, n); read < len(fraction) {
			return 0, false
		}
		count += read
	}
	if count == 0 || count > 19 || places >= len(pow5) {
		return 0, false
	}
	// Both numbers are exact as floats here, so one division rounds correctly.
	if n < 1<<53 && places < len(pow10) {
		return math.Float64frombits(sign | math.Float64bits(float64(int64(n))/pow10[places])), true
	}
	return math.Float64frombits(sign | quotient(n, places)), true
}

// PlainInt reads the usual integer: an optional minus, then up to 19 digits.
func PlainInt(s string) (int64, bool) {
	sign := int64(1)
	if s != "" && s[0] == '-' {
		s, sign = s[1:], -1
	}
	n, count := Digits(s, 0)
	return sign * int64(n), count == len(s) && count > 0 && count <= 19 && n <= math.MaxInt64
}

// quotient returns the bits of the float64 nearest to n / 10^places. It divides
// exactly by the power of five and leaves the power of two to the exponent.
func quotient(n uint64, places int) uint64 {
	if n == 0 {
		return 0
	}
	up, down := bits.LeadingZeros64(n), bits.LeadingZeros64(pow5[places])
	n <<= up
	q, rest := bits.Div64(n>>2, n<<62, pow5[places]<<down)
	// q has 62 or 63 bits. A remainder must only break a tie, so it goes into
	// the lowest, and the conversion rounds correctly.
	q |= min(rest, 1)
	return math.Float64bits(float64(int64(q))) + uint64(down-up-places-62)<<52
}

// Load returns the first eight bytes of s, the first of them lowest. It compiles
// to one instruction.
func Load(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// Digits appends the digits at the start of s to n, and returns the result and
// how many there were. More than 19 digits overflow.
func Digits(s string, n uint64) (uint64, int) {
	i := 0
	for ; i+8 <= len(s); i += 8 {
		x, ok := eightDigits(Load(s[i:i+8]) ^ digitZeros)
		if !ok {
			return fewDigits(s, i, n)
		}
		n = n*1e8 + x
	}
	// Take the rest from the last eight bytes, with those already read set to 0.
	if rest := len(s) - i; i > 0 && rest > 2 {
		read := 8 * uint(8-rest) % 64
		if x, ok := eightDigits((Load(s[len(s)-8:]) ^ digitZeros) >> read << read); ok {
			return n*pow5[rest%8]<<(rest%8) + x, len(s)
		}
	}
	return fewDigits(s, i, n)
}

const ones = 0x0101010101010101

// digitZeros is eight times the digit 0, which an exclusive or turns into the value 0.
const digitZeros = '0' * ones

// eightDigits returns the number whose digits are the bytes of x, lowest first.
func eightDigits(x uint64) (uint64, bool) {
	ok := (x|(x+6*ones))&(0xf0*ones) == 0
	// Join neighbours into numbers of two, four and eight digits.
	x = (x*10 + x>>8) & 0x00ff00ff00ff00ff
	x = (x*100 + x>>16) & 0x0000ffff0000ffff
	return (x*10000 + x>>32) & 0xffffffff, ok
}

// fewDigits goes on from position i, a byte at a time.
func fewDigits(s string, i int, n uint64) (uint64, int) {
	for ; i < len(s) && s[i]-'0' < 10; i++ {
		n = n*10 + uint64(s[i]-'0')
	}
	return n, i
}
