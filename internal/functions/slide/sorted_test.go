package slide

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// samplesUnder returns t's samples in order and its height, and checks its shape.
func samplesUnder(t *testing.T, n *node) (samples []float64, height int) {
	require.LessOrEqual(t, len(n.keys), n.limit())
	if n.leaf() {
		return n.keys, 1
	}
	for i, c := range n.children {
		under, h := samplesUnder(t, c.node)
		require.Greater(t, len(c.keys), c.limit()/4)
		require.Len(t, under, c.n)
		require.Equal(t, under[c.n-1], n.keys[i])
		samples, height = append(samples, under...), h+1
	}
	return samples, height
}

func TestSortedGrowsAndShrinksLikeASortedSlice(t *testing.T) {
	const most = 20_000
	rng := rand.New(rand.NewPCG(5, 6))
	rising := 0.0
	for name, next := range map[string]func() float64{
		"scattered": func() float64 { return float64(rng.IntN(1e6)) },
		"repeated":  func() float64 { return float64(rng.IntN(4)) },
		"rising":    func() float64 { rising++; return rising },
	} {
		t.Run(name, func(t *testing.T) {
			var s Sorted
			var window []float64
			check := func() (height int) {
				want := slices.Sorted(slices.Values(window))
				got, height := samplesUnder(t, &s.root)
				require.True(t, slices.Equal(want, got))
				i := rng.IntN(len(want))
				require.Equal(t, want[i], s.at(i))
				require.Equal(t, slices.Index(want, want[i]), s.below(want[i]))
				short := 0.0
				for _, v := range want[:i] {
					short += want[i] - v
				}
				require.Equal(t, short, s.shortfall(want[i]+1, 1))
				return height
			}
			for _, size := range []int{most, 10, most / 4, 1} {
				for step := 0; len(window) != size; step++ {
					if len(window) < size == (rng.IntN(4) > 0) || len(window) < 2 {
						window = append(window, next())
						s.insert(window[len(window)-1])
					} else {
						s.remove(window[0])
						window = window[1:]
					}
					if step%1009 == 0 {
						check()
					}
				}
				if height := check(); size == most {
					assert.Equal(t, 3, height)
				}
			}
			assert.True(t, s.root.leaf())
			assert.Less(t, len(s.spare), 10)
		})
	}
}
