package ta

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/nan"
	"github.com/braid/braid/window"
)

// Close returns a bar's close. With [window.Of], it runs an indicator of one
// price on bars.
func Close(b event.Bar) float64 { return b.Close }

// formula is an indicator's state and arithmetic. It is given no sample that
// counts as NaN, and what it returns during the warm-up is discarded.
type formula[In, Out any] interface{ next(In) Out }

// define makes an indicator. missing tests the fields that it reads for NaN.
func define[In, Out any](c call, warmup int, missing func(In) bool, fresh func() formula[In, Out]) window.Func[In, Out] {
	if c.err != nil {
		warmup = 0
	}
	rule := &nanRule[In, Out]{missing: missing}
	rule.nan, _ = nan.Value[Out]()
	return window.Define(window.Definition[In, Out]{
		Name:    c.name,
		Err:     c.err,
		Warmup:  warmup,
		Missing: missing,
		New:     func() window.Stepper[In, Out] { return &indicator[In, Out]{rule, fresh(), warmup} },
	})
}

type nanRule[In, Out any] struct {
	missing func(In) bool
	nan     Out
}

// indicator adds the NaN policy and the warm-up to a formula.
type indicator[In, Out any] struct {
	rule    *nanRule[In, Out]
	formula formula[In, Out]
	wait    int
}

func (s *indicator[In, Out]) Step(_ event.Index, v In) Out {
	if s.rule.missing(v) {
		return s.rule.nan
	}
	out := s.formula.next(v)
	if s.wait > 0 {
		s.wait--
		return s.rule.nan
	}
	return out
}

func nanHL(b event.Bar) bool   { return math.IsNaN(b.High) || math.IsNaN(b.Low) }
func nanHLC(b event.Bar) bool  { return nanHL(b) || math.IsNaN(b.Close) }
func nanOHLC(b event.Bar) bool { return nanHLC(b) || math.IsNaN(b.Open) }
func nanHLCV(b event.Bar) bool { return nanHLC(b) || math.IsNaN(b.Volume) }
func nanCV(b event.Bar) bool   { return math.IsNaN(b.Close) || math.IsNaN(b.Volume) }

// call is an indicator's name with its parameters, and what is wrong with them.
type call struct {
	name string
	err  error
}

func named(name string, parameters ...any) call {
	list := make([]string, len(parameters))
	for i, p := range parameters {
		list[i] = fmt.Sprint(p)
	}
	return call{name: name + "(" + strings.Join(list, ", ") + ")"}
}

// withPeriod is the call of an indicator whose one parameter is its period.
func withPeriod(name string, period, least int) call {
	return named(name, period).period("period", period, least)
}

// maxPeriod keeps every warm-up within a 32-bit int.
const maxPeriod = 500_000_000

func (c call) period(what string, n, least int) call {
	return c.require(n >= least && n <= maxPeriod, fmt.Sprintf("the %s must be from %d to %d", what, least, maxPeriod))
}

// require records the first rule that does not hold.
func (c call) require(holds bool, rule string) call {
	if !holds && c.err == nil {
		c.err = errors.New(rule)
	}
	return c
}
