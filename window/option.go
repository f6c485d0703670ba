package window

import "github.com/braid/braid/internal/functions/slide"

// Option changes when a Rolling function starts to answer. Of [Strict],
// [Partial] and [ZeroPad], the last one given holds.
type Option func(*rollingOptions)

type rollingOptions slide.Options

// Strict gives NaN until the window is full. A window over a span is full once
// that span has passed since the first sample. Strict is the default for a
// count of samples, except for the extrema.
func Strict() Option { return func(o *rollingOptions) { o.Policy = slide.Strict } }

// Partial answers from the first sample, with a window that expands until it
// is full. It is the default for a span, and for the extrema.
func Partial() Option { return func(o *rollingOptions) { o.Policy = slide.Partial } }

// ZeroPad answers from the first sample, as if zeros had come before it. It
// needs a count of samples. It also starts a recursive filter from rest.
func ZeroPad() Option { return func(o *rollingOptions) { o.Policy = slide.ZeroPad } }

// MinSamples gives NaN whenever the window holds fewer than n samples, as a
// span of a sparse feed may at any time. It makes [Partial] the default.
func MinSamples(n int) Option { return func(o *rollingOptions) { o.MinSamples = &n } }
