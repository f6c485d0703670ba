package stamp

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/files/number"
)

// Formatter writes times as [time.RFC3339Nano] does in UTC. It works out the
// date only when that differs from the last. The zero value is ready.
type Formatter struct {
	start, end int64 // of the day in date, in seconds
	date       [16]byte
}

// Append appends the time i to dst.
func (f *Formatter) Append(dst []byte, i event.Index) []byte {
	secs, nanos := int64(i)/1e9, int64(i)%1e9
	if nanos < 0 {
		secs, nanos = secs-1, nanos+1e9
	}
	if secs < f.start || secs >= f.end {
		f.start = secs - (secs%day+day)%day
		f.end = f.start + day
		copy(f.date[:], time.Unix(secs, 0).UTC().Format("2006-01-02T"))
	}
	at := len(dst)
	dst = slices.Grow(dst, 32)
	out := (*[32]byte)(dst[at : at+32])
	*(*[16]byte)(out[:]) = f.date

	// hh0mm0ss has the digits where hh:mm:ss has them.
	clock := uint32(secs - f.start)
	const colons = (':'-'0')<<16 | (':'-'0')<<40
	binary.LittleEndian.PutUint64(out[11:], number.Eight(clock/3600*1e6+clock/60%60*1e3+clock%60)+colons)

	n := 19
	if nanos != 0 {
		last := number.Eight(uint32(nanos % 1e8))
		out[19], out[20] = '.', '0'+byte(nanos/1e8)
		binary.LittleEndian.PutUint64(out[21:], last)
		n = 29 - bits.LeadingZeros64(last^number.Eight(0))/8
	}
	out[n] = 'Z'
	return dst[:at+n+1]
}
