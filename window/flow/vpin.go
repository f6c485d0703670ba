package flow

import (
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/functions/formula"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/internal/define"
)

const maxBuckets = 1 << 16

// VPIN says how one-sided the trading has been, from 0 to 1. It takes the volumes
// bought (A) and sold (B). They fill buckets that each hold the same volume, and a
// sample that overflows a bucket is split in proportion. The result is the mean of
// |bought − sold| / volume over the last closed buckets, of which there may be up to
// 65,536. It is NaN until so many have closed, which Warmup cannot foresee.
//
// It ignores a sample with a volume that is negative or infinite. A sample costs
// O(1) for each bucket that it closes, up to their number.
func VPIN(volume float64, buckets int) window.Func[event.Pair[float64, float64], float64] {
	c := define.Named("VPIN", volume, buckets).Positive("volume of a bucket", volume).Count("number of buckets", buckets, 1, maxBuckets)
	mean := window.RollingMean(buckets)
	return define.Func(c, 0, nil, func() formula.Formula[pair, float64] {
		return &vpin{volume: volume, buckets: float64(buckets), closed: define.Start(mean), result: math.NaN()}
	})
}

type vpin struct {
	volume, buckets float64 `checkpoint:"-"`
	// Of the open bucket: bought + sold, and bought − sold
	filled float64        `checkpoint:"filled"`
	net    float64        `checkpoint:"net"`
	closed formula.Window `checkpoint:"closed"`
	result float64        `checkpoint:"result"`
}

func (s *vpin) Run(_ []event.Index, in []pair, out []float64) {
	for i, v := range in {
		if min(v.A, v.B) < 0 || v.A+v.B > math.MaxFloat64 {
			out[i] = math.NaN()
			continue
		}
		s.pour(v.A+v.B, v.A-v.B)
		out[i] = s.result
	}
}

// brim is the share of a bucket that it may lack and be full. Sums of decimal
// volumes fall short by their rounding: ten of 0.1 must fill a bucket of 1.
const brim = 0x1p-40

func (s *vpin) pour(total, net float64) {
	room, slack := s.volume-s.filled, float64(brim*s.volume)
	if total < room-slack || total == 0 {
		s.filled += total
		s.net += net
		return
	}
	lean := net / total
	s.result = s.closed.Step(0, min(math.Abs(s.net+float64(lean*room))/s.volume, 1))

	rest := max(total-room, 0)
	if rest >= s.volume-slack {
		left := math.Mod(rest, s.volume)
		if left >= s.volume-slack {
			left = 0
		}
		// Any more whole buckets than the mean holds would only replace their equals.
		for range int(min(math.Round((rest-left)/s.volume), s.buckets)) {
			s.result = s.closed.Step(0, math.Abs(lean))
		}
		rest = left
	}
	s.filled, s.net = rest, lean*rest
}
