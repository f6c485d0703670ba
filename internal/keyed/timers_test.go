package keyed

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/braid/braid/event"
)

func TestTimersEqualAList(t *testing.T) {
	for seed := range uint64(6) {
		r := rand.New(rand.NewPCG(seed, 0))
		var timers timers
		var want []appointment // in the order they were set
		byIndex := func(a, b appointment) int { return cmp.Compare(a.at, b.at) }
		for i := range 8000 {
			a := appointment{event.Index(i/20 + r.IntN(1<<seed*4)), ID(1 + r.IntN(5))}
			switch choice := r.IntN(100); {
			case choice < 60:
				isNew := !slices.Contains(want, a)
				require.Equal(t, isNew, timers.set(a.owner, a.at, uint64(i)) != 0)
				if isNew {
					want = append(want, a)
				}
			case choice < 80:
				timers.cancel(a.owner, a.at)
				want = slices.DeleteFunc(want, func(b appointment) bool { return a == b })
			case choice == 80:
				timers.cancelAll(a.owner)
				want = slices.DeleteFunc(want, func(b appointment) bool { return a.owner == b.owner })
			case choice == 81:
				var own []appointment
				for n, id := timers.of(a.owner); n > 0; n, id = n-1, timers.timer(id).ring.next {
					own = append(own, appointment{timers.timer(id).at, a.owner})
				}
				require.ElementsMatch(t, slices.DeleteFunc(slices.Clone(want), func(b appointment) bool { return a.owner != b.owner }), own)
			case len(want) > 0:
				first := slices.MinFunc(want, byIndex)
				next := timers.timer(timers.first())
				require.Equal(t, first, appointment{next.at, next.owner})
				timers.remove(timers.first())
				want = slices.DeleteFunc(want, func(b appointment) bool { return first == b })
			}
			require.Equal(t, len(want), timers.len())
		}
	}
}
