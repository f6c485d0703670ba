package catalogue

import (
	"cmp"
	"strings"

	"github.com/braid/braid/event"
	"github.com/braid/braid/window"
)

// The windows at which a function is raced, unless its entry says otherwise.
const (
	Small = 14
	Large = 1000
)

// race says how the benchmark times a function beside its peers. An entry has
// one, or is marked unrivalled.
type race struct {
	// at makes the function with a window, period or span of n.
	at func(n int) subject
	// sizes are the values of n: Small and Large, if empty.
	sizes []int
	// rivals are Python expressions for the same result, of which the fastest
	// counts. They may use n, the numpy arrays o, h, l, c, v, growth and gappy,
	// the polars frame bars with those columns, and the modules talib, bn, pl and
	// np. What follows " => " is not timed, and turns their result r into braid's.
	rivals []string
	// tolerance bounds |ours - theirs| / (1 + |theirs|); 1e-9, if 0.
	tolerance float64
	// none marks a function that none of those three has.
	none bool
}

// unrivalled is the race of a function that neither TA-Lib, bottleneck nor
// polars has. The races against screamer are in duels.go.
var unrivalled = race{none: true}

// sized races a function of one int.
func sized[In, Out any](as func(window.Func[In, Out]) subject, f func(int) window.Func[In, Out], rivals ...string) race {
	return race{at: func(n int) subject { return as(f(n)) }, rivals: rivals}
}

// counted races a Rolling function over a count of samples.
func counted[In, Out any](as func(window.Func[In, Out]) subject, f func(int, ...window.Option) window.Func[In, Out], rivals ...string) race {
	return race{at: func(n int) subject { return as(f(n, window.Strict())) }, rivals: rivals}
}

// bySpan races an Ew function.
func bySpan[In, Out any](as func(window.Func[In, Out]) subject, f func(window.Decay) window.Func[In, Out], rivals ...string) race {
	return race{at: func(n int) subject { return as(f(window.BySpan(float64(n)))) }, rivals: rivals}
}

// sizeless races a function that has no window.
func sizeless(s subject, rivals ...string) race {
	return race{at: func(int) subject { return s }, sizes: []int{0}, rivals: rivals}
}

func (r race) within(tolerance float64) race {
	r.tolerance = tolerance
	return r
}

func (r race) atSizes(sizes ...int) race {
	r.sizes = sizes
	return r
}

// Race is one row of the benchmark: a function at one size.
type Race struct {
	Name      string // of the function, with its parameters
	N         int
	Rivals    []Rival
	From      int // the first row of the answers that is compared
	Tolerance float64
	// Prepare makes the function's input from bars, and room for its output.
	Prepare func(index []event.Index, bars []event.Bar) Job
}

// Rival is a peer's way to a result, in Python.
type Rival struct {
	Timed  string
	Adjust string // turns the result r into braid's
}

// Job runs one function over one input.
type Job struct {
	Run func() error
	// Answer lays the rows of the last run end to end, from the given one on.
	Answer func(from int) []float64
}

// Races returns the benchmark's rows for every function in the table.
func Races() []Race {
	var all []Race
	for _, e := range entries() {
		all = append(all, e.race.rows(e.name)...)
	}
	return all
}

func (r race) rows(name string) (rows []Race) {
	family := name[:strings.LastIndex(name, ".")+1]
	row := func(n int) Race {
		s := r.at(n)
		return Race{
			Name: family + strings.Replace(s.String(), ", Strict", "", 1), N: n, From: s.Warmup(),
			Tolerance: cmp.Or(r.tolerance, 1e-9), Prepare: s.prepare,
		}
	}
	if len(r.sizes) == 0 {
		r.sizes = []int{Small, Large}
	}
	if len(r.rivals) > 0 {
		for _, n := range r.sizes {
			rivalled := row(n)
			for _, text := range r.rivals {
				timed, adjust, _ := strings.Cut(text, " => ")
				rivalled.Rivals = append(rivalled.Rivals, Rival{timed, cmp.Or(adjust, "r")})
			}
			rows = append(rows, rivalled)
		}
	}
	return rows
}
