package graphs

import (
	"cmp"
	"flag"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

var (
	count = flag.Int("graphs", 0, "how many random graphs each test runs, in place of its own few hundred")
	first = flag.Uint64("seed", 0, "the seed of the first graph, in place of the test's own")
)

// enough is how many graphs it takes for their totals to say that they did real work.
const enough = 50

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// eachSeed calls f with n seeds from base, unless the flags ask for others, and
// returns how many there were.
func eachSeed(base uint64, n int, f func(seed uint64)) int {
	base, n = cmp.Or(*first, base), cmp.Or(*count, n/slowness)
	for i := range uint64(n) {
		f(base + i)
	}
	return n
}

// trials runs each graph in a bubble, where a hang shows at once and a goroutine
// that is left over fails the test.
func trials(t *testing.T, base uint64, fault func(seed uint64) Fault) {
	total := 0
	n := eachSeed(base, 300, func(seed uint64) {
		synctest.Test(t, func(t *testing.T) {
			rows, err := Trial(seed, fault(seed))
			require.NoError(t, err)
			total += rows
		})
	})
	t.Logf("%d graphs, %d rows compared", n, total)
	if n >= enough {
		require.Greater(t, total, n*length/4)
	}
}

func TestRandomGraphsEqualTheModel(t *testing.T) {
	trials(t, 0, func(uint64) Fault { return None })
}

func TestAFaultEndsTheRunWithItsCause(t *testing.T) {
	trials(t, 1<<32, func(seed uint64) Fault { return Cancel + Fault(seed%uint64(Faults-Cancel)) })
}
