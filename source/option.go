package source

import (
	"errors"
	"fmt"
	"time"

	"github.com/braid/braid/event"
	"github.com/braid/braid/internal/base/offset"
	"github.com/braid/braid/stage"
)

// Option configures a source. A source of your own accepts options by calling
// each on its config.
type Option func(*stage.SourceConfig)

// configure applies opts to the config of a source that knows its stream at
// wiring.
func configure(c stage.SourceConfig, opts []Option) stage.SourceConfig {
	c.Columns = []string{}
	for _, o := range opts {
		if o != nil {
			o(&c)
		}
	}
	return c
}

func refuse(c *stage.SourceConfig, format string, args ...any) {
	c.Err = errors.Join(c.Err, fmt.Errorf(format, args...))
}

// noteUnit records a span's type, which is checked once the kind of index is known.
func noteUnit(c *stage.SourceConfig, span offset.Span) {
	c.NeedsTimes = c.NeedsTimes || span.Duration
	if span.Plain && span.N != 0 {
		c.Unitless = event.Index(span.N)
	}
}

// Times declares that the indexes are nanoseconds since 1970, not ticks.
// Durations, calendars and joins with other streams of times need it.
func Times() Option {
	return func(c *stage.SourceConfig) {
		if c.Kind == event.Positional {
			refuse(c, "source.Times needs an index, but the stream is positional")
		}
		c.Kind = event.Times
	}
}

// Columns names the columns of a stream of rows, for a sink's header.
func Columns(names ...string) Option {
	return func(c *stage.SourceConfig) { c.Columns = append([]string{}, names...) }
}

// Lateness lets an index fall up to span behind the highest so far. Events are
// held that long and put in order, those of one index in order of arrival. An
// event further behind is late, and fails the run unless [DropLate], [OnLate]
// or [KeepLate] is given, or [stage.LateEvents] reads them.
func Lateness[S event.Span](span S) Option {
	return func(c *stage.SourceConfig) {
		c.Lateness = event.Index(span)
		noteUnit(c, offset.Of(span))
	}
}

// IdleTimeout keeps a silent feed from stalling joins and bars. Once the source
// has waited d for its producer, its watermark is the highest index, plus the
// time it has waited since that index, minus the [Lateness]. It also keeps up with
// the sources that this one is joined with, so it holds no join back. It needs a
// stream of times.
//
// Time in which the pipeline held the producer back does not count, nor does an outage
// that the source knows of; see [CaughtUp]. Before its first event a source has no
// highest index for the clock to count from; see [ExpectFrom].
func IdleTimeout(d time.Duration) Option {
	return func(c *stage.SourceConfig) {
		if c.IdleTimeout = d; d == 0 {
			refuse(c, "source.IdleTimeout(0): must be positive")
		}
	}
}

// MaxJump treats an index more than span ahead of the highest so far as it does
// a late one, so that one wild clock cannot make all other events late. On a
// live feed of times, the highest index is taken to move on with the clock, so a
// silence or a hold-up is no jump.
func MaxJump[S event.Span](span S) Option {
	return func(c *stage.SourceConfig) {
		if c.MaxJump = event.Index(span); span == 0 {
			refuse(c, "source.MaxJump(0): must be positive")
		}
		noteUnit(c, offset.Of(span))
	}
}

// ExpectFrom makes start the highest index until an event passes it. With it,
// [IdleTimeout] also covers a feed that never speaks, and [MaxJump] its first
// event.
func ExpectFrom(start event.Index) Option {
	return func(c *stage.SourceConfig) { c.ExpectFrom = &start }
}

// DropLate drops late events. [stage.Stats] counts them.
func DropLate() Option {
	return func(c *stage.SourceConfig) { c.Late = stage.DropLate() }
}

// OnLate counts late events and gives each to f, on the producer's goroutine.
// T must be the source's value type.
func OnLate[T any](f func(event.Event[T])) Option {
	return func(c *stage.SourceConfig) { c.Late = stage.OnLate(f) }
}

// KeepLate counts late events and keeps them, stamped at the watermark: the
// earliest index that they can still have.
func KeepLate() Option {
	return func(c *stage.SourceConfig) { c.Late = stage.KeepLate() }
}

// OnArrival ignores the events' own indexes and stamps them with the pipeline's
// clock. Stamps increase strictly across all such sources of a pipeline, so a
// join of them never waits for a silent one, and bars close on time.
//
// An event is stamped when the pipeline admits it. So a stalled sink, which holds
// the source back, leaves a gap in the stamps that looks like a silent feed. To
// alert on silence, index by the sender's clock and give an [IdleTimeout].
func OnArrival() Option {
	return func(c *stage.SourceConfig) { c.OnArrival = true }
}

// DropOldest keeps the producer from ever blocking. While the pipeline is full,
// up to n events wait, and one more drops the oldest; [stage.Stats] counts the
// drops. DropOldest(1) keeps only the latest. Edges below such a source hold one
// batch each, so that what gets through is fresh.
func DropOldest(n int) Option {
	return func(c *stage.SourceConfig) {
		if c.DropOldest = n; n == 0 {
			refuse(c, "source.DropOldest(0): must be positive")
		}
	}
}
