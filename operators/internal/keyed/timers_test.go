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
		var timers Timers
		var want []appointment // in the order they were set
		byIndex := func(a, b appointment) int { return cmp.Compare(a.at, b.at) }
		for i := range 8000 {
			a := appointment{event.Index(i/20 + r.IntN(1<<seed*4)), ID(1 + r.IntN(5))}
			switch choice := r.IntN(100); {
			case choice < 60:
				isNew := !slices.Contains(want, a)
				require.Equal(t, isNew, timers.Set(a.owner, a.at))
				if isNew {
					want = append(want, a)
				}
			case choice < 80:
				timers.Cancel(a.owner, a.at)
				want = slices.DeleteFunc(want, func(b appointment) bool { return a == b })
			case choice == 80:
				timers.CancelAll(a.owner)
				want = slices.DeleteFunc(want, func(b appointment) bool { return a.owner == b.owner })
			case choice == 81:
				var all []appointment
				for timer := range timers.agenda.all() {
					all = append(all, appointment{timer.at, timer.owner})
				}
				require.Equal(t, slices.SortedStableFunc(slices.Values(want), byIndex), all)
			case len(want) > 0:
				first := slices.MinFunc(want, byIndex)
				require.True(t, timers.Due(first.at) && !timers.Due(first.at-1))
				who, at := timers.Pop()
				require.Equal(t, first, appointment{at, who})
				want = slices.DeleteFunc(want, func(b appointment) bool { return first == b })
			}
			require.Equal(t, len(want), timers.Len())
		}
	}
}
