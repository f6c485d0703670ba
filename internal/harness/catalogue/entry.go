package catalogue

import (
	"maps"
	"slices"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// pages lists every window function, by its page in docs/functions.
var pages = map[string][]group{
	"rolling.md":    {rollingWindows, moreWindows},
	"running.md":    {expandingWindows, exponentialWeights, exponentialShapes},
	"bars.md":       {barReducers, serviceReducers, recordReducers},
	"basics.md":     {singleSamples, combining, plainFunctions},
	"fits.md":       {fits},
	"filters.md":    {linearFilters, despikers},
	"indicators.md": {priceIndicators, morePriceIndicators, barIndicators, channels, cycles},
	"risk.md":       {riskRatios, riskConfidence, barVariances},
	"flow.md":       {orderFlow},
	"models.md":     {models},
	"cross.md":      {crossSections},
	"backtest.md":   {backtests},
}

// group is a section of a reference page.
type group struct {
	title, note string
	entries     []entry
}

// entry describes one exported function.
type entry struct {
	name    string // after that of its package, unless that is window
	formula string
	policy  policy // ignore, if empty
	// warmup is a Go expression in the function's parameters, for its default
	// options and a count of samples.
	warmup string
	late   int    // how many samples after that the last of its results begins
	cost   string // for one sample; O(1), if empty
	peers  peers
	// subjects are the function with various parameters. The warm-up above is
	// checked on the first.
	subjects []subject
	race     race
}

// peers holds a function's names in other libraries. screamer may have several,
// with spaces between them.
type peers struct{ screamer, pandas, talib string }

type policy string

const (
	ignore    policy = "ignore"
	propagate policy = "propagate"
	aware     policy = "aware"
	counts    policy = "counts"
	inherited policy = "its functions'" // whose subjects here ignore NaN
)

// inheritedWarmup marks a warm-up that is described in words.
const inheritedWarmup = "~"

func entries() []entry {
	var all []entry
	for _, page := range slices.Sorted(maps.Keys(pages)) {
		for _, g := range pages[page] {
			all = append(all, g.entries...)
		}
	}
	return all
}

func list(subjects ...subject) []subject { return subjects }

// span is the length of the windows over ticks and over time.
const span = 30

// rolling returns a Rolling function by count and by span, with each warm-up.
func rolling[In, Out any](
	as func(window.Func[In, Out]) subject,
	count func(int, ...window.Option) window.Func[In, Out],
	ticks func(event.Index, ...window.Option) window.Func[In, Out],
) []subject {
	return list(
		as(count(13)), as(count(4)), as(count(70)),
		as(count(13, window.Strict())), as(count(13, window.Partial())), as(count(13, window.ZeroPad())),
		as(count(13, window.MinSamples(6))),
		as(ticks(span)), as(ticks(span, window.Strict())), as(ticks(span, window.MinSamples(6))),
	)
}

// decaying returns an Ew function with each kind of decay.
func decaying[In any](as func(window.Func[In, float64]) subject, f func(window.Decay) window.Func[In, float64]) []subject {
	return list(
		as(f(window.BySpan(10))), as(f(window.ByAlpha(0.9))), as(f(window.ByCenterOfMass(50))), as(f(window.ByHalfLife(2.5))),
		as(f(window.ByHalfLife(event.Index(span)))), as(f(window.ByHalfLife(span*time.Nanosecond))),
	)
}

// periods returns a function of one int, for several.
func periods[In, Out any](as func(window.Func[In, Out]) subject, f func(int) window.Func[In, Out]) []subject {
	return list(as(f(7)), as(f(2)), as(f(20)))
}

// reading is candle for a given set of fields.
func reading(fields string) func(window.Func[event.Bar, float64]) subject {
	return func(f window.Func[event.Bar, float64]) subject { return candle(fields, f) }
}
