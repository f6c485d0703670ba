package window

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/braid/braid/internal/slide"
)

// Option changes when a Rolling function starts to answer. Of [Strict],
// [Partial] and [ZeroPad], the last one given holds.
type Option func(*rollingOptions)

type rollingOptions struct {
	policy     warmupPolicy
	minSamples *int
}

type warmupPolicy uint8

const (
	warmupDefault warmupPolicy = iota
	warmupStrict
	warmupPartial
	warmupZero
)

// Strict gives NaN until the window is full. A window over a span is full once
// that span has passed since the first sample. Strict is the default for a
// count of samples, except for the extrema.
func Strict() Option { return func(o *rollingOptions) { o.policy = warmupStrict } }

// Partial answers from the first sample, with a window that expands until it
// is full. It is the default for a span, and for the extrema.
func Partial() Option { return func(o *rollingOptions) { o.policy = warmupPartial } }

// ZeroPad answers from the first sample, as if zeros had come before it. It
// needs a count of samples.
func ZeroPad() Option { return func(o *rollingOptions) { o.policy = warmupZero } }

// MinSamples gives NaN whenever the window holds fewer than n samples, as a
// span of a sparse feed may at any time. It makes [Partial] the default.
func MinSamples(n int) Option { return func(o *rollingOptions) { o.minSamples = &n } }

func rollingOptionsOf(opts []Option) rollingOptions {
	var o rollingOptions
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	return o
}

// shape applies the options to a window of the given size.
func (o rollingOptions) shape(size int64, span, partial bool) (slide.Shape, error) {
	s := slide.Shape{Min: 1}
	if o.minSamples != nil {
		s.Min, partial = *o.minSamples, true
	}
	switch {
	case size < 1:
		return s, errors.New("the window is below 1")
	case s.Min < 1:
		return s, errors.New("MinSamples is below 1")
	case span && o.policy == warmupZero:
		return s, errors.New("ZeroPad needs a count of samples, not a span")
	case span:
		s.Span, s.Wait = uint64(size), o.policy == warmupStrict
		return s, nil
	case size > math.MaxInt:
		return s, fmt.Errorf("the window is above %d, the most samples that this platform can count", math.MaxInt)
	case int64(s.Min) > size:
		return s, errors.New("MinSamples is more than the window holds")
	}
	s.Count, s.Pad = int(size), o.policy == warmupZero
	if o.policy == warmupStrict || o.policy == warmupDefault && !partial {
		s.Min = s.Count
	}
	return s, nil
}

// String lists the options as they appear in a function's name.
func (o rollingOptions) String() string {
	var b strings.Builder
	b.WriteString([...]string{warmupStrict: ", Strict", warmupPartial: ", Partial", warmupZero: ", ZeroPad"}[o.policy])
	if o.minSamples != nil {
		fmt.Fprintf(&b, ", MinSamples(%d)", *o.minSamples)
	}
	return b.String()
}
