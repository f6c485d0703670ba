package slide

import (
	"errors"
	"fmt"
	"math"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
)

// Options is what the options of package window set.
type Options = struct {
	Policy     Policy
	MinSamples *int
}

// Policy says what a window gives before it is full.
type Policy string

// The policies go by the names of their options.
const (
	Strict  Policy = "Strict"
	Partial Policy = "Partial"
	ZeroPad Policy = "ZeroPad"
)

// Rules is what tells one Rolling function from another, apart from its
// arithmetic.
type Rules struct {
	Name    string
	Params  string // those after the size, each with its leading comma
	Err     error  // in those parameters
	Needs   int    // the fewest samples for which the statistic is defined
	Least   int    // the smallest count that is no error, if that is above 1
	Partial bool   // whether a count window answers before it is full
	NoPad   bool   // whether zeros would mean nothing
}

// Size is a Rolling function's window. Its other fields are those of a
// window.Definition.
type Size struct {
	Shape  Shape
	Name   string
	Index  event.Kind
	Warmup int
	Err    error
}

// Collect applies the options. O is window.Option, which this package cannot name.
func Collect[R ~Options, O ~func(*R)](opts []O) Options {
	var set R
	for _, opt := range opts {
		if opt != nil {
			opt(&set)
		}
	}
	return Options(set)
}

// Measure works out the window of a size and options.
func Measure(rules Rules, size offset.Span, o Options) Size {
	var z Size
	length := size.String()
	switch {
	case size.Duration:
		z.Index = event.Times
	case !size.Plain:
		z.Index, length = event.Ticks, "span "+length
	}
	z.Name = fmt.Sprintf("%s(%s%s%s)", rules.Name, length, rules.Params, Listed(o))

	shape, err := rules.shape(o, size.N, z.Index != event.Unknown)
	z.Shape, z.Err = shape, errors.Join(err, rules.Err)
	if z.Err != nil {
		return z
	}
	z.Warmup = shape.Min - 1
	if !shape.Pad {
		z.Warmup = max(z.Warmup, rules.Needs-1)
	}
	if shape.Wait {
		z.Warmup = max(z.Warmup, 1)
	}
	return z
}

// shape applies the options to a window of the given size.
func (r Rules) shape(o Options, size int64, span bool) (Shape, error) {
	s, partial := Shape{Min: 1}, r.Partial
	if o.MinSamples != nil {
		s.Min, partial = *o.MinSamples, true
	}
	switch {
	case !span && r.Least > 1 && size < int64(r.Least):
		return s, fmt.Errorf("the window is below %d", r.Least)
	case size < 1:
		return s, errors.New("the window is below 1")
	case s.Min < 1:
		return s, errors.New("MinSamples is below 1")
	case r.NoPad && o.Policy == ZeroPad:
		return s, errors.New("ZeroPad has no meaning for this function: use Partial")
	case span && o.Policy == ZeroPad:
		return s, errors.New("ZeroPad needs a count of samples, not a span")
	case span:
		s.Span, s.Wait = uint64(size), o.Policy == Strict
		return s, nil
	case size > math.MaxInt:
		return s, fmt.Errorf("the window is above %d, the most samples that this platform can count", math.MaxInt)
	case int64(s.Min) > size:
		return s, errors.New("MinSamples is more than the window holds")
	}
	s.Count, s.Pad = int(size), o.Policy == ZeroPad
	if o.Policy == Strict || o.Policy == "" && !partial {
		s.Min = s.Count
	}
	return s, nil
}

// Listed returns the options as they appear in a function's name.
func Listed(o Options) (text string) {
	if o.Policy != "" {
		text = ", " + string(o.Policy)
	}
	if o.MinSamples != nil {
		text += fmt.Sprintf(", MinSamples(%d)", *o.MinSamples)
	}
	return text
}
