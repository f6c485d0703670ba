// Package versus benchmarks a connector beside its bare library.
package versus

import (
	"math"
	"runtime"
	"testing"
	"time"
)

// Run runs bare and braid in turn, each over the same number of events, so that
// both meet the same load on the machine. It reports the best time of each, and
// braid's throughput as a percentage of the bare library's.
func Run(b *testing.B, name string, events int, bare, braid func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		best := [2]time.Duration{math.MaxInt64, math.MaxInt64}
		for b.Loop() {
			for i, run := range [2]func(*testing.B){bare, braid} {
				runtime.GC()
				start := time.Now()
				run(b)
				best[i] = min(best[i], time.Since(start))
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(best[0])/float64(events), "bare-ns/event")
		b.ReportMetric(float64(best[1])/float64(events), "braid-ns/event")
		b.ReportMetric(100*float64(best[0])/float64(best[1]), "%-of-bare")
	})
}
