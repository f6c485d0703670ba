package operators

import (
	"errors"
	"fmt"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/internal/keyed"
)

// Option configures an operator. One that the operator has no use for is a
// wiring error.
type Option struct {
	name  string
	scope scope
	set   func(*options)
	err   error
	// unnamed keeps the option out of the stage's name.
	unnamed bool
}

// scope is a set of groups of options.
type scope uint64

const (
	forCombine scope = 1 << iota
	forDropna
	forWorkers
	forAsOf
	forAge
	forKeyLimit
	forExpiry
	forTimers
	forHeld
	forUnmatched
	forOrigin
	forFill
	forPartial
	forStamp
	forEnd
	forLimit
	forLoop
	forUnordered
	forClosing
	forFlush
	forFirst
	forTies
)

// forKeys are the options of an operator that would otherwise hold a key for ever, and
// forWindows those of one that holds its keys and events for a while.
const (
	forKeys    = forKeyLimit | forExpiry | forWorkers
	forWindows = forKeyLimit | forHeld | forWorkers
)

type options struct {
	onAny, allNaN, strict    bool
	workers                  int
	unordered                bool
	maxAge, expiry           *offset.Span
	maxKeys, maxTimers       int
	maxHeld                  int
	unmatched                bool
	origin                   *event.Index
	originIsTime, includeEnd bool
	originIsInt              bool
	fill                     fill
	fillLimit                int
	dropPartial, stampStart  bool
	flushAll, onFirst        bool
	closeAfter               *offset.Span
	ties                     any // the function given to Ties

	initial     any    // the value given to Initial, as a pointer
	initialText string // the same value as a checkpoint compares it
	notPastEnd  bool
	loopLimit   int

	given []string
	err   error
}

// configure applies the options of an operator that accepts those in scope.
func configure(accepts scope, opts []Option) *options {
	o := &options{workers: 1, maxKeys: keyed.DefaultMaxKeys, maxTimers: defaultMaxTimers, maxHeld: defaultMaxHeld, fillLimit: defaultFillLimit}
	for _, opt := range opts {
		switch {
		case opt.set == nil:
		case opt.scope&accepts == 0:
			o.refuse(fmt.Errorf("the option %s does not apply to it", opt.name))
		case opt.err != nil:
			o.refuse(fmt.Errorf("%s: %w", opt.name, opt.err))
		case opt.unnamed, opt.scope == forWorkers && accepts&forKeyLimit != 0:
			// Like a limit, the workers of a keyed stage change no result.
			opt.set(o)
		default:
			opt.set(o)
			o.given = append(o.given, opt.name)
		}
	}
	o.refuse(errIf(o.flushAll && o.dropPartial, errors.New("the options FlushAll and DropPartial exclude each other")))
	return o
}

func (o *options) refuse(err error) { o.err = errors.Join(o.err, err) }

// name writes an operator with its parameters and options.
func (o *options) name(operator string, params ...string) string {
	return call(operator, append(params, o.given...)...)
}

// fits reports why the options' spans or origin do not suit indexes of a kind.
func (o *options) fits(kind event.Kind) error {
	if o.originIsTime && needsTimes(kind) != nil {
		return fmt.Errorf("its origin is a time, so %w", needsTimes(kind))
	}
	if o.originIsInt && *o.origin != 0 && kind == event.Times {
		return fmt.Errorf("the origin %d has no unit, but the stream has times: give a time.Time", *o.origin)
	}
	for _, span := range []*offset.Span{o.maxAge, o.expiry} {
		if span != nil && span.Fits(kind) != nil {
			return span.Fits(kind)
		}
	}
	return nil
}

// flag is an option with no parameter to check.
func flag(name string, scope scope, set func(*options)) Option {
	return Option{name: name, scope: scope, set: set}
}

// count is an option with a number that must be positive.
func count(name string, scope scope, n int, set func(*options)) Option {
	o := flag(fmt.Sprintf("%s(%d)", name, n), scope, set)
	if n < 1 {
		o.err = errors.New("must be at least 1")
	}
	return o
}

// bounding is an option that sets a limit. It changes no result, so it stays out of
// the stage's name: a run that hit the limit can then raise it and go on from its
// checkpoint.
func bounding(name string, scope scope, n int, set func(*options)) Option {
	o := count(name, scope, n, set)
	o.unnamed = true
	return o
}

// distance is an option with a span that cannot be negative.
func distance(name string, scope scope, span offset.Span, set func(*options)) Option {
	o := flag(fmt.Sprintf("%s(%v)", name, span), scope, set)
	if span.N < 0 {
		o.err = errors.New("cannot be negative")
	}
	return o
}
