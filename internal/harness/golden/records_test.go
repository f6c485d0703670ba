package golden

import (
	"context"
	"maps"
	"time"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/window"
)

// The cases of late data and of records. Leave this file out of a checkout of 23f4fe7.
func init() {
	maps.Copy(cases, map[string]wiring{
		"revise":          revised(Every(10 * second)),
		"revise-sliding":  revised(Sliding(12*second, 4*second)),
		"revise-sessions": revised(Sessions(5 * second)),
		"calls-by-key":    callsByKey,
		"combine-by-key":  combined,
		"join":            func(f *feeds) result { return shown(Join(keyed(Take(f.a(), 25)), keyed(f.b()), Unmatched())) },
		"interpolate":     func(f *feeds) result { return shown(InterpolateByKey(keyed(f.a()), Every(2*second), 9*second)) },
		"field-by-key":    func(f *feeds) result { return shown(ApplyFieldByKey(keyed(f.a()), twice, window.RollingSum(3))) },
		"periods":         func(f *feeds) result { return shown(ResamplePeriods(f.a(), ByCount(6), window.TopBy(2, twice))) },
		"periods-by-key":  func(f *feeds) result { return shown(ResamplePeriodsByKey(keyed(f.a()), Sessions(5*second), sum)) },
		"window-until": func(f *feeds) result {
			end := func(x float64) event.Index { return event.Index(6*x) * event.Index(second) }
			return shown(WindowUntil(keyed(f.a()), keyed(f.b()), end, sum, FlushAll()))
		},
	})
}

// revised gives each event an own time that is up to ten seconds before its arrival.
func revised(buckets Buckets) wiring {
	return func(f *feeds) result {
		readings := KeyBy(WithIndex(f.a()), func(e sample) (int, sample) {
			e.Index -= event.Index(e.Value) * event.Index(second)
			return int(e.Value) % 2, e
		})
		bars, _ := ReviseByKey(readings, buckets, sum, 15*second)
		return shown(bars)
	}
}

// callsByKey has calls under way at the checkpoint, and others that wait for their key.
func callsByKey(f *feeds) result {
	return shown(MapContextByKey(keyed(f.a()), func(_ context.Context, _ int, x float64) (float64, error) {
		time.Sleep(3 * second)
		return 2 * x, nil
	}))
}

func combined(f *feeds) result {
	type both = event.Pair[float64, float64]
	return shown(CombineByKey([]Field[int, both]{
		Into(keyed(f.a()), func(p *both) *float64 { return &p.A }),
		Into(keyed(f.b()), func(p *both) *float64 { return &p.B }),
	}, MaxAge(8*second)))
}
