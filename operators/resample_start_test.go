package operators_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	. "github.com/braid/braid/operators"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

func fromStart(s floats, buckets Buckets, opts ...Option) floats {
	return Resample(s, buckets, window.ExpandingSum(), append(opts, StampStart())...)
}

func TestStartStampsJoinTheirLike(t *testing.T) {
	gives(t, "0:4 5:NaN 10:10", func(p pipeline) floats {
		a, b := fromStart(numbered(p, 1, 4, 12), Every(5), FillNaN()), fromStart(numbered(p, 0, 7, 11, 14), Every(5), Origin(-10))
		return Add(a, b)
	})
	gives(t, "0:6 10:4", func(p pipeline) floats { return fromStart(fromStart(numbered(p, 0, 5, 9, 10), Every(5)), Every(10)) })
}

func TestStartStampsJoinNothingElse(t *testing.T) {
	sum := window.ExpandingSum()
	for name, wire := range map[string]func(s floats){
		"after other operators": func(s floats) { AsOf(s, Dropna(Apply(Split(Merge(fromStart(s, Every(5))), 1)[0], sum))) },
		"close stamps":          func(s floats) { Zip(fromStart(s, Every(5)), Resample(s, Every(5), sum)) },
		"another width":         func(s floats) { Merge(fromStart(s, Every(5)), fromStart(s, Every(10))) },
		"another origin":        func(s floats) { Merge(fromStart(s, Every(5)), fromStart(s, Every(5), Origin(1))) },
		"the other end":         func(s floats) { Merge(fromStart(s, Every(5)), fromStart(s, Every(5), IncludeEnd())) },
		"a delayed copy":        func(s floats) { Merge(fromStart(s, Every(5)), Delay(fromStart(s, Every(5)), 1)) },
		"bars of them":          func(s floats) { Resample(fromStart(s, Every(5)), Every(10), sum) },
		"cut narrower":          func(s floats) { Merge(fromStart(s, Every(1)), fromStart(fromStart(s, Every(10)), Every(1))) },
		"two zones of one name": func(s floats) {
			Merge(fromStart(s, Daily(time.FixedZone("", 3600))), fromStart(s, Daily(time.FixedZone("", -3600))))
		},
		"their silences": func(s floats) {
			Merge(Silence(oneKey(fromStart(s, Every(5))), 9, nil), Silence(oneKey(fromStart(s, Every(50))), 9, nil))
		},
	} {
		p := stage.NewPipeline()
		s := numbered(p, 0)
		if name == "two zones of one name" {
			s = timed(p, time.Unix(0, 0))
		}
		wire(s)
		assert.ErrorContains(t, p.Run(t.Context()), "bars stamped at their start, and such a bar holds the future", name)
	}
}
