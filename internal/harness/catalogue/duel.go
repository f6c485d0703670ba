package catalogue

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
	"github.com/braid/braid/window/backtest"
	"github.com/braid/braid/window/ta"
)

// DuelSize is the window, period or span of the races against screamer. It is that
// library's usual default. A longer one would favour braid, where screamer is O(n).
const DuelSize = 20

// duel is the race of one of screamer's functions against its counterpart.
type duel struct {
	// call is Python, of the form Name(parameters)(inputs). What follows " => " is not
	// timed, and turns its result r into braid's. ../bench/peers_screamer.py has the inputs.
	call      string
	subject   subject
	isRecipe  bool
	tolerance float64 // as in a race
	// difference says how the two differ on purpose, for docs/screamer.md.
	difference difference
	skip       int  // the first rows, in which they differ
	apart      bool // no rows can be compared
}

// difference is what each library does.
type difference struct{ screamer, braid string }

// versus is the duel of a function.
//
//go:noinline
func versus[In, Out any](call string, f window.Func[In, Out]) duel {
	return duel{call: call, subject: fed(inputsOf(call), f)}
}

// cooked returns the duels of recipes, which it finds by screamer's names.
func cooked(calls ...string) (all []duel) {
	book := recipes(DuelSize)
	for _, call := range calls {
		d := duel{call: call, isRecipe: true}
		i := slices.IndexFunc(book, func(r recipe) bool { return slices.Contains(strings.Fields(r.names), d.name()) })
		d.subject = book[i].on(inputsOf(call))
		all = append(all, d)
	}
	return all
}

func (d duel) name() string { return d.call[:strings.Index(d.call, "(")] }

func inputsOf(call string) string {
	timed, _, _ := strings.Cut(call, " => ")
	return timed[strings.LastIndex(timed, "(")+1 : len(timed)-1]
}

func (d duel) within(tolerance float64) duel {
	d.tolerance = tolerance
	return d
}

// ofTwoAccounts lays out the result of a basket.
func (d duel) ofTwoAccounts() duel {
	d.subject = sliced(d.subject, twoAccountsRow)
	return d
}

// allowing declares a difference that the call makes up for.
func (d duel) allowing(screamer, braid string) duel {
	d.difference = difference{screamer, braid}
	return d
}

// starting declares a difference that fades, and compares the rows after that.
func (d duel) starting(screamer, braid string) duel {
	d.skip = 2000
	return d.allowing(screamer, braid)
}

// differing declares a difference that lasts. The benchmark fails if the answers agree.
func (d duel) differing(screamer, braid string) duel {
	d.apart = true
	return d.allowing(screamer, braid)
}

// fed makes a subject that reads what the Python inputs hold.
//
//go:noinline
func fed[In, Out any](inputs string, f window.Func[In, Out]) subject {
	pick, ok := any(itself).(func(event.Bar) In)
	if !ok {
		pick = pickers[inputs].(func(event.Bar) In)
	}
	return picking(initials, pick, f)
}

// pickers makes braid's sample for each list of Python inputs, unless that is a bar.
var pickers = map[string]any{
	"c":       ta.Close,
	"v":       func(b event.Bar) float64 { return b.Volume },
	"z":       centred,
	"ret":     gain,
	"growth":  growth,
	"gappy":   gappy,
	"regimes": func(b event.Bar) float64 { return centred(b) * (1 + 2*math.Mod(math.Floor(b.Close/4), 2)) },
	"pulse":   func(b event.Bar) float64 { return math.Trunc(b.Volume * 0.75) },

	"c, v":              func(b event.Bar) pair { return pair{A: b.Close, B: b.Volume} },
	"c, o":              priceAndMid,
	"ret, v":            func(b event.Bar) pair { return pair{A: gain(b), B: b.Volume} },
	"v, c":              func(b event.Bar) pair { return pair{A: b.Close, B: b.Volume} }, // where screamer takes B first
	"c, c, c, v":        func(b event.Bar) pair { return pair{A: b.Close, B: b.Volume} },
	"c, o, v":           explained,
	"c, v, count=n":     func(b event.Bar) pair { return pair{A: b.Close, B: b.Volume} },
	"z, o, h, l":        paired(centred, itself),
	"*swinging":         swinging,
	"trades":            paying,
	"*account, *charge": charged,
	"prices":            func(b event.Bar) event.Row { return event.Row{b.Open, b.High, b.Low, b.Close} },

	"l, v, h, depth": bookOf,
	"l, h, v, depth": bookOf,
	"*account":       accountOf,
	"accounts":       twoAccounts,

	"target, c":                           func(b event.Bar) pair { return pair{A: targetOf(b), B: b.Close} },
	"target, c, v":                        func(b event.Bar) pair { return pair{A: targetOf(b), B: b.Close} },
	"target, o, h, l, c, v":               paired(targetOf, itself),
	"weights, marks":                      weighting,
	"weights, opens, marks, marks, marks": weightingBars,
	"target, o, h, l, c":                  paired(targetOf, itself),
	"target, l, h, v, depth":              paired(targetOf, bookOf),
	"*quote, o, h, l, c":                  paired(quoteOf, itself),
	"*quote, l, h, v, depth":              paired(quoteOf, bookOf),
	"*quote, c, v":                        paired(quoteOf, func(b event.Bar) pair { return pair{A: b.Close, B: b.Volume} }),
	"*quote, l, h, v, depth, c, v": paired(quoteOf, func(b event.Bar) backtest.Tape {
		return backtest.Tape{Price: b.Close, Size: b.Volume, Book: bookOf(b)}
	}),
}

func centred(b event.Bar) float64 { return b.Volume - 1 }

func gain(b event.Bar) float64 { return b.Close/b.Open - 1 }

func twoAccounts(b event.Bar) []backtest.Account {
	first, second := accountOf(b), accountOf(b)
	second.Position = -second.Position
	return []backtest.Account{first, second}
}

func paired[A, B any](a func(event.Bar) A, b func(event.Bar) B) func(event.Bar) event.Pair[A, B] {
	return func(bar event.Bar) event.Pair[A, B] { return event.Pair[A, B]{A: a(bar), B: b(bar)} }
}

// Duel is a row of the benchmark against screamer, and has that library's name.
type Duel struct {
	Race
	IsRecipe bool
	Apart    bool // the answers differ on purpose
}

// Duels returns a row for each of screamer's functions that is a window function
// or a recipe here. Their answers are compared from the first row, warm-up and all,
// unless a difference is declared.
func Duels() (rows []Duel) {
	for _, d := range duels() {
		timed, adjust, _ := strings.Cut(d.call, " => ")
		rows = append(rows, Duel{Race{
			Name: d.name(), N: DuelSize, Rivals: []Rival{{"screamer." + timed, adjust}},
			From: d.skip, Tolerance: cmp.Or(d.tolerance, 1e-9), Prepare: d.subject.prepare,
		}, d.isRecipe, d.apart})
	}
	return rows
}
