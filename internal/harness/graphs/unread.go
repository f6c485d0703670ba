package graphs

import (
	"math/rand/v2"

	"github.com/braid/braid/event"
	"github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
)

// joinUnread joins s with a feed that never speaks, and leaves the result unread.
// Such a join can never take an event, and must not hold s back for that.
func joinUnread(r *rand.Rand, p *stage.Pipeline, s stream, positional bool) {
	index := func(float64) event.Index { return 0 }
	if positional {
		index = nil
	}
	silent := source.Values(p, make(chan float64), index)
	switch r.IntN(5) {
	case 0:
		operators.Merge(s, silent)
	case 1:
		operators.AsOf(s, silent)
	case 2:
		operators.Dropna(operators.Filter(s, silent))
	case 3:
		operators.Concat(silent, s)
	default:
		if !positional { // rows would have to be equally many
			operators.CombineLatest2(s, silent)
		}
	}
}
