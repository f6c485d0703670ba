package define

import (
	"math"

	"github.com/braid/braid/event"
)

// Fields is a set of the fields of a bar.
type Fields uint8

// The sets that functions read, by the initials of open, high, low, close and
// volume.
const (
	O Fields = 1 << iota
	HL
	C
	V

	HLC  = HL | C
	OHLC = O | HLC
	HLCV = HLC | V
	CV   = C | V
)

// Missing reports whether one of the fields is NaN in b.
func (f Fields) Missing(b event.Bar) bool {
	return math.IsNaN(b.Open) && f&O != 0 ||
		(math.IsNaN(b.High) || math.IsNaN(b.Low)) && f&HL != 0 ||
		math.IsNaN(b.Close) && f&C != 0 ||
		math.IsNaN(b.Volume) && f&V != 0
}
