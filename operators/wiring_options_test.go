package operators_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/braid/braid/event"
	. "github.com/braid/braid/operators"
	"github.com/braid/braid/source"
	"github.com/braid/braid/stage"
	"github.com/braid/braid/window"
)

var everyOption = map[string]Option{
	"AllNaN": AllNaN(), "CloseAfter": CloseAfter(9), "DropPartial": DropPartial(), "ExpireAfter": ExpireAfter(9),
	"FillCarry": FillCarry(), "FillLimit": FillLimit(9), "FlushAll": FlushAll(), "IncludeEnd": IncludeEnd(),
	"Initial": Initial(0.0), "LoopLimit": LoopLimit(9), "MaxAge": MaxAge(9), "MaxHeld": MaxHeld(9), "MaxKeys": MaxKeys(9),
	"MaxTimers": MaxTimers(9), "NotPastEnd": NotPastEnd(), "OnAny": OnAny(), "OnFirst": OnFirst(), "Origin": Origin(1),
	"StampStart": StampStart(), "StrictlyBefore": StrictlyBefore(), "Ties": Ties(strings.Compare), "Unmatched": Unmatched(),
	"Unordered": Unordered(), "Workers": Workers(2),
}

func TestAnOperatorRefusesEveryOptionButItsOwn(t *testing.T) {
	type stream = stage.Stream[event.Keyed[string, float64]]
	sum := window.ExpandingSum()
	revised := func(buckets Buckets) func(stream, Option) {
		return func(s stream, o Option) {
			ReviseByKey(KeyBy(s, func(event.Keyed[string, float64]) (k string, e event.Event[float64]) { return k, e }), buckets, sum, 9, o)
		}
	}
	for name, c := range map[string]struct {
		wire  func(stream, Option)
		takes string
	}{
		"ApplyFieldByKey": {
			func(s stream, o Option) { ApplyFieldByKey(s, func(x float64) float64 { return x }, sum, o) },
			"ExpireAfter MaxKeys Workers",
		},
		"CombineByKey": {
			func(s stream, o Option) {
				CombineByKey([]Field[string, float64]{Into(s, func(x *float64) *float64 { return x })}, o)
			},
			"ExpireAfter MaxAge MaxKeys OnAny OnFirst Workers",
		},
		"InterpolateByKey": {func(s stream, o Option) { InterpolateByKey(s, Every(5), 9, o) }, "FillLimit MaxKeys Origin Workers"},
		"Join":             {func(s stream, o Option) { Join(s, s, o) }, "ExpireAfter MaxHeld MaxKeys Unmatched Workers"},
		"MapContextByKey": {
			func(s stream, o Option) {
				MapContextByKey(s, func(context.Context, string, float64) (int, error) { return 0, nil }, o)
			},
			"Workers",
		},
		"ResamplePeriodsByKey": {
			func(s stream, o Option) { ResamplePeriodsByKey(s, Every(5), sum, o) },
			"DropPartial ExpireAfter FillCarry FillLimit IncludeEnd MaxKeys Origin Workers",
		},
		"ReviseByKey, fixed":    {revised(Every(5)), "CloseAfter DropPartial ExpireAfter IncludeEnd MaxHeld MaxKeys Origin Workers"},
		"ReviseByKey, sliding":  {revised(Sliding(10, 5)), "CloseAfter DropPartial ExpireAfter FillLimit FlushAll IncludeEnd MaxHeld MaxKeys Origin Workers"},
		"ReviseByKey, sessions": {revised(Sessions(5)), "CloseAfter DropPartial ExpireAfter MaxHeld MaxKeys Workers"},
		"TopAcross":             {func(s stream, o Option) { TopAcross(s, 1, o) }, "ExpireAfter MaxAge MaxKeys Ties"},
		"WindowUntil": {
			func(s stream, o Option) {
				WindowUntil(s, s, func(float64) event.Index { return 0 }, sum, o)
			},
			"FlushAll MaxHeld MaxKeys Workers",
		},
	} {
		var takes []string
		for _, option := range slices.Sorted(maps.Keys(everyOption)) {
			p := stage.NewPipeline()
			c.wire(source.Indexed(p, []event.Keyed[string, float64]{{}}, []event.Index{1}), everyOption[option])
			if err := p.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "does not apply") {
				takes = append(takes, option)
			}
		}
		assert.Equal(t, c.takes, strings.Join(takes, " "), name)
	}
}
