package event

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Index places an event in its stream. Every int64 is a legal index.
type Index int64

// Span is a distance between two indexes. A [time.Duration] is for a stream of
// [Times], and a plain number for one of [Ticks]. Either on the other is a wiring
// error, except for a plain 0. An [Index] counts the index's own units, on both.
//
// As the size of a window function, a plain number counts samples instead.
type Span interface {
	int | int64 | Index | time.Duration
}

// Kind says what a stream's indexes mean.
type Kind uint8

const (
	// Unknown is the kind of a stream that learns it from its data, as a file
	// does.
	Unknown Kind = iota
	// Positional indexes are row numbers, from 0.
	Positional
	// Ticks are counts on a clock of the user's own.
	Ticks
	// Times are nanoseconds since 1970-01-01 UTC.
	Times
)

// String returns the kind's name in lower case.
func (k Kind) String() string {
	switch k {
	case Positional:
		return "positional"
	case Ticks:
		return "ticks"
	case Times:
		return "times"
	default:
		return "unknown"
	}
}

// Format writes i as RFC 3339 in UTC if k is [Times], and as an integer
// otherwise.
func (k Kind) Format(i Index) string {
	if k == Times {
		return i.Time().Format(time.RFC3339Nano)
	}
	return strconv.FormatInt(int64(i), 10)
}

// Time reads i as nanoseconds since 1970 and returns that moment in UTC.
func (i Index) Time() time.Time { return time.Unix(0, int64(i)).UTC() }

const timeRange = "an index holds times from 1677-09-21 to 2262-04-11"

// FromTime converts t to an index. It fails outside the years 1677 to 2262,
// which int64 nanoseconds cannot hold.
func FromTime(t time.Time) (Index, error) {
	const surely = math.MaxInt64/1_000_000_000 - 1 // seconds
	seconds := t.Unix()
	i := Index(seconds*1e9 + int64(t.Nanosecond()))
	if (seconds > surely || seconds < -surely) && !i.Time().Equal(t) {
		return 0, fmt.Errorf("time %s is out of range: %s", t.Format(time.RFC3339Nano), timeRange)
	}
	return i, nil
}

// FromSeconds converts seconds since 1970 to an index. It reads s as the
// shortest decimal that gives the same float64, so 1710408600.123 is exactly
// 123 ms past the second, and rounds that to the nanosecond. It fails for NaN
// and for times that an index cannot hold.
func FromSeconds(s float64) (Index, error) {
	if !(math.Abs(s) < 1e10) {
		return 0, fmt.Errorf("%v seconds is out of range: %s", s, timeRange)
	}
	var buf [32]byte
	var sec, tenths int64 // tenths of a nanosecond
	var place int64       // 0 before the decimal point
	for _, c := range strconv.AppendFloat(buf[:0], math.Abs(s), 'f', -1, 64) {
		switch {
		case c == '.':
			place = 1e10
		case place == 0:
			sec = sec*10 + int64(c-'0')
		case place > 1:
			place /= 10
			tenths += place * int64(c-'0')
		}
	}
	nsec := (tenths + 5) / 10
	if s < 0 {
		sec, nsec = -sec, -nsec
	}
	return FromTime(time.Unix(sec, nsec).UTC())
}
