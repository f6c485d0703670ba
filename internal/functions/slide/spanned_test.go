package slide

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
)

func TestSpanGivesBackTheMemoryOfABurst(t *testing.T) {
	const burst, quiet = 100_000, 1000
	at, in := make([]event.Index, burst+quiet), make([]float64, burst+quiet)
	for i := range quiet {
		at[burst+i] = event.Index(i)
	}
	out, s := make([]float64, len(in)), Shape{Span: 10, Min: 1}

	sum := Aggregate(s, Sum{})().(*spanned[float64, float64, float64])
	sum.Run(at, in, out)
	assert.Less(t, cap(sum.cells)+cap(sum.index), burst/10)

	median := Ordered(s, Median)().(*ordered)
	median.Run(at, in, out)
	assert.Less(t, cap(median.recent.values)+cap(median.recent.index), burst/10)
}
