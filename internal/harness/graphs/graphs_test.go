package graphs

import (
	"flag"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

var count = flag.Uint64("graphs", 300, "how many random graphs each test runs")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// trials runs each graph in a bubble, where a hang shows at once and a goroutine
// that is left over fails the test.
func trials(t *testing.T, first uint64, fault func(seed uint64) Fault) {
	total := 0
	for seed := first; seed < first+*count; seed++ {
		synctest.Test(t, func(t *testing.T) {
			rows, err := Trial(seed, fault(seed))
			require.NoError(t, err)
			total += rows
		})
	}
	require.Greater(t, total, int(*count)*length/4)
	t.Logf("%d graphs, %d rows compared", *count, total)
}

func TestRandomGraphsEqualTheModel(t *testing.T) {
	trials(t, 0, func(uint64) Fault { return None })
}

func TestAFaultEndsTheRunWithItsCause(t *testing.T) {
	trials(t, 1<<32, func(seed uint64) Fault { return Cancel + Fault(seed%uint64(Faults-Cancel)) })
}
